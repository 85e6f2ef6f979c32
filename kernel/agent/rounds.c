// SPDX-License-Identifier: Apache-2.0
#include "rounds.h"

#include "subflows.h"

uint64_t rounds_pause_ms(uint32_t failures)
{
	return earlier((uint64_t)RETRY_DELAY_MS << earlier(failures, 16), MAX_REPAIR_DELAY_MS);
}

static void schedule(struct connection *connection, uint64_t now_ms)
{
	if (!connection->round_due_ms)
		connection->round_due_ms = now_ms + rounds_pause_ms(connection->rounds);
}

void rounds_rest(struct connection *connection, const struct tuple *pair, bool rejected, uint64_t now_ms)
{
	struct remote_address *remote = connection_remote(connection, pair);
	uint8_t bit;

	if (!remote)
		return;
	bit = 1 << connection_address_id(connection, &pair->local);
	remote->resting |= bit;
	remote->failed |= bit;
	remote->rejected = rejected ? remote->rejected | bit : remote->rejected & ~bit;
	schedule(connection, now_ms);
}

void rounds_succeeded(struct connection *connection, const struct tuple *pair)
{
	struct remote_address *remote = connection_remote(connection, pair);

	if (remote) {
		remote->answered = true;
		remote->failed &= ~(1 << connection_address_id(connection, &pair->local));
	}
}

void rounds_restart(struct connection *connection)
{
	FOR_EACH_REMOTE(remote, connection)
		remote->resting = 0;
	connection->rounds = connection->round_due_ms = 0;
}

/* Some subflow works, or is on its way and has not failed yet. */
static bool has_hope(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state != SUBFLOW_UNUSED && !is_given_up(subflow) && !subflow->trial && !is_overdue(subflow))
			return true;
	return false;
}

/* The controller may not close the last working subflow, so neither may its earlier commands leave us with none. */
static void lift_bars(struct connection *connection, uint64_t now_ms)
{
	FOR_EACH_REMOTE(remote, connection) {
		if (remote->barred)
			schedule(connection, now_ms);
		remote->resting |= remote->barred;
		remote->barred = 0;
	}
}

void rounds_advance(struct connection *connection, uint64_t now_ms)
{
	bool eager = connection->rounds < EAGER_ROUNDS || connection->rounds % SLOW_ROUND == 0;

	if (!has_hope(connection))
		lift_bars(connection, now_ms);
	if (!connection->round_due_ms || connection->round_due_ms > now_ms)
		return;
	connection->rounds++;
	connection->round_due_ms = 0;
	FOR_EACH_REMOTE(remote, connection) {
		remote->resting &= eager ? 0 : remote->answered ? remote->rejected : UINT8_MAX;
		if (remote->resting)
			schedule(connection, now_ms);
	}
}
