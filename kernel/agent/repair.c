// SPDX-License-Identifier: Apache-2.0
#include "repair.h"

#include <errno.h>

#include "counters.h"
#include "rounds.h"
#include "spread.h"
#include "subflows.h"

void repair_open(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	int id = connection_address_id(connection, &subflow->tuple.local);
	int error;

	subflow->attempts += subflow->attempts < UINT8_MAX;
	subflow->tuple.local_port = 0;
	/* Joins from the first address are routed like the first subflow. The others must leave by their own interface. */
	error = connection->kernel->open(connection->token, &subflow->tuple, id, id ? connection->locals[id].ifindex : 0,
					 subflow->backup || connection->locals[id].backup);
	if (error) {
		bool no_route = error == -ENETUNREACH || error == -EHOSTUNREACH || error == -ENODEV;

		repair_join_failed(connection, subflow, no_route ? FAILURE_NO_ROUTE : FAILURE_REJECTED, now_ms);
		return;
	}
	counters.joins_requested++;
	subflow->state = SUBFLOW_REQUESTED;
}

static void want_again(struct connection *connection, struct subflow *subflow, uint64_t due_ms)
{
	subflow_forget(connection, subflow);
	subflow->state = SUBFLOW_WANTED;
	subflow->due_ms = due_ms;
	subflow->silent = false;
	subflow->probes = 0;
}

static void want_repair(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	want_again(connection, subflow, now_ms + rounds_pause_ms(subflow->attempts));
	subflow->lost = true;
}

static void note_orphan(struct connection *connection, const struct subflow *subflow)
{
	int id = connection_address_id(connection, &subflow->tuple.local);

	if (id >= 0)
		connection->locals[id].orphaned = true;
}

static void rest(struct connection *connection, const struct subflow *subflow, enum failure failure, uint64_t now_ms)
{
	struct remote_address *remote = connection_remote(connection, &subflow->tuple);

	if (subflow->role != ROLE_PAIR || !remote)
		counters.joins_abandoned++;
	else if (failure != FAILURE_NO_ROUTE)
		rounds_rest(connection, &subflow->tuple, failure == FAILURE_REJECTED, now_ms);
	else
		remote->unrouted |= 1 << connection_address_id(connection, &subflow->tuple.local);
}

/*
 * A pair that is rejected leaves the repairs for the rounds, which slow down in the end. An extra of a connection that
 * has nothing else is its repair.
 */
static bool is_repair(const struct subflow *subflow, enum failure failure, bool alone)
{
	if (subflow->role == ROLE_EXTRA)
		return subflow->lost || alone;
	return subflow->lost && (alone || failure != FAILURE_REJECTED || subflow->attempts < 2 * MAX_JOIN_ATTEMPTS);
}

void repair_join_failed(struct connection *connection, struct subflow *subflow, enum failure failure, uint64_t now_ms)
{
	bool alone = !another_works(connection, subflow), repair = is_repair(subflow, failure, alone);
	bool extra = subflow->role == ROLE_EXTRA;

	counters.joins_failed++;
	/*
	 * A partition may last any time, but a peer that keeps saying no has lost the connection. Each of our joins
	 * restarts the timer after which Linux tells the application so.
	 */
	if (failure == FAILURE_REJECTED ? alone || extra : failure == FAILURE_UNANSWERED && extra && !repair)
		connection->failed_joins += connection->failed_joins < MAX_FAILED_JOINS;
	if (failure == FAILURE_REJECTED && subflow->lost)
		note_orphan(connection, subflow);
	if (repair) {
		want_repair(connection, subflow, now_ms);
	} else if (failure != FAILURE_NO_ROUTE && subflow->attempts < MAX_JOIN_ATTEMPTS) {
		want_again(connection, subflow, now_ms + RETRY_DELAY_MS * subflow->attempts);
	} else {
		rest(connection, subflow, failure, now_ms);
		subflow_forget(connection, subflow);
	}
}

static void note_loss(struct connection *connection, struct subflow *subflow)
{
	counters.subflows_lost++;
	note_orphan(connection, subflow);
	connection->failed_joins = 0;
	rounds_restart(connection);
	subflow->attempts = 0;
	/* What replaces the first subflow is a join, with a path id of its own. */
	if (subflow->first)
		subflow->role = ROLE_PAIR;
	subflow->first = false;
}

/* The server's limit may be lower than ours. Then a link without a subflow needs the place of one that has several. */
static void make_room_at_server(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	struct subflow *victim;

	/* The first rejection may only mean that the server was not ready, or has yet to hear of an eviction. */
	if (subflow->role != ROLE_PAIR || subflow->attempts < 2 ||
	    !spread_link_is_unused(connection, &subflow->tuple.local, subflow) || !(victim = spread_evict(connection, subflow)))
		return;
	subflow->attempts = 0;
	if (victim->role == ROLE_PAIR) {
		rounds_rest(connection, &victim->tuple, true, now_ms);
		connection->round_due_ms = now_ms + MAX_REPAIR_DELAY_MS;
	}
}

