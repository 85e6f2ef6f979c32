// SPDX-License-Identifier: Apache-2.0
#include "plan.h"

#include <limits.h>

#include "counters.h"
#include "repair.h"
#include "rounds.h"
#include "scope.h"
#include "spread.h"
#include "subflows.h"

#define PAIRS (MAX_ADDRESSES * MAX_ADDRESSES)

/* Fills in the pair of that number, and says whether it lacks a subflow that it may have now. */
static bool is_candidate(struct connection *connection, int number, struct tuple *pair)
{
	const struct remote_address *remote = &connection->remotes[number / MAX_ADDRESSES];
	int id = number % MAX_ADDRESSES;

	if (!remote->usable || !connection->locals[id].present || (remote->barred | remote->unrouted | remote->resting) & 1 << id)
		return false;
	*pair = (struct tuple){ connection->locals[id].address, remote->address, 0, remote->port };
	/* The operator's endpoints are used as Linux would use them. */
	return (!connection->follows_host || scope_may_join(&connection->first, &pair->local, &pair->remote)) &&
	       !connection_serves(connection, pair, NULL) && connection_may_join(connection, pair, ROLE_PAIR);
}

static bool has_failed(const struct connection *connection, int number)
{
	return connection->remotes[number / MAX_ADDRESSES].failed & 1 << number % MAX_ADDRESSES;
}

/* Surplus extras do not count, since they give way. */
static int places_for_pairs(struct connection *connection)
{
	int places = connection->limit, ids = MAX_PATH_ID - 1;

	FOR_EACH_SUBFLOW(subflow, connection) {
		bool holds = holds_place(subflow) && subflow->state != SUBFLOW_CLOSING &&
			     (subflow->role != ROLE_EXTRA || (in_kernel(subflow) && !spread_is_surplus(connection, subflow)));

		places -= holds;
		ids -= holds && subflow->role != ROLE_GIVEN;
	}
	return ids < places ? ids : places;
}

/* Wants a subflow on the pair that adds most. Pairs that have failed come last, and take turns. */
static bool want_next_pair(struct connection *connection)
{
	int best = -1, best_crowding = INT_MAX, places = places_for_pairs(connection), trials = 0;
	struct tuple pair, chosen;
	struct subflow *wanted;

	FOR_EACH_SUBFLOW(subflow, connection)
		trials += subflow->state != SUBFLOW_UNUSED && subflow->trial;
	for (int i = 0; i < PAIRS; i++) {
		int number = (connection->next_trial + i) % PAIRS, crowding;
		bool failed = has_failed(connection, number);

		if (((failed || places <= 0) && trials >= MAX_TRIALS) || !is_candidate(connection, number, &pair))
			continue;
		/* New pairs compete for a taken place one at a time, since the first may well make the others needless. */
		if (places <= 0 && ((trials && !failed) || connection_free_path_ids(connection) <= 0 ||
				    !spread_victim(connection, &pair, NULL)))
			continue;
		crowding = failed ? INT_MAX - 1 : spread_crowding(connection, &pair) * PAIRS + number;
		if (crowding < best_crowding) {
			best = number;
			best_crowding = crowding;
			chosen = pair;
		}
	}
	if (best < 0 || !(wanted = subflow_add(connection, &chosen, ROLE_PAIR, SUBFLOW_WANTED)))
		return false;
	wanted->trial = places <= 0 || has_failed(connection, best);
	if (has_failed(connection, best)) {
		wanted->attempts = MAX_JOIN_ATTEMPTS - 1;
		connection->next_trial = (best + 1) % PAIRS;
	}
	return true;
}

static bool any_is_closing(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_CLOSING)
			return true;
	return false;
}

/* True if an event is on its way that frees a place. */
static bool room_will_come(struct connection *connection)
{
	return any_is_closing(connection) || repair_close_stranded(connection);
}

/* A subflow gives way only to a join that was answered, unless it is surplus and the join needs its path id. */
static void open_pair(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	bool has_id = connection_free_path_ids(connection) > 0;
	const struct subflow *victim;

	if (subflow->trial ? has_id : connection_room(connection) > 0) {
		repair_open(connection, subflow, now_ms);
		return;
	}
	if (room_will_come(connection))
		return;
	victim = spread_victim(connection, &subflow->tuple, subflow);
	if (victim && has_id) {
		subflow->trial = true;
		repair_open(connection, subflow, now_ms);
	} else if (!victim || !spread_is_surplus(connection, victim) || !spread_evict(connection, subflow)) {
		rounds_rest(connection, &subflow->tuple, true, now_ms);
		subflow_forget(connection, subflow);
	}
}

static bool is_due(const struct subflow *subflow, enum subflow_role role, uint64_t now_ms)
{
	return subflow->state == SUBFLOW_WANTED && !subflow->lost && subflow->role == role && subflow->due_ms <= now_ms;
}

static void open_pairs(struct connection *connection, uint64_t now_ms)
{
	do {
		FOR_EACH_SUBFLOW(subflow, connection) {
			if (!is_due(subflow, ROLE_PAIR, now_ms))
				continue;
			if (connection_may_join(connection, &subflow->tuple, ROLE_PAIR))
				open_pair(connection, subflow, now_ms);
			else
				subflow_forget(connection, subflow);
		}
	} while (want_next_pair(connection));
}

static void open_extras(struct connection *connection, uint64_t now_ms)
{
	int reserved = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		reserved += subflow->state == SUBFLOW_WANTED && holds_place(subflow) && subflow->role == ROLE_PAIR;
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_WANTED && subflow->role == ROLE_EXTRA &&
		    subflow->due_ms < connection->extras_due_ms)
			subflow->due_ms = connection->extras_due_ms;
		if (!is_due(subflow, ROLE_EXTRA, now_ms))
			continue;
		if (connection_room(connection) > reserved && connection_may_join(connection, &subflow->tuple, ROLE_EXTRA)) {
			repair_open(connection, subflow, now_ms);
		} else if (!any_is_closing(connection)) {
			counters.subflows_without_room++;
			subflow_forget(connection, subflow);
		}
	}
}

uint64_t plan_advance(struct connection *connection, uint64_t now_ms)
{
	uint64_t next_ms;

	open_pairs(connection, now_ms);
	open_extras(connection, now_ms);
	repair_reopen(connection, now_ms);
	rounds_advance(connection, now_ms);
	open_pairs(connection, now_ms);
	next_ms = connection->round_due_ms ?: NEVER;
	/* What is due and still wanted waits for an event, not for the clock. */
	FOR_EACH_SUBFLOW(subflow, connection)
		if ((subflow->state == SUBFLOW_WANTED || subflow->state == SUBFLOW_CONNECTING) && subflow->due_ms > now_ms)
			next_ms = earlier(next_ms, subflow->due_ms);
	return next_ms;
}
