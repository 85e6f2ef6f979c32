// SPDX-License-Identifier: Apache-2.0
#include "addresses.h"

#include "counters.h"
#include "repair.h"
#include "scope.h"
#include "subflows.h"

static void strand(struct connection *connection, const struct address *address, bool stranded)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (!same_address(&subflow->tuple.local, address))
			continue;
		if (subflow->state == SUBFLOW_WANTED)
			subflow_forget(connection, subflow);
		subflow->stranded = stranded;
	}
}

/* The address's old id if it can have that again, or else a free one, or -1. */
static int choose_id(struct connection *connection, const struct address *address)
{
	/* Linux does not announce id 0, so a server's first address needs another once it has been withdrawn. */
	for (int id = connection->server && !connection->locals[0].told; id < connection->local_count; id++)
		if (same_address(&connection->locals[id].address, address))
			return id;
	if (connection->local_count < MAX_ADDRESSES)
		return connection->local_count++;
	for (int id = 1; id < MAX_ADDRESSES; id++)
		if (!connection->locals[id].present && !connection->locals[id].told)
			return id;
	return -1;
}

/* A client's joins are bound to their interface, except those from the first address. */
static bool suits_old_subflows(const struct connection *connection, int id, int ifindex)
{
	return connection->server || id == 0 || connection->locals[id].ifindex == ifindex;
}

static void take_up(struct connection *connection, const struct local_address *new)
{
	int id = choose_id(connection, &new->address);
	bool returned;

	if (id < 0) {
		counters.addresses_ignored++;
		return;
	}
	returned = same_address(&connection->locals[id].address, &new->address);
	if (returned && suits_old_subflows(connection, id, new->ifindex))
		strand(connection, &new->address, false);
	connection->locals[id] = (struct own_address){ .address = new->address, .ifindex = new->ifindex, .present = true,
						       .told = connection->locals[id].told || !connection->server,
						       .backup = new->backup };
	/* An address may return by another link, of which the controller's old refusals say nothing. */
	FOR_EACH_REMOTE(remote, connection) {
		remote->failed &= ~(1 << id);
		remote->barred &= ~(1 << id);
	}
	connection->failed_joins = 0;
}

/* An address that is on several interfaces is found on `ifindex` if it is there. */
static const struct local_address *find(const struct local_address *addresses, size_t count,
					const struct address *address, int ifindex)
{
	const struct local_address *found = NULL;

	for (size_t i = 0; i < count; i++)
		if (same_address(&addresses[i].address, address) && (!found || addresses[i].ifindex == ifindex))
			found = &addresses[i];
	return found;
}

/* Lets go of the addresses from `first_id` on that are not in the list. */
static void let_go(struct connection *connection, int first_id, const struct local_address *addresses, size_t count)
{
	for (int id = first_id; id < connection->local_count; id++) {
		struct own_address *own = &connection->locals[id];
		const struct local_address *found = find(addresses, count, &own->address, own->ifindex);

		if (!own->present)
			continue;
		if (found && suits_old_subflows(connection, id, found->ifindex)) {
			own->ifindex = found->ifindex;
			own->backup = found->backup;
		} else {
			own->present = false;
			strand(connection, &own->address, true);
		}
	}
}

static bool is_new(const struct connection *connection, const struct local_address *new)
{
	return connection_address_id(connection, &new->address) < 0 &&
	       address_family(&new->address) == address_family(&connection->first.local);
}

/* A server that was reached at a temporary address does not give its lasting ones away. */
static bool may_disclose(const struct connection *connection, const struct local_address *new,
			 const struct local_address *first)
{
	if (new->deprecated || new->concealed)
		return false;
	if (connection->server)
		return scope_may_announce(&connection->first, &new->address) && (!first || !first->temporary || new->temporary);
	return !scope_is_private(&new->address) || scope_may_join(&connection->first, &new->address, &connection->first.remote);
}

/* A link keeps to its share of the ids. A second public address in one IPv6 network would only disclose more. */
static bool link_has_enough(const struct connection *connection, const struct local_address *new,
			    const struct local_address *addresses, size_t count)
{
	bool public_ipv6 = address_family(&new->address) == AF_INET6 && !scope_is_private(&new->address);
	int held = 0;

	for (const struct own_address *own = connection->locals; own < connection->locals + connection->local_count; own++) {
		if (!own->present || own->ifindex != new->ifindex)
			continue;
		if (public_ipv6 && !memcmp(&own->address, &new->address, sizeof(new->address) / 2) &&
		    !find(addresses, count, &own->address, own->ifindex)->deprecated)
			return true;
		held++;
	}
	return held >= new->share;
}

void addresses_of_host(struct connection *connection, const struct local_address *addresses, size_t count)
{
	const struct local_address *first = find(addresses, count, &connection->first.local, 0);

	connection->follows_host |= first != NULL;
	if (connection->follows_host)
		let_go(connection, 0, addresses, count);
	for (const struct local_address *new = addresses; connection->follows_host && new < addresses + count; new++)
		if (is_new(connection, new) && may_disclose(connection, new, first) &&
		    !link_has_enough(connection, new, addresses, count))
			take_up(connection, new);
	repair_network_changed(connection);
}

void addresses_of_endpoints(struct connection *connection, const struct local_address *addresses, size_t count)
{
	if (connection->follows_host)
		return;
	let_go(connection, 1, addresses, count);
	for (const struct local_address *new = addresses; new < addresses + count; new++)
		if (is_new(connection, new))
			take_up(connection, new);
}

void addresses_peer_added(struct connection *connection, uint8_t id, const struct address *address, __be16 port)
{
	struct remote_address *place = NULL;

	FOR_EACH_REMOTE(remote, connection) {
		/*
		 * ADD_ADDR is repeated until its echo arrives. But the address may also have been away unannounced: Linux
		 * cannot withdraw its first address once the controller has had that one's subflows closed.
		 */
		if (remote->usable && remote->port == port && same_address(&remote->address, address)) {
			if (remote->id != id || connection_deserted(connection, remote))
				remote->resting = remote->failed = remote->barred = remote->refused = 0;
			remote->id = id;
			return;
		}
	}
	if (!scope_may_follow(&connection->first, address) || connection_address_id(connection, address) >= 0) {
		counters.addresses_ignored++;
		return;
	}
	/* REMOVE_ADDR is not repeated, so the id may still stand for an address that the peer has lost. */
	if (id)
		addresses_peer_removed(connection, id);
	for (int i = MAX_ADDRESSES - 1; i > 0; i--)
		if (!connection->remotes[i].usable)
			place = &connection->remotes[i];
	if (!place) {
		counters.addresses_ignored++;
		return;
	}
	*place = (struct remote_address){ .address = *address, .port = port, .id = id, .usable = true };
}

/* Linux closes the subflows that it knows by this id. A join that has had no answer yet is not among them. */
void addresses_peer_removed(struct connection *connection, uint8_t id)
{
	FOR_EACH_REMOTE(remote, connection) {
		if (!remote->usable || remote->id != id)
			continue;
		remote->usable = false;
		FOR_EACH_SUBFLOW(subflow, connection)
			if (!connection->server && is_live(subflow) && subflow->tuple.remote_port == remote->port &&
			    same_address(&subflow->tuple.remote, &remote->address) &&
			    (!subflow_works(connection, subflow) || another_works(connection, subflow)))
				subflow_close(connection, subflow);
	}
}

void addresses_joins_denied(struct connection *connection)
{
	connection->remotes[0].usable = false;
}
