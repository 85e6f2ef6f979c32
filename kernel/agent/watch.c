// SPDX-License-Identifier: Apache-2.0
#include "watch.h"

#include "counters.h"
#include "subflows.h"

#define SUSPECTED 1 /* as a subflow's look_ms, which is 0 until its first look is set */
#define TICK_MS 250 /* looks are rounded to this, so that many connections share one wake-up */
#define CLOCK_SLACK_MS 100 /* TCP's times are in jiffies */

void watch_suspect(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (!subflow->probes)
			subflow->look_ms = SUSPECTED;
}

/* The join that was to replace it is called off. If that has been answered already, it is the one that stays. */
static void revive(struct connection *connection, struct subflow *subflow)
{
	FOR_EACH_SUBFLOW(heir, connection) {
		if (subflow->role == ROLE_EXTRA || heir->state == SUBFLOW_UNUSED || heir->role != ROLE_PAIR || is_given_up(heir) ||
		    !same_pair(&heir->tuple, &subflow->tuple))
			continue;
		if (heir->state == SUBFLOW_WANTED)
			subflow_forget(connection, heir);
		else if (heir->state == SUBFLOW_CONNECTING && !subflow_works(connection, heir))
			subflow_close(connection, heir);
		else if (heir->state != SUBFLOW_CLOSING)
			return;
	}
	subflow->silent = false;
}

/* Returns the time until the next look. */
static uint64_t look(struct connection *connection, struct subflow *subflow, uint64_t now_ms)
{
	int ifindex = connection_ifindex(connection, &subflow->tuple.local);
	struct signs_of_life signs;
	uint64_t quiet_ms;

	if (!connection->kernel->listen(&subflow->tuple, ifindex, &signs))
		return NEVER;
	if (subflow->probes && signs.silent_ms <= now_ms - subflow->probed_ms + CLOCK_SLACK_MS) {
		if (subflow->silent)
			revive(connection, subflow);
		if (subflow->silent)
			return PROBE_INTERVAL_MS;
		subflow->probes = 0;
	}
	quiet_ms = earlier(signs.idle_ms / 2, MAX_QUIET_MS);
	if (quiet_ms < MIN_QUIET_MS || subflow->look_ms == SUSPECTED)
		quiet_ms = MIN_QUIET_MS;
	if (!subflow->probes && signs.silent_ms < quiet_ms)
		return connection->server ? NEVER : quiet_ms - signs.silent_ms;
	if (!subflow->silent && subflow->probes >= PROBES &&
	    now_ms - subflow->probed_ms >= (PROBES - 1) * PROBE_INTERVAL_MS + 4 * (uint64_t)signs.rtt_ms) {
		counters.subflows_silent++;
		subflow->silent = true;
		connection->failed_joins = 0;
		watch_suspect(connection);
	}
	if (!connection->kernel->probe(connection->token, &subflow->tuple, ifindex))
		return MAX_QUIET_MS;
	if (!subflow->probes)
		subflow->probed_ms = now_ms;
	subflow->probes += subflow->probes < UINT8_MAX;
	return subflow->probes <= 2 * PROBES ? PROBE_INTERVAL_MS : connection->server ? MAX_QUIET_MS : MAX_REPAIR_DELAY_MS / 2;
}

static bool is_watched(const struct subflow *subflow)
{
	return subflow->state == SUBFLOW_ESTABLISHED && !subflow->stranded;
}

uint64_t watch_advance(struct connection *connection, uint64_t now_ms)
{
	uint64_t next_ms = NEVER;

	FOR_EACH_SUBFLOW(subflow, connection) {
		uint64_t wait_ms;

		if (!is_watched(subflow) || subflow->look_ms > now_ms)
			continue;
		wait_ms = subflow->look_ms ? look(connection, subflow, now_ms) : connection->server ? NEVER : MIN_QUIET_MS;
		subflow->look_ms = wait_ms == NEVER ? NEVER : (now_ms + wait_ms + TICK_MS / 2) / TICK_MS * TICK_MS;
		if (subflow->look_ms <= now_ms)
			subflow->look_ms += TICK_MS;
	}
	FOR_EACH_SUBFLOW(subflow, connection)
		if (is_watched(subflow))
			next_ms = earlier(next_ms, subflow->look_ms > now_ms ? subflow->look_ms : now_ms + 1);
	return next_ms;
}
