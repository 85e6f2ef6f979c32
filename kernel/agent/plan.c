// SPDX-License-Identifier: Apache-2.0
/* Turns what a connection should have into requests to the kernel. */
#include "plan.h"

#include <errno.h>
#include <limits.h>

#include "counters.h"

int plan_count_in_kernel(struct connection *connection)
{
	int count = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		count += in_kernel(subflow);
	return count;
}

struct subflow *plan_add(struct connection *connection, const struct tuple *tuple, enum subflow_role role,
			 enum subflow_state state)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_UNUSED) {
			*subflow = (struct subflow){ .tuple = *tuple, .role = role, .state = state };
			return subflow;
		}
	}
	return NULL;
}

struct subflow *plan_find(struct connection *connection, const struct tuple *tuple)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state > SUBFLOW_REQUESTED && same_tuple(&subflow->tuple, tuple))
			return subflow;
	return NULL;
}

void plan_forget(struct connection *connection, struct subflow *subflow)
{
	if (subflow->lease.path_id)
		connection->kernel->release(&subflow->lease);
	subflow->lease.path_id = 0;
	subflow->state = SUBFLOW_UNUSED;
}

void plan_join_failed(struct connection *connection, struct subflow *subflow, bool retry, uint64_t now_ms)
{
	counters.joins_failed++;
	if (connection->failed_joins < MAX_FAILED_JOINS)
		connection->failed_joins++;
	plan_forget(connection, subflow);
	if (retry && subflow->attempts < MAX_JOIN_ATTEMPTS) {
		subflow->state = SUBFLOW_WANTED;
		subflow->due_ms = now_ms + RETRY_DELAY_MS * subflow->attempts;
	} else {
		counters.joins_abandoned++;
	}
}

bool plan_close(struct connection *connection, struct subflow *subflow)
{
	int error = connection->kernel->close(connection->token, &subflow->tuple);

	/* ESRCH: it has just closed by itself, and that event is on its way. */
	if (error && error != -ESRCH)
		return false;
	subflow->state = SUBFLOW_CLOSING;
	return true;
}

static uint8_t address_id(const struct connection *connection, const struct address *local)
{
	for (uint8_t id = 0; id < connection->local_count; id++)
		if (same_address(&connection->locals[id].address, local))
			return id;
	return 0;
}

int plan_ifindex(const struct connection *connection, const struct address *local)
{
	return connection->locals[address_id(connection, local)].ifindex;
}

bool plan_works(struct connection *connection, const struct subflow *subflow)
{
	/* The kernel may be ahead of our picture, so it is asked about a join that we think is still connecting. */
	return (subflow->state == SUBFLOW_ESTABLISHED || subflow->state == SUBFLOW_CONNECTING) &&
	       connection->kernel->works(&subflow->tuple, plan_ifindex(connection, &subflow->tuple.local));
}

bool plan_another_works(struct connection *connection, const struct subflow *except)
{
	FOR_EACH_SUBFLOW(other, connection)
		if (other != except && plan_works(connection, other))
			return true;
	return false;
}

bool plan_may_join(const struct connection *connection, const struct tuple *pair)
{
	for (const struct remote_address *remote = connection->remotes; remote < connection->remotes + MAX_ADDRESSES;
	     remote++)
		if (remote->usable && remote->port == pair->remote_port && same_address(&remote->address, &pair->remote))
			return connection->failed_joins < MAX_FAILED_JOINS;
	return false;
}

static void open_subflow(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	uint8_t id = address_id(connection, &subflow->tuple.local);
	int error;

	subflow->attempts++;
	subflow->tuple.local_port = 0;
	/* Joins from the first address are routed like the first subflow. The others must leave by their own interface. */
	error = connection->kernel->open(connection->token, &subflow->tuple, id, id ? connection->locals[id].ifindex : 0,
					 subflow->backup);
	if (error) {
		bool hopeless = error == -ENETUNREACH || error == -EHOSTUNREACH || error == -EINVAL;

		plan_join_failed(connection, subflow, !hopeless, now_ms);
		return;
	}
	counters.joins_requested++;
	subflow->state = SUBFLOW_REQUESTED;
}

/* An extra subflow that is alone on its address pair stands for that pair. */
static bool is_surplus(struct connection *connection, const struct subflow *subflow)
{
	if (subflow->role != ROLE_EXTRA)
		return false;
	FOR_EACH_SUBFLOW(other, connection)
		if (other != subflow && in_kernel(other) && same_pair(&other->tuple, &subflow->tuple))
			return true;
	return false;
}

/* Wants a subflow on the unused pair whose addresses have the fewest, so that a tight limit still uses every link. */
static bool want_next_pair(struct connection *connection)
{
	struct remote_address *best_remote = NULL;
	struct tuple best = { 0 };
	int best_local = 0, best_load = INT_MAX, claimed = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		claimed += subflow->state != SUBFLOW_UNUSED && subflow->role != ROLE_EXTRA;
	if (claimed >= connection->limit)
		return false;
	for (struct remote_address *remote = connection->remotes; remote < connection->remotes + MAX_ADDRESSES; remote++) {
		for (int local = 0; remote->usable && local < connection->local_count; local++) {
			struct tuple pair = { connection->locals[local].address, remote->address, 0, remote->port };
			int load = 0;

			if (remote->paired & 1 << local)
				continue;
			FOR_EACH_SUBFLOW(subflow, connection)
				if (subflow->state != SUBFLOW_UNUSED && subflow->role != ROLE_EXTRA)
					load += same_address(&subflow->tuple.local, &pair.local) +
						same_address(&subflow->tuple.remote, &pair.remote);
			if (load < best_load) {
				best = pair;
				best_load = load;
				best_local = local;
				best_remote = remote;
			}
		}
	}
	if (!best_remote || !plan_add(connection, &best, ROLE_PAIR, SUBFLOW_WANTED))
		return false;
	best_remote->paired |= 1 << best_local;
	return true;
}

