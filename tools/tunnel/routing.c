// SPDX-License-Identifier: Apache-2.0
#include "routing.h"

#include <net/if.h>

#include "log.h"
#include "modems.h"
#include "route.h"

#define FIRST_MTU_TABLE (TERMINAL_FIRST_TABLE + SOURCE_ROUTING_TABLES)

_Static_assert(2 * MAX_UPLINKS <= SOURCE_ROUTING_TABLES, "each link, and what is under it, has a table");

int routing_interface_under(const char *link)
{
	struct if_nameindex *all = strncmp(link, WIREGUARD_PREFIX, strlen(WIREGUARD_PREFIX)) ? NULL : if_nameindex();
	int ifindex = 0;

	for (const struct if_nameindex *each = all; each && each->if_index; each++)
		if (strcmp(each->if_name, link) && !strcmp(wireguard_suffix(each->if_name), link + strlen(WIREGUARD_PREFIX)))
			ifindex = each->if_index;
	if (all)
		if_freenameindex(all);
	return ifindex;
}

/* The guard leads their networks into the tunnel too. They get the tables that no link has. */
static void add_unnamed_modems(struct source_routing *routing, const struct settings *settings)
{
	struct modems modems = modems_find(settings);
	size_t table = 0;

	for (const struct modem *modem = modems.all; modem < modems.all + modems.count; modem++) {
		while (table < routing->count && table % MAX_UPLINKS < settings->link_count)
			table++;
		if (!modem->named && table < routing->count)
			routing->ifindexes[table++] = modem->ifindex;
	}
}

bool routing_keep_sources(const struct settings *settings)
{
	struct source_routing routing = { .first_table = TERMINAL_FIRST_TABLE };

	if (!settings)
		return source_routing_keep(&routing);
	routing.peer = &settings->place.address;
	routing.count = 2 * MAX_UPLINKS;
	for (size_t i = 0; i < settings->link_count; i++) {
		routing.ifindexes[i] = if_nametoindex(settings->links[i].name);
		routing.ifindexes[MAX_UPLINKS + i] = routing_interface_under(settings->links[i].name);
	}
	if (settings->routes)
		add_unnamed_modems(&routing, settings);
	return source_routing_keep(&routing);
}

static bool is_mtu_table(uint32_t table)
{
	return table - FIRST_MTU_TABLE < MAX_UPLINKS;
}

static bool owns_rule(const struct fib_rule *rule, const void *unused __attribute__((unused)))
{
	return is_mtu_table(rule->table);
}

static void note_route(const struct fib_route *route, void *present)
{
	if (is_mtu_table(route->table))
		fib_routes_add(present, *route);
}

/*
 * A copy of the route that the link's subflows would take, with the MTU. Their SYNs then tell the hub to send smaller
 * segments too. Its rule is for TCP only, so that this look-up does not find the copy.
 */
static void narrow(const struct link *link, uint32_t table, const struct address *hub, struct fib_routes *routes,
		   struct fib_rules *rules)
{
	int family = address_family(hub);
	struct {
		struct rtattr header;
		uint32_t bytes;
	} mtu = { { sizeof(mtu), RTAX_MTU }, link->narrowing.mtu };
	/* IPv6 takes a route that differs only in its MTU for the one that is there, so the metric differs too. */
	struct fib_route copy = { .table = table, .metric = mtu.bytes, .to = *hub, .family = family, .type = RTN_UNICAST,
				  .bits = 8 * address_bytes(family), .protocol = RTPROT_KERNEL, .option_bytes = sizeof(mtu) };
	struct route taken;

	if (!route_find(&link->address, hub, link->routed || link->any ? 0 : link->ifindex, &taken))
		return;
	copy.ifindex = taken.ifindex;
	copy.gateway = taken.gateway;
	copy.onlink = address_is_set(&taken.gateway) && family == AF_INET ? RTNH_F_ONLINK : 0;
	memcpy(copy.options, &mtu, sizeof(mtu));
	fib_routes_add(routes, copy);
	rules->all[rules->count++] =
		(struct fib_rule){ .from = link->address, .to = *hub, .table = table, .family = family, .tcp_first = true };
}

bool routing_keep_mtus(const struct links *links, const struct place *hub, bool changed)
{
	static uint32_t kept[MAX_UPLINKS];
	struct fib_routes present = { 0 }, wanted = { 0 };
	struct fib_rules rules = { 0 };
	int error;

	for (size_t i = 0; links && i < links->count; i++) {
		changed |= kept[i] != links->all[i].narrowing.mtu;
		kept[i] = links->all[i].narrowing.mtu;
	}
	if (!changed)
		return true;
	for (size_t i = 0; links && i < links->count; i++)
		if (kept[i] && !links->all[i].absence)
			narrow(&links->all[i], FIRST_MTU_TABLE + i, &hub->address, &wanted, &rules);
	present.error = fib_set_rules(owns_rule, NULL, &rules) ?: fib_visit_routes(note_route, &present);
	error = fib_change_routes(&present, &wanted);
	return !error || log_error("cannot set a link's MTU in its route: %s", strerror(-error));
}
