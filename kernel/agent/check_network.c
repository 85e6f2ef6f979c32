// SPDX-License-Identifier: Apache-2.0
/* Checks the interfaces, and that each address's packets leave by its own. Routes are looked up; nothing is sent. */
#include "check.h"
#include "links.h"
#include "route.h"

/* Addresses for documentation, which only a default route covers. */
#define ANYWHERE_IPV4 "203.0.113.77"
#define ANYWHERE_IPV6 "2001:db8:ffff:ffff::77"

static void check_routes(struct inspection *inspection, int family)
{
	const struct host_addresses *host = links_addresses();
	bool several = false, routed = false;
	struct address peer;
	struct route route;
	int ifindex = 0;

	if (inspection->peer && address_family(inspection->peer) != family)
		return;
	if (inspection->peer)
		peer = *inspection->peer;
	else
		address_parse(family == AF_INET ? ANYWHERE_IPV4 : ANYWHERE_IPV6, &peer);
	for (const struct local_address *each = host->addresses; each < host->addresses + host->count; each++) {
		if (address_family(&each->address) != family)
			continue;
		several |= ifindex && ifindex != each->ifindex;
		ifindex = each->ifindex;
		routed |= route_find(&each->address, &peer, 0, &route);
	}
	if (several && !routed && !inspection->peer) {
		check_note(inspection, ROUTE_CHECK, LEVEL_WARNING, "Name the other end with --peer ADDRESS.",
			   "There is no default route for IPv%d, so its source routing was not checked.", family == AF_INET ? 4 : 6);
		return;
	}
	for (const struct local_address *each = host->addresses; each < host->addresses + host->count; each++)
		if ((several || inspection->peer) && address_family(&each->address) == family && !each->deprecated)
			route_check(&inspection->findings, &each->address, each->ifindex, &peer, inspection->peer);
}

static void ignore_change(int position __attribute__((unused)), const struct interface *interface __attribute__((unused)))
{
}

void check_network(struct inspection *inspection)
{
	struct settings *settings = inspection->settings;
	const struct host_addresses *host = links_addresses();
	enum level level;

	if (!settings->interface_count) {
		check_note(inspection, "interfaces", LEVEL_FAULT, "Set 'interfaces' in " DEFAULT_CONFIG ", or name some here.",
			   "No interface is named.");
		return;
	}
	links_start(settings, ignore_change);
	level = host->count ? LEVEL_WARNING : LEVEL_FAULT;
	for (const struct interface *each = settings->interfaces; each < settings->interfaces + settings->interface_count; each++) {
		int addresses = 0;

		for (size_t i = 0; i < host->count; i++)
			addresses += host->addresses[i].ifindex == each->index;
		if (!each->index)
			check_note(inspection, "interfaces", level, "Compare the name with 'ip link'. It is used once it appears.",
				   "There is no usable interface named %s.", each->name);
		else if (!addresses)
			check_note(inspection, "interfaces", level, "Bring it up, and give it an address.",
				   "%s has no carrier or no global address, so it gets no subflows.", each->name);
		else
			check_note(inspection, "interfaces", LEVEL_OK, NULL, "%s is up%s.", each->name,
				   each->backup ? ", as a backup" : "");
	}
	check_routes(inspection, AF_INET);
	check_routes(inspection, AF_INET6);
}