/* Closes the extra subflow that has achieved least. */
static bool evict_extra(struct connection *connection)
{
	struct subflow *victim = NULL;

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (!is_surplus(connection, subflow))
			continue;
		if (subflow->state == SUBFLOW_CONNECTING) {
			victim = subflow;
			break;
		}
		if (subflow->state == SUBFLOW_ESTABLISHED && (!victim || subflow->established_ms >= victim->established_ms))
			victim = subflow;
	}
	if (!victim || !plan_another_works(connection, victim) || !plan_close(connection, victim))
		return false;
	counters.subflows_evicted++;
	return true;
}

/* Path id 1 stays with the first subflow even after it has closed, so joins have one id fewer than there are. */
static int room(struct connection *connection)
{
	int joins = 0, free_ids, free_places = connection->limit - plan_count_in_kernel(connection);

	FOR_EACH_SUBFLOW(subflow, connection)
		joins += in_kernel(subflow) && subflow->role != ROLE_GIVEN;
	free_ids = MAX_PATH_ID - 1 - joins;
	return free_ids < free_places ? free_ids : free_places;
}

/* True if an event is on its way that frees a place, or that names a subflow which we could then close. */
static bool room_may_come(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_CLOSING)
			return true;
	if (evict_extra(connection))
		return true;
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_REQUESTED && subflow->role == ROLE_EXTRA)
			return true;
	return false;
}

static bool is_due(const struct subflow *subflow, enum subflow_role role, uint64_t now_ms)
{
	return subflow->state == SUBFLOW_WANTED && subflow->role == role && subflow->due_ms <= now_ms;
}

static void open_pairs(struct connection *connection, uint64_t now_ms)
{
	do {
		FOR_EACH_SUBFLOW(subflow, connection) {
			if (!is_due(subflow, ROLE_PAIR, now_ms))
				continue;
			if (!plan_may_join(connection, &subflow->tuple)) {
				plan_forget(connection, subflow);
			} else if (room(connection) > 0) {
				open_subflow(connection, subflow, now_ms);
			} else if (!room_may_come(connection)) {
				subflow->attempts++;
				plan_join_failed(connection, subflow, true, now_ms);
			}
		}
	} while (want_next_pair(connection));
}

static void open_extras(struct connection *connection, uint64_t now_ms)
{
	int reserved = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		reserved += subflow->state == SUBFLOW_WANTED && subflow->role == ROLE_PAIR;
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_WANTED && subflow->role == ROLE_EXTRA &&
		    subflow->due_ms < connection->extras_due_ms)
			subflow->due_ms = connection->extras_due_ms;
		if (!is_due(subflow, ROLE_EXTRA, now_ms))
			continue;
		if (room(connection) > reserved && plan_may_join(connection, &subflow->tuple)) {
			open_subflow(connection, subflow, now_ms);
		} else {
			counters.subflows_without_room++;
			plan_forget(connection, subflow);
		}
	}
}

static void abandon_silent_joins(struct connection *connection, uint64_t now_ms)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state != SUBFLOW_CONNECTING || subflow->due_ms > now_ms)
			continue;
		subflow->due_ms = NEVER;
		if (!plan_works(connection, subflow) && plan_close(connection, subflow)) {
			counters.joins_failed++;
			counters.joins_abandoned++;
		}
	}
}

static uint64_t announce_next(struct connection *connection, uint64_t now_ms)
{
	uint8_t id = connection->next_announcement;

	if (connection->limit == 1 || id >= connection->local_count)
		return NEVER;
	if (now_ms >= connection->announce_due_ms) {
		if (!connection->kernel->announce(connection->token, &connection->locals[id].address, id))
			counters.addresses_announced++;
		connection->next_announcement++;
		connection->announce_due_ms = now_ms + ANNOUNCE_INTERVAL_MS;
	}
	return connection->next_announcement < connection->local_count ? connection->announce_due_ms : NEVER;
}

uint64_t policy_advance(struct connection *connection, uint64_t now_ms)
{
	uint64_t next_ms = NEVER;

	/* Until then the kernel answers a request for a join with ENOTCONN. */
	if (!connection->established)
		return NEVER;
	if (connection->server)
		return earlier(announce_next(connection, now_ms), relay_advance(connection, now_ms));
	abandon_silent_joins(connection, now_ms);
	open_pairs(connection, now_ms);
	open_extras(connection, now_ms);
	/* What is due and still wanted waits for an event, not for the clock. */
	FOR_EACH_SUBFLOW(subflow, connection)
		if ((subflow->state == SUBFLOW_WANTED || subflow->state == SUBFLOW_CONNECTING) &&
		    subflow->due_ms > now_ms && subflow->due_ms < next_ms)
			next_ms = subflow->due_ms;
	return next_ms;
}
