// SPDX-License-Identifier: Apache-2.0
#include "linux.h"

#include <errno.h>

#include "diag.h"
#include "endpoints.h"
#include "filters.h"
#include "links.h"
#include "pm.h"
#include "route.h"
#include "subflows.h"

static bool works(const struct tuple *tuple, int ifindex)
{
	struct subflow_facts facts;

	return diag_find(tuple, ifindex, &facts) && facts.fully_established && !facts.timing_out && !facts.closing;
}

static void keep_address_ordinary(uint32_t token, const struct tuple *tuple)
{
	const struct local_address *own = links_find(&tuple->local);

	if (own && !own->backup)
		pm_clear_address_backup(token, &tuple->local);
}

/* Setting a subflow's priority to what it is already is the one request that sends an ACK and changes nothing. */
static int send_ack(uint32_t token, const struct tuple *tuple, int ifindex, const struct ack_option *option)
{
	struct subflow_facts facts;
	int error;

	if (!diag_find(tuple, ifindex, &facts))
		return -ESRCH;
	if (option)
		filters_post(tuple, option);
	error = pm_set_backup(token, tuple, facts.backup);
	if (facts.backup)
		keep_address_ordinary(token, tuple);
	return error;
}

static bool listen_to(const struct tuple *tuple, int ifindex, struct signs_of_life *signs)
{
	struct subflow_facts facts;

	if (!diag_find(tuple, ifindex, &facts) || facts.closing)
		return false;
	*signs = (struct signs_of_life){ facts.silent_ms, facts.idle_ms, facts.rtt_ms };
	return true;
}

/*
 * The egress filter makes the ACK a keepalive. If it has not seen it, then either the subflow leaves by an interface
 * without the filter, or the ACK is stuck for lack of a route or a neighbour, which is silence too.
 */
static bool probe(uint32_t token, const struct tuple *tuple, int ifindex)
{
	struct subflow_facts facts;
	struct route route;

	if (!links_find(&tuple->local) || send_ack(token, tuple, ifindex, &(struct ack_option){ .length = 0 }))
		return false;
	return !filters_still_posted(tuple) || !diag_find(tuple, ifindex, &facts) ||
	       !route_find(&tuple->local, &tuple->remote, facts.ifindex, &route) || links_is_named(route.ifindex);
}

static int announce(uint32_t token, const struct address *address, uint8_t address_id, bool backup)
{
	return pm_announce(token, address, links_find(address) ? 0 : endpoints_port(address), address_id, backup);
}

void linux_mark_backup(struct connection *connection, const struct tuple *tuple)
{
	struct subflow_facts facts;

	if (connection->established && connection_on_backup(connection, &tuple->local) &&
	    diag_find(tuple, connection_ifindex(connection, &tuple->local), &facts) && !facts.backup)
		pm_set_backup(connection->token, tuple, true);
}

/* The peer hears of it after half a round trip, and what it has sent by then is acknowledged after one and a half. */
static uint32_t drain(uint32_t token, const struct tuple *tuple, int ifindex)
{
	struct subflow_facts facts;

	if (!diag_find(tuple, ifindex, &facts) || facts.backup || facts.idle_ms > 2 * facts.rtt_ms ||
	    pm_set_backup(token, tuple, true))
		return 0;
	keep_address_ordinary(token, tuple);
	return 2 * facts.rtt_ms;
}

static void resume(uint32_t token, const struct tuple *tuple)
{
	pm_set_backup(token, tuple, false);
}

const struct kernel linux_kernel = {
	.open = pm_open,
	.close = pm_close,
	.drain = drain,
	.resume = resume,
	.announce = announce,
	.withdraw = pm_withdraw,
	.exists = pm_exists,
	.works = works,
	.send_ack = send_ack,
	.listen = listen_to,
	.probe = probe,
	.release = filters_release,
};
