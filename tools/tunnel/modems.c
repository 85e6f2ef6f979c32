// SPDX-License-Identifier: Apache-2.0
#include "modems.h"

#include <net/if.h>

#include "routing.h"

/* Or the count, if that interface has none. */
static size_t position_of(const struct modems *modems, int ifindex)
{
	size_t i = 0;

	while (i < modems->count && modems->all[i].ifindex != ifindex)
		i++;
	return i;
}

/* AF_UNSPEC is for a named interface, and stands for both families. */
static void add(struct modems *modems, int ifindex, int family)
{
	struct modem *modem = &modems->all[position_of(modems, ifindex)];

	if (!ifindex)
		return;
	if (modem == modems->all + MAX_MODEMS) {
		modems->incomplete = true;
		return;
	}
	modems->count += !modem->ifindex;
	modem->ifindex = ifindex;
	modem->named |= family == AF_UNSPEC;
	modem->family[false] |= family != AF_INET6;
	modem->family[true] |= family != AF_INET;
}

static bool is_learnt(const struct fib_route *route)
{
	return route->protocol == RTPROT_DHCP || route->protocol == RTPROT_RA;
}

static void note_route(const struct fib_route *route, void *modems)
{
	if (route->table == RT_TABLE_MAIN && (!route->bits || is_learnt(route)))
		add(modems, route->ifindex, route->family);
}

static void note_address(const struct fib_address *own, void *modems)
{
	if (!(own->flags & IFA_F_PERMANENT))
		add(modems, own->ifindex, address_family(&own->address));
}

struct modems modems_find(const struct settings *settings)
{
	struct modems modems = { 0 };

	for (size_t i = 0; i < settings->link_count; i++) {
		add(&modems, if_nametoindex(settings->links[i].name), AF_UNSPEC);
		add(&modems, routing_interface_under(settings->links[i].name), AF_UNSPEC);
	}
	if (fib_visit_addresses(note_address, &modems) || fib_visit_routes(note_route, &modems))
		modems.incomplete = true;
	return modems;
}

bool modems_configure(const struct modems *modems, int ifindex, int family)
{
	size_t i = position_of(modems, ifindex);

	return modems->incomplete || (i < modems->count && modems->all[i].family[family == AF_INET6]);
}

/* dhclient and udhcpc add theirs by a plain `ip route add`, whose protocol is `boot`. */
bool modems_gave(const struct modems *modems, const struct fib_route *route)
{
	return is_learnt(route) || (modems_configure(modems, route->ifindex, route->family) &&
				    (route->protocol == RTPROT_BOOT || route->protocol == RTPROT_KERNEL));
}
