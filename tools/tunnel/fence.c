// SPDX-License-Identifier: Apache-2.0
#include "fence.h"

#include <net/if.h>

#include "routing.h"

#define MAX_MODEMS (2 * MAX_UPLINKS)

enum metric { THROWN = 1, TUNNELLED, CLOSED };

struct survey {
	int own, modems[MAX_MODEMS]; /* the interfaces that lead to one */
	size_t modem_count;
	bool replaces, names_links, has_family[2];
	struct fib_routes present, wanted;
};

static bool leads_to_modem(const struct survey *survey, int ifindex)
{
	for (size_t i = 0; i < survey->modem_count; i++)
		if (survey->modems[i] == ifindex)
			return true;
	return false;
}

static void add_modem(struct survey *survey, int ifindex)
{
	if (ifindex && survey->modem_count < MAX_MODEMS && !leads_to_modem(survey, ifindex))
		survey->modems[survey->modem_count++] = ifindex;
}

static void note_default(const struct fib_route *route, void *survey)
{
	if (route->table == RT_TABLE_MAIN && !route->bits)
		add_modem(survey, route->ifindex);
}

/* dhclient and udhcpc add theirs by a plain `ip route add`, whose protocol is `boot`. */
static bool is_from_modem(const struct survey *survey, const struct fib_route *route)
{
	bool marked = route->protocol == RTPROT_DHCP || (route->protocol == RTPROT_RA && address_is_set(&route->gateway));

	if (leads_to_modem(survey, route->ifindex))
		return marked || route->protocol == RTPROT_BOOT;
	return marked && !survey->names_links;
}

static void want(struct survey *survey, const struct fib_route *like, uint8_t type, enum metric metric)
{
	fib_routes_add(&survey->wanted, (struct fib_route){ .table = FENCE_TABLE, .metric = metric, .to = like->to,
							    .ifindex = type == RTN_UNICAST ? survey->own : 0,
							    .family = like->family, .bits = like->bits, .type = type,
							    .protocol = RTPROT_KERNEL });
}

static void sort_route(const struct fib_route *route, void *context)
{
	struct survey *survey = context;
	bool is_ours = route->ifindex ? route->ifindex == survey->own : route->protocol == RTPROT_KERNEL;

	if (route->table == FENCE_TABLE && survey->replaces)
		fib_routes_add(&survey->present, *route);
	else if (route->table == RT_TABLE_MAIN && route->bits && survey->has_family[route->family == AF_INET6] &&
		 !is_ours && !is_from_modem(survey, route))
		want(survey, route, RTN_THROW, THROWN);
}

int fence_build(const struct settings *settings, const struct claim *claims, size_t count, bool replaces)
{
	struct survey survey = { .own = if_nametoindex(settings->device), .names_links = settings->link_count,
				 .replaces = replaces };

	for (size_t i = 0; i < settings->link_count; i++) {
		add_modem(&survey, if_nametoindex(settings->links[i].name));
		add_modem(&survey, routing_interface_under(settings->links[i].name));
	}
	if (!survey.names_links)
		survey.present.error = fib_visit_routes(note_default, &survey);
	for (size_t i = 0; i < count; i++)
		survey.has_family[claims[i].prefix.ipv6] = true;
	survey.present.error = fib_visit_routes(sort_route, &survey) ?: survey.present.error;
	for (const struct claim *claim = claims; claim < claims + count; claim++) {
		int family = prefix_family(&claim->prefix);
		struct fib_route route = { .to = address_from(family, claim->prefix.bytes), .family = family,
					   .bits = claim->prefix.bits };

		if (replaces && survey.own)
			want(&survey, &route, RTN_UNICAST, TUNNELLED);
		want(&survey, &route, RTN_UNREACHABLE, CLOSED);
	}
	return fib_change_routes(&survey.present, &survey.wanted);
}
