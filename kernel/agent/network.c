// SPDX-License-Identifier: Apache-2.0
#include "network.h"

#include "attachments.h"
#include "clock.h"
#include "endpoints.h"
#include "links.h"
#include "scope.h"
#include "source_routing.h"
#include "subflows.h"
#include "table.h"

#define CHANGE_INTERVAL_MS 50 /* changes come in bursts, and each look visits every connection */
#define POLL_INTERVAL_MS 1000 /* for what the kernel sends no notice of */

_Static_assert(MAX_INTERFACES <= SOURCE_ROUTING_TABLES, "each interface needs a table");

static const struct settings *settings;
static bool stale; /* the connections have yet to hear of new endpoints */

/* A failure is logged, and the agent works on with the routes that there are. */
static void keep_source_routing(void)
{
	struct source_routing routing = { .first_table = AGENT_FIRST_TABLE, .count = settings->interface_count };

	for (int i = 0; i < settings->interface_count; i++)
		routing.ifindexes[i] = settings->interfaces[i].index;
	source_routing_keep(&routing);
}

bool network_start(struct settings *chosen)
{
	settings = chosen;
	if (!attachments_start(settings) || !links_start(chosen, attachments_move))
		return false;
	keep_source_routing();
	return true;
}

bool network_stop(void)
{
	attachments_stop();
	return source_routing_keep(&(struct source_routing){ .first_table = AGENT_FIRST_TABLE });
}

static void tell_addresses(struct connection *connection)
{
	const struct host_addresses *host = links_addresses();
	struct local_address endpoints[MAX_ENDPOINTS];

	addresses_of_host(connection, host->addresses, host->count);
	if (!connection->follows_host && !scope_is_loopback(&connection->first.local))
		addresses_of_endpoints(connection, endpoints, endpoints_for(connection, endpoints));
}

static bool tell_and_advance(struct connection *connection)
{
	tell_addresses(connection);
	table_advance(connection, clock_ms());
	return true;
}

void network_introduce(struct connection *connection)
{
	if (!links_find(&connection->first.local) && !scope_is_loopback(&connection->first.local)) {
		stale |= endpoints_refresh();
		endpoints_note_start(connection);
	}
	tell_addresses(connection);
}

uint64_t network_follow(uint64_t now_ms)
{
	static uint64_t change_due_ms, poll_due_ms;

	if (now_ms >= poll_due_ms) {
		attachments_keep_lead(settings);
		stale |= endpoints_refresh();
		poll_due_ms = now_ms + POLL_INTERVAL_MS;
	}
	if (!links_changed() && !stale)
		return poll_due_ms;
	if (now_ms < change_due_ms)
		return change_due_ms;
	stale = false;
	links_refresh();
	keep_source_routing();
	table_filter(tell_and_advance);
	change_due_ms = clock_ms() + CHANGE_INTERVAL_MS;
	return poll_due_ms;
}