void repair_subflow_gone(struct connection *connection, struct subflow *subflow, bool reset, uint64_t now_ms)
{
	bool ours = !connection->server && (subflow->first || subflow->role != ROLE_GIVEN);

	if (subflow->draining)
		subflow_refused(connection, subflow);
	if (!ours || subflow->stranded || subflow->draining || (subflow->state == SUBFLOW_CLOSING && !subflow->lost)) {
		subflow_forget(connection, subflow);
	} else if (subflow->state == SUBFLOW_CLOSING) {
		want_repair(connection, subflow, now_ms);
	} else if (subflow->state != SUBFLOW_ESTABLISHED) {
		repair_join_failed(connection, subflow, reset ? FAILURE_REJECTED : FAILURE_UNANSWERED, now_ms);
	} else if (subflow->first || now_ms - subflow->established_ms >= PROBATION_MS) {
		note_loss(connection, subflow);
		want_repair(connection, subflow, now_ms);
	} else {
		/* A client's join counts as established at the SYN/ACK, but the server decides on the third ACK. */
		subflow->state = SUBFLOW_CLOSING;
		make_room_at_server(connection, subflow, now_ms);
		repair_join_failed(connection, subflow, FAILURE_REJECTED, now_ms);
	}
}

void repair_network_changed(struct connection *connection)
{
	FOR_EACH_REMOTE(remote, connection)
		remote->unrouted = 0;
	rounds_restart(connection);
	FOR_EACH_SUBFLOW(subflow, connection)
		if (awaits_repair(subflow))
			subflow->due_ms = 0;
}

static void end_unanswered_join(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	bool repair = is_repair(subflow, FAILURE_UNANSWERED, !another_works(connection, subflow));

	subflow->due_ms = NEVER;
	if (subflow_works(connection, subflow) || !subflow_close(connection, subflow))
		return;
	counters.joins_failed++;
	subflow->lost = repair;
	if (!repair)
		rest(connection, subflow, FAILURE_UNANSWERED, now_ms);
}

/* It may only be cut off for a while. So it stays while it is the last, or if no join could take its place. */
static void end_silent_subflow(struct connection *connection, struct subflow *subflow)
{
	if (!connection_remote(connection, &subflow->tuple))
		return;
	if (another_works(connection, subflow)) {
		if (!subflow_close(connection, subflow))
			return;
		note_loss(connection, subflow);
		subflow->lost = true;
	} else if (connection->failed_joins >= MAX_FAILED_JOINS) {
		/* The peer is there but has lost the connection. Linux tells the application once no subflow is left. */
		subflow_close(connection, subflow);
	}
}

void repair_end_silence(struct connection *connection, uint64_t now_ms)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_CONNECTING && subflow->due_ms <= now_ms)
			end_unanswered_join(connection, subflow, now_ms);
		else if (subflow->state == SUBFLOW_ESTABLISHED && subflow->silent && !subflow->stranded && !subflow->draining)
			end_silent_subflow(connection, subflow);
	}
}

/* Another subflow has taken its place. A pair may win it back in a trial. */
static void give_way(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	if (subflow->role == ROLE_PAIR)
		rounds_rest(connection, &subflow->tuple, false, now_ms);
	else
		counters.subflows_without_room++;
	subflow_forget(connection, subflow);
}

void repair_reopen(struct connection *connection, uint64_t now_ms)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (!awaits_repair(subflow) || subflow->due_ms > now_ms)
			continue;
		if (subflow->role == ROLE_PAIR && connection_serves(connection, &subflow->tuple, subflow)) {
			subflow_forget(connection, subflow);
		} else if (!connection_may_join(connection, &subflow->tuple, subflow->role)) {
			counters.joins_abandoned++;
			subflow_forget(connection, subflow);
		} else if (connection_room(connection) > 0) {
			repair_open(connection, subflow, now_ms);
		} else if (repair_close_stranded(connection) || (subflow->role == ROLE_EXTRA && !another_works(connection, NULL))) {
			subflow->attempts += subflow->attempts < UINT8_MAX;
			want_repair(connection, subflow, now_ms);
		} else {
			give_way(connection, subflow, now_ms);
		}
	}
}

bool repair_close_stranded(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->stranded && is_live(subflow) && subflow_close(connection, subflow)) {
			counters.subflows_stranded++;
			return true;
		}
	}
	return false;
}
