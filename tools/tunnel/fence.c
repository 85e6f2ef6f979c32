// SPDX-License-Identifier: Apache-2.0
#include "fence.h"

#include <net/if.h>
#include <sys/param.h>

#include "bypass.h"
#include "modems.h"

enum metric { THROWN = 1, FROM_LAN, TUNNELLED, CLOSED, FIRST_BYPASSING };

struct survey {
	int own;
	struct modems modems;
	bool replaces, has_family[2];
	struct address source[2]; /* of the terminal's own packets, by IPv4 and IPv6 */
	struct fib_routes present, wanted, ordinary;
};

static void want(struct survey *survey, enum fence_table table, const struct fib_route *like, uint8_t type, enum metric metric)
{
	struct fib_route route = { .table = table, .metric = metric, .to = like->to, .family = like->family, .bits = like->bits,
				   .type = type, .protocol = RTPROT_KERNEL };

	if (type == RTN_UNICAST)
		route.ifindex = survey->own;
	if (metric == FROM_LAN)
		route.source = survey->source[like->family == AF_INET6];
	fib_routes_add(&survey->wanted, route);
}

/* The first in a LAN. Left to itself, Linux might take a link's address, and then source routing would apply. */
static void note_source(const struct fib_address *own, void *context)
{
	struct survey *survey = context;
	int family = address_family(&own->address);

	if (own->global && !(own->flags & IFA_F_TENTATIVE) && own->ifindex != survey->own &&
	    !modems_configure(&survey->modems, own->ifindex, family) && !address_is_set(&survey->source[family == AF_INET6]))
		survey->source[family == AF_INET6] = own->address;
}

static void let_pass(struct survey *survey, struct fib_route route)
{
	want(survey, FENCE_FORWARDED, &route, RTN_THROW, THROWN);
	want(survey, FENCE_OWN, &route, RTN_THROW, THROWN);
	if (route.type != RTN_UNICAST)
		want(survey, FENCE_ARRIVED, &route, RTN_THROW, THROWN);
	else if (survey->replaces)
		fib_routes_add(&survey->wanted, fib_route_copy(route, FENCE_ARRIVED));
}

static void sort_route(const struct fib_route *route, void *context)
{
	struct survey *survey = context;
	bool is_ours = route->ifindex ? route->ifindex == survey->own : route->protocol == RTPROT_KERNEL;

	if (route->table == RT_TABLE_MAIN && !is_ours && survey->has_family[route->family == AF_INET6])
		fib_routes_add(&survey->ordinary, *route);
	/* A gap that is no longer wanted is always closed. */
	if (fence_has_table(route->table) &&
	    (survey->replaces || (route->table != FENCE_ARRIVED && route->metric >= FIRST_BYPASSING)))
		fib_routes_add(&survey->present, *route);
	else if (route->table == RT_TABLE_MAIN && route->bits && survey->has_family[route->family == AF_INET6] &&
		 !is_ours && !modems_gave(&survey->modems, route))
		let_pass(survey, *route);
}

/* The routes keep their order. A router's network is not in these tables. */
static void let_bypass(struct fib_route route, void *context)
{
	struct survey *survey = context;

	route.metric = FIRST_BYPASSING + MIN(route.metric, UINT32_MAX - FIRST_BYPASSING);
	if (route.family == AF_INET && address_is_set(&route.gateway))
		route.onlink = RTNH_F_ONLINK;
	fib_routes_add(&survey->wanted, fib_route_copy(route, FENCE_FORWARDED));
	fib_routes_add(&survey->wanted, fib_route_copy(route, FENCE_OWN));
}

static void enclose(struct survey *survey, const struct prefix *prefix)
{
	int family = prefix_family(prefix);
	struct fib_route route = { .to = address_from(family, prefix->bytes), .family = family, .bits = prefix->bits };

	if (survey->replaces && survey->own) {
		want(survey, FENCE_FORWARDED, &route, RTN_UNICAST, TUNNELLED);
		want(survey, FENCE_OWN, &route, RTN_UNICAST, TUNNELLED);
		if (address_is_set(&survey->source[prefix->ipv6]))
			want(survey, FENCE_OWN, &route, RTN_UNICAST, FROM_LAN);
	}
	want(survey, FENCE_FORWARDED, &route, RTN_UNREACHABLE, CLOSED);
	if (prefix->bits)
		want(survey, FENCE_OWN, &route, RTN_UNREACHABLE, CLOSED);
}

int fence_build(const struct settings *settings, const struct claim *claims, size_t count, bool replaces)
{
	struct survey survey = { .own = if_nametoindex(settings->device), .modems = modems_find(settings), .replaces = replaces };

	for (size_t i = 0; i < count; i++)
		survey.has_family[claims[i].prefix.ipv6] = true;
	survey.present.error = fib_visit_addresses(note_source, &survey);
	for (size_t i = 0; i < settings->address_count; i++)
		survey.source[settings->addresses[i].ipv6] = (struct address){ 0 };
	survey.present.error = fib_visit_routes(sort_route, &survey) ?: survey.present.error;
	for (size_t i = 0; i < count; i++)
		enclose(&survey, &claims[i].prefix);
	bypass_visit(settings, &survey.ordinary, let_bypass, &survey);
	free(survey.ordinary.all);
	return fib_change_routes(&survey.present, &survey.wanted);
}
