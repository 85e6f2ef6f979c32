// SPDX-License-Identifier: Apache-2.0
#include "source_routing.h"

#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "log.h"

#define LAST_METRIC UINT32_MAX

struct survey {
	const struct source_routing *routing;
	struct fib_rules rules;
	struct fib_routes present, wanted;
};

/* The table of that interface, or 0. */
static uint32_t table_of(const struct source_routing *routing, int ifindex)
{
	for (size_t i = 0; ifindex && i < routing->count; i++)
		if (routing->ifindexes[i] == ifindex)
			return routing->first_table + i;
	return 0;
}

static bool is_own_table(const struct source_routing *routing, uint32_t table)
{
	return table - routing->first_table < SOURCE_ROUTING_TABLES;
}

static bool owns_rule(const struct fib_rule *rule, const void *routing)
{
	return is_own_table(routing, rule->table);
}

static void note_address(const struct fib_address *own, void *context)
{
	struct survey *survey = context;
	struct fib_rule rule = { .from = own->address, .table = table_of(survey->routing, own->ifindex),
				 .family = address_family(&own->address) };

	if (rule.table && own->global && survey->rules.count < FIB_MAX_RULES)
		survey->rules.all[survey->rules.count++] = rule;
}

static void want(struct survey *survey, size_t interface, struct fib_route route)
{
	route = fib_route_copy(route, survey->routing->first_table + interface);
	for (size_t i = 0; i < survey->rules.count; i++) {
		if (survey->rules.all[i].table == route.table && survey->rules.all[i].family == route.family) {
			fib_routes_add(&survey->wanted, route);
			return;
		}
	}
}

static bool covers(const struct fib_route *route, const struct address *address)
{
	const uint8_t *a = address_start(&route->to, route->family), *b = address_start(address, route->family);
	int whole = route->bits / 8, rest = route->bits % 8;

	return address_family(address) == route->family && !memcmp(a, b, whole) &&
	       (!rest || !((a[whole] ^ b[whole]) >> (8 - rest)));
}

/* A VPN's default route comes as two halves. What a router on one of our interfaces reaches, the others may reach too. */
static bool lies_elsewhere(const struct source_routing *routing, const struct fib_route *route)
{
	return route->bits > 1 && !(table_of(routing, route->ifindex) && address_is_set(&route->gateway)) &&
	       !(routing->peer && covers(route, routing->peer));
}

static void sort_route(const struct fib_route *route, void *context)
{
	struct survey *survey = context;
	const struct source_routing *routing = survey->routing;
	struct fib_route thrown = { .metric = LAST_METRIC, .to = route->to, .family = route->family, .bits = route->bits,
				    .type = RTN_THROW };

	if (is_own_table(routing, route->table))
		fib_routes_add(&survey->present, *route);
	for (size_t i = 0; route->table == RT_TABLE_MAIN && i < routing->count; i++) {
		if (route->ifindex && route->ifindex == routing->ifindexes[i])
			want(survey, i, *route);
		else if (lies_elsewhere(routing, route))
			want(survey, i, thrown);
	}
}

bool source_routing_needs_no_router(int ifindex)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { .ifr_ifindex = ifindex };
	bool known = !ioctl(fd, SIOCGIFNAME, &request) && !ioctl(fd, SIOCGIFFLAGS, &request);

	close(fd);
	return known && request.ifr_flags & IFF_UP && request.ifr_flags & IFF_POINTOPOINT;
}

/* pppd adds no default route beside another. */
static void add_point_to_point(struct survey *survey, size_t interface, int family)
{
	int ifindex = survey->routing->ifindexes[interface];

	if (source_routing_needs_no_router(ifindex))
		want(survey, interface, (struct fib_route){ .metric = LAST_METRIC, .ifindex = ifindex, .family = family,
							    .to = address_from(family, &in6addr_any), .type = RTN_UNICAST });
}

bool source_routing_keep(const struct source_routing *routing)
{
	static int last_error;
	struct survey survey = { .routing = routing };
	/* The rules come first: a kernel that has none would put every route in the main table. */
	int error = fib_visit_addresses(note_address, &survey) ?: fib_set_rules(owns_rule, routing, &survey.rules);

	if (!error) {
		for (size_t i = 0; i < routing->count; i++) {
			add_point_to_point(&survey, i, AF_INET);
			add_point_to_point(&survey, i, AF_INET6);
		}
		survey.present.error = fib_visit_routes(sort_route, &survey) ?: survey.present.error;
		error = fib_change_routes(&survey.present, &survey.wanted);
	}
	if (error && error != last_error)
		log_error("cannot set up source routing: %s", strerror(-error));
	last_error = error;
	return !error;
}
