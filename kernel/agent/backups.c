// SPDX-License-Identifier: Apache-2.0
#include "backups.h"

#include "counters.h"
#include "diag.h"
#include "pm.h"
#include "subflows.h"

/* Beyond this, a join stays an ordinary subflow. */
#define MAX_WAITING 256
/* The flag can be set only once the join's fourth ACK has come, and no event tells of that. */
#define LOOK_INTERVAL_MS 20

static struct join {
	struct tuple tuple;
	int ifindex;
	bool on_backup;
} waiting[MAX_WAITING];
static int waiting_count;

/* False if it is too early. */
static bool settle(const struct join *join)
{
	struct subflow_facts facts;

	if (!diag_find(&join->tuple, join->ifindex, &facts) || facts.backup || facts.closing)
		return true;
	if (!facts.fully_established)
		return false;
	pm_set_backup(facts.token, &join->tuple, true);
	if (!join->on_backup)
		pm_clear_address_backup(facts.token, &join->tuple.local);
	return true;
}

void backups_note(struct connection *connection, const struct tuple *tuple)
{
	const struct subflow *subflow = subflow_find(connection, tuple);
	struct join join = { *tuple, connection_ifindex(connection, &tuple->local),
			     connection_on_backup(connection, &tuple->local) };

	if (!subflow || connection->server || !(subflow->backup || join.on_backup) || settle(&join))
		return;
	if (waiting_count < MAX_WAITING)
		waiting[waiting_count++] = join;
	else
		counters.requests_failed++;
}

uint64_t backups_advance(uint64_t now_ms)
{
	static uint64_t due_ms;

	if (now_ms >= due_ms) {
		for (int i = waiting_count - 1; i >= 0; i--)
			if (settle(&waiting[i]))
				waiting[i] = waiting[--waiting_count];
		due_ms = now_ms + LOOK_INTERVAL_MS;
	}
	return waiting_count ? due_ms : NEVER;
}
