// SPDX-License-Identifier: Apache-2.0
#include "fence.h"

#include <net/if.h>

enum metric { THROWN = 1, TUNNELLED, CLOSED };

struct survey {
	int own, links[MAX_UPLINKS];
	size_t link_count;
	bool replaces, has_family[2];
	struct fib_routes present, wanted;
};

static bool is_from_modem(const struct survey *survey, const struct fib_route *route)
{
	bool on_link = !survey->link_count;

	for (size_t i = 0; i < survey->link_count; i++)
		on_link |= route->ifindex == survey->links[i];
	return on_link && (route->protocol == RTPROT_DHCP || (route->protocol == RTPROT_RA && address_is_set(&route->gateway)));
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
	struct survey survey = { .own = if_nametoindex(settings->device), .link_count = settings->link_count,
				 .replaces = replaces };

	for (size_t i = 0; i < settings->link_count; i++)
		survey.links[i] = if_nametoindex(settings->links[i].name);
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
