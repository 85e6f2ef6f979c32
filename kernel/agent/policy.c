// SPDX-License-Identifier: Apache-2.0
/* Keeps a connection's picture up to date with the kernel's events. */
#include "policy.h"

#include <stdlib.h>

#include "counters.h"
#include "plan.h"

struct connection *policy_new(const struct kernel *kernel, uint32_t token, const struct tuple *first, bool server,
			      int limit)
{
	struct connection shape = { .kernel = kernel, .token = token, .limit = limit, .server = server };
	struct connection *connection = calloc(1, sizeof(shape) + subflow_capacity(&shape) * sizeof(struct subflow));

	if (!connection)
		return NULL;
	*connection = shape;
	connection->locals[0].address = first->local;
	connection->local_count = 1;
	connection->next_announcement = 1;
	connection->remotes[0] =
		(struct remote_address){ .address = first->remote, .port = first->remote_port, .usable = true, .paired = 1 };
	connection->first = *first;
	plan_add(connection, first, ROLE_GIVEN, SUBFLOW_ESTABLISHED)->first = true;
	return connection;
}

void policy_free(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		plan_forget(connection, subflow);
	explicit_bzero(&connection->seal, sizeof(connection->seal));
	free(connection);
}

void policy_local_addresses(struct connection *connection, const struct local_address *addresses, size_t count)
{
	struct local_address *first = &connection->locals[0];

	for (size_t i = 0; i < count; i++)
		if (same_address(&addresses[i].address, &first->address))
			first->ifindex = addresses[i].ifindex;
	for (size_t i = 0; first->ifindex && i < count; i++) {
		bool skip = address_family(&addresses[i].address) != address_family(&first->address);

		for (int known = 0; known < connection->local_count; known++)
			skip |= same_address(&addresses[i].address, &connection->locals[known].address);
		if (skip)
			continue;
		if (connection->local_count < MAX_ADDRESSES)
			connection->locals[connection->local_count++] = addresses[i];
		else
			counters.addresses_ignored++;
	}
}

void policy_established(struct connection *connection, uint64_t now_ms)
{
	if (connection->established)
		return;
	connection->established = true;
	connection->extras_due_ms = now_ms + ADDRESS_WAIT_MS;
}

/* A peer must not be able to point our SYNs at this host's loopback services, or at a group. */
static bool is_unicast_peer(const struct address *address)
{
	struct in6_addr ipv6;

	if (address_family(address) == AF_INET) {
		uint32_t top = ntohl(address->words[3]) >> 24;

		return top != 0 && top != IN_LOOPBACKNET && top < 224 && ntohl(address->words[3]) >> 16 != 0xa9fe;
	}
	memcpy(&ipv6, address, sizeof(ipv6));
	return !IN6_IS_ADDR_UNSPECIFIED(&ipv6) && !IN6_IS_ADDR_LOOPBACK(&ipv6) && !IN6_IS_ADDR_MULTICAST(&ipv6) &&
	       !IN6_IS_ADDR_LINKLOCAL(&ipv6);
}

void policy_address_added(struct connection *connection, uint8_t id, const struct address *address, __be16 port)
{
	struct remote_address *place = NULL;

	for (int i = MAX_ADDRESSES - 1; i >= 0; i--) {
		struct remote_address *remote = &connection->remotes[i];

		/* ADD_ADDR is repeated until its echo arrives. */
		if (remote->usable && remote->port == port && same_address(&remote->address, address))
			return;
		if (!remote->usable && i > 0)
			place = remote;
	}
	if (!place || !is_unicast_peer(address) ||
	    address_family(address) != address_family(&connection->locals[0].address)) {
		counters.addresses_ignored++;
		return;
	}
	*place = (struct remote_address){ .address = *address, .port = port, .id = id, .usable = true };
}

void policy_address_removed(struct connection *connection, uint8_t id)
{
	for (int i = 0; i < MAX_ADDRESSES; i++)
		if (connection->remotes[i].id == id)
			connection->remotes[i].usable = false;
}

/* The first news of a join, whatever it is, tells us the port that the kernel chose. */
static struct subflow *find_or_name(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *known = plan_find(connection, tuple);

	if (known)
		return known;
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_REQUESTED && same_pair(&subflow->tuple, tuple)) {
			subflow->tuple = *tuple;
			subflow->state = SUBFLOW_CONNECTING;
			subflow->due_ms = now_ms + JOIN_TIMEOUT_MS;
			return subflow;
		}
	}
	return NULL;
}

