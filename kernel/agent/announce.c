// SPDX-License-Identifier: Apache-2.0
#include "announce.h"

#include "counters.h"
#include "repair.h"
#include "subflows.h"

#define ADD_ADDR_SUBTYPE 0x30
#define REMOVE_ADDR_SUBTYPE 0x40
#define HEADER_BYTES 4

static struct ack_option padded(uint8_t subtype, uint8_t id, uint8_t length)
{
	struct ack_option option = { .length = length <= sizeof(option.command) ? sizeof(option.command) : LONG_OPTION_BYTES };

	memset(option.bytes, OPTION_NOP, sizeof(option.bytes));
	memcpy(option.bytes, (uint8_t[]){ OPTION_MPTCP, length, subtype, id }, HEADER_BYTES);
	return option;
}

static struct ack_option remove_addr(uint8_t id)
{
	return padded(REMOVE_ADDR_SUBTYPE, id, HEADER_BYTES);
}

/* RFC 8684, 3.4.1. False without the keys, and for an endpoint, which may have a port that we do not know. */
static bool add_addr(const struct connection *connection, uint8_t id, struct ack_option *option)
{
	const struct address *address = &connection->locals[id].address;
	size_t bytes = address_family(address) == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);

	*option = padded(ADD_ADDR_SUBTYPE, id, HEADER_BYTES + bytes + ADD_ADDR_TAG_BYTES);
	memcpy(option->bytes + HEADER_BYTES, (const char *)(address + 1) - bytes, bytes);
	return connection->follows_host &&
	       seal_address(&connection->seal, option->bytes + HEADER_BYTES - 1, 1 + bytes, option->bytes + HEADER_BYTES + bytes);
}

/* Linux sends its news on one subflow, which may have died a moment ago. */
static bool send_on_all(struct connection *connection, const struct ack_option *option)
{
	bool sent = false;

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow_works(connection, subflow)) {
			subflow_send(connection, subflow, option);
			sent = true;
		}
	}
	return sent;
}

static int count_from(struct connection *connection, const struct address *local)
{
	int count = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		count += in_kernel(subflow) && subflow->state != SUBFLOW_CLOSING &&
			 (!local || same_address(&subflow->tuple.local, local));
	return count;
}

/* The join may end a time in which no subflow worked, and in which our announcements were lost. */
void announce_peer_joined(struct connection *connection, const struct subflow *subflow, uint64_t now_ms)
{
	for (int id = 1; connection->server && id < connection->local_count; id++) {
		struct own_address *own = &connection->locals[id];
		struct ack_option option;

		own->joined |= same_address(&own->address, &subflow->tuple.local);
		if (own->present && own->told && !own->joined && now_ms >= connection->announce_due_ms + PROBATION_MS &&
		    add_addr(connection, id, &option))
			subflow_send(connection, subflow, &option);
	}
}

/*
 * Our reset cannot reach the peer over a dead path, and there the subflow would keep its place and its data for a quarter
 * of an hour. REMOVE_ADDR ends all from that address, so it must have no other.
 */
static void end_orphans(struct connection *connection)
{
	for (int id = 0; id < connection->local_count; id++) {
		struct own_address *own = &connection->locals[id];
		struct ack_option option = remove_addr(id);

		if (own->orphaned && !count_from(connection, &own->address) && send_on_all(connection, &option))
			own->orphaned = false;
	}
}

/* The id of which the peer should hear next, or -1. Losses go first: Linux could send an ADD_ADDR on a dead subflow. */
static int next_news(const struct connection *connection)
{
	for (int id = 0; id < connection->local_count; id++)
		if (!connection->locals[id].present && connection->locals[id].told)
			return id;
	for (int id = 0; connection->limit > 1 && id < connection->local_count; id++)
		if (connection->locals[id].present && !connection->locals[id].told)
			return id;
	return -1;
}

static void tell(struct connection *connection, int id)
{
	struct own_address *own = &connection->locals[id];
	struct ack_option option = remove_addr(id);

	own->told = own->present;
	if (own->present) {
		counters.addresses_announced += !connection->kernel->announce(connection->token, &own->address, id, own->backup);
		if (count_from(connection, NULL) > 1 && add_addr(connection, id, &option))
			send_on_all(connection, &option);
	} else {
		/* Linux refuses for an address of which it has closed a subflow before, so the copies count too. */
		connection->kernel->withdraw(connection->token, id);
		counters.addresses_withdrawn += send_on_all(connection, &option);
	}
}

static bool any_given_up(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (is_given_up(subflow) && is_live(subflow))
			return true;
	return false;
}

/* No event tells a client that the server has accepted a join, so while one is young we look again soon. */
static uint64_t when_one_may_work(struct connection *connection, uint64_t now_ms)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_ESTABLISHED && !is_given_up(subflow) &&
		    now_ms - subflow->established_ms < PROBATION_MS)
			return now_ms + ADDRESS_WAIT_MS;
	return NEVER;
}

uint64_t announce_advance(struct connection *connection, uint64_t now_ms)
{
	int id = next_news(connection);

	end_orphans(connection);
	if (id < 0 && !any_given_up(connection))
		return NEVER;
	/* Until another works, stranded subflows keep the connection alive, and they go on if their address returns. */
	if (!another_works(connection, NULL))
		return when_one_may_work(connection, now_ms);
	if (id >= 0 && now_ms >= connection->announce_due_ms) {
		tell(connection, id);
		connection->announce_due_ms = now_ms + ANNOUNCE_INTERVAL_MS;
		id = next_news(connection);
	}
	/* Linux sends REMOVE_ADDR only for an address that still has a subflow, so the closing waits for that. */
	while ((id < 0 || connection->locals[id].present) && repair_close_stranded(connection))
		;
	return id < 0 ? NEVER : connection->announce_due_ms;
}
