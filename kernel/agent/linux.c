// SPDX-License-Identifier: Apache-2.0
#include "linux.h"

#include <errno.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>

#include "diag.h"
#include "endpoints.h"
#include "filters.h"
#include "links.h"
#include "pm.h"
#include "route.h"
#include "subflows.h"
#include "table.h"

static int open_join(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup)
{
	const struct connection *connection = table_find(token);

	if (connection && !endpoints_allow(connection, &pair->local, &pair->remote, ifindex))
		return -ENETUNREACH;
	return pm_open(token, pair, address_id, ifindex, backup);
}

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

static int read_neighbour(const struct nlmsghdr *message, void *state)
{
	*(uint16_t *)state = ((const struct ndmsg *)mnl_nlmsg_get_payload(message))->ndm_state;
	return MNL_CB_OK;
}

/* True if the subflow has no route, or its next hop does not answer ARP or neighbour discovery. */
static bool has_no_way_out(const struct tuple *tuple, int ifindex)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETNEIGH, 0);
	struct ndmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	const struct address *hop;
	struct subflow_facts facts;
	struct route route;
	uint16_t state = 0;

	if (!diag_find(tuple, ifindex, &facts))
		return false;
	if (!route_find(&tuple->local, &tuple->remote, facts.ifindex, &route))
		return true;
	hop = address_is_set(&route.gateway) ? &route.gateway : &tuple->remote;
	header->ndm_family = address_family(hop);
	header->ndm_ifindex = route.ifindex;
	mnl_attr_put(request, NDA_DST, address_bytes(header->ndm_family),
		     (const char *)(hop + 1) - address_bytes(header->ndm_family));
	netlink_route_request(request, read_neighbour, &state);
	return links_is_named(route.ifindex) && state & (NUD_INCOMPLETE | NUD_FAILED);
}

/*
 * The egress filter makes the ACK a keepalive. It never sees one that leaves by another interface or inside IPsec. A
 * connection that is half closed can open no joins, so its subflows are better left to TCP.
 */
static bool probe(uint32_t token, const struct tuple *tuple, int ifindex)
{
	return links_find(&tuple->local) && !diag_is_closing(token) &&
	       !send_ack(token, tuple, ifindex, &(struct ack_option){ .length = 0 }) &&
	       (!filters_still_posted(tuple) || has_no_way_out(tuple, ifindex));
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
	.open = open_join,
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