void policy_join_sent(struct connection *connection, const struct tuple *tuple, const struct path_lease *lease,
		      uint64_t now_ms)
{
	struct subflow *subflow = find_or_name(connection, tuple, now_ms);

	if (!subflow) {
		connection->kernel->release(lease);
		return;
	}
	/* The filter takes a second lease if its table lost the handshake between two SYNs. */
	if (subflow->lease.path_id)
		connection->kernel->release(&subflow->lease);
	subflow->lease = *lease;
}

/*
 * Under the userspace path manager the kernel accepts every join of the peer, so the limit is kept by closing a
 * subflow afterwards: the newcomer, unless it is the only one that works. Returns whether the newcomer stays.
 */
static bool keep_limit(struct connection *connection, struct subflow *newcomer)
{
	int live = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		live += in_kernel(subflow) && subflow->state != SUBFLOW_CLOSING;
	if (live <= connection->limit)
		return true;
	counters.joins_over_limit++;
	if (plan_another_works(connection, newcomer))
		return !plan_close(connection, newcomer);
	FOR_EACH_SUBFLOW(dead, connection)
		if (dead != newcomer && (dead->state == SUBFLOW_ESTABLISHED || dead->state == SUBFLOW_CONNECTING) &&
		    plan_close(connection, dead))
			break;
	return true;
}

static void admit(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *subflow = plan_add(connection, tuple, ROLE_GIVEN, SUBFLOW_ESTABLISHED);

	/* In a burst of joins every spare place is held by a closed subflow or a wish. Neither is worth more. */
	FOR_EACH_SUBFLOW(spare, connection) {
		if (!subflow && (spare->state == SUBFLOW_CLOSING || spare->state == SUBFLOW_WANTED)) {
			plan_forget(connection, spare);
			subflow = plan_add(connection, tuple, ROLE_GIVEN, SUBFLOW_ESTABLISHED);
		}
	}
	if (!subflow) {
		connection->kernel->close(connection->token, tuple);
		return;
	}
	subflow->established_ms = now_ms;
	counters.joins_accepted += keep_limit(connection, subflow);
}

void policy_subflow_established(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *subflow = find_or_name(connection, tuple, now_ms);

	if (!subflow) {
		admit(connection, tuple, now_ms);
	} else if (subflow->state == SUBFLOW_CONNECTING) {
		counters.joins_established++;
		subflow->state = SUBFLOW_ESTABLISHED;
		subflow->established_ms = now_ms;
		keep_limit(connection, subflow);
	}
}

/*
 * A client's join counts as established at the SYN/ACK, but the server decides on the third ACK. The event does not
 * say whether the server was full or only not ready, so a join that ends soon is tried again either way.
 */
static void subflow_gone(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	bool rejected = subflow->state == SUBFLOW_ESTABLISHED && subflow->role != ROLE_GIVEN &&
			now_ms - subflow->established_ms < PROBATION_MS;

	if (rejected || subflow->state == SUBFLOW_CONNECTING || subflow->state == SUBFLOW_REQUESTED)
		plan_join_failed(connection, subflow, true, now_ms);
	else
		plan_forget(connection, subflow);
}

void policy_subflow_closed(struct connection *connection, const struct tuple *tuple, bool refused, uint64_t now_ms)
{
	struct subflow *subflow = find_or_name(connection, tuple, now_ms);

	if (subflow && refused) {
		counters.subflows_refused++;
		plan_forget(connection, subflow);
	} else if (subflow) {
		subflow_gone(connection, subflow, now_ms);
	}
}

void policy_audit_subflow(struct connection *connection, const struct tuple *tuple, bool connecting, uint64_t now_ms)
{
	struct subflow *subflow;

	if (!connecting)
		policy_subflow_established(connection, tuple, now_ms);
	subflow = find_or_name(connection, tuple, now_ms);
	if (subflow)
		subflow->confirmed = true;
}

bool policy_audit_end(struct connection *connection, uint64_t now_ms)
{
	bool alive = false;

	FOR_EACH_SUBFLOW(subflow, connection) {
		alive |= subflow->confirmed;
		if (in_kernel(subflow) && !subflow->confirmed)
			subflow_gone(connection, subflow, now_ms);
		subflow->confirmed = false;
	}
	return alive;
}
