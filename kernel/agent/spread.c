// SPDX-License-Identifier: Apache-2.0
#include "spread.h"

#include "counters.h"
#include "subflows.h"

/* Each outweighs all that follow it, and any sum of subflows. */
#define WEIGHT_DESERTED 512
#define WEIGHT_USED_LINK 256
#define WEIGHT_BACKUP 128

/* The subflows that share something with a pair. */
struct load {
	int link, local, remote;
};

/* To choose a pair, the other pairs count, wanted ones too. To judge a swap, only the subflows that exist. */
static struct load load_of(struct connection *connection, const struct tuple *pair, bool swap, const struct subflow *except,
			   const struct subflow *also_except)
{
	int ifindex = connection_ifindex(connection, &pair->local);
	struct load load = { 0 };

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow == except || subflow == also_except || !holds_place(subflow) || subflow->state == SUBFLOW_CLOSING ||
		    (swap ? !in_kernel(subflow) : subflow->role == ROLE_EXTRA))
			continue;
		load.link += connection_ifindex(connection, &subflow->tuple.local) == ifindex;
		load.local += same_address(&subflow->tuple.local, &pair->local);
		load.remote += same_address(&subflow->tuple.remote, &pair->remote);
	}
	return load;
}

static bool to_deserted(struct connection *connection, const struct tuple *pair)
{
	const struct remote_address *remote = connection_remote(connection, pair);

	return remote && connection_deserted(connection, remote);
}

int spread_crowding(struct connection *connection, const struct tuple *pair)
{
	struct load load = load_of(connection, pair, false, NULL, NULL);

	return to_deserted(connection, pair) * WEIGHT_DESERTED + (load.link > 0) * WEIGHT_USED_LINK +
	       connection_on_backup(connection, &pair->local) * WEIGHT_BACKUP + load.link + load.local + 2 * load.remote;
}

bool spread_link_is_unused(struct connection *connection, const struct address *local, const struct subflow *except)
{
	return !load_of(connection, &(struct tuple){ .local = *local }, true, except, NULL).link;
}

bool spread_is_surplus(struct connection *connection, const struct subflow *subflow)
{
	FOR_EACH_SUBFLOW(other, connection)
		if (subflow->role == ROLE_EXTRA && other != subflow && (other->role != ROLE_EXTRA || other < subflow) &&
		    in_kernel(other) && other->state != SUBFLOW_CLOSING && holds_place(other) &&
		    same_pair(&other->tuple, &subflow->tuple))
			return true;
	return false;
}

/* What a pair brings that no other does: an ordinary link, a backup link, an address of the peer. */
static int worth(const struct connection *connection, const struct tuple *pair, struct load others)
{
	return (others.link ? 0 : connection_on_backup(connection, &pair->local) ? 2 : 4) + !others.remote;
}

/* Both are judged beside the same others. So each swap raises the connection's worth, and none is undone by another. */
static bool is_worth_less(struct connection *connection, const struct subflow *subflow, const struct tuple *pair,
			  const struct subflow *newcomer)
{
	return !to_deserted(connection, pair) &&
	       worth(connection, &subflow->tuple, load_of(connection, &subflow->tuple, true, subflow, newcomer)) <
		       worth(connection, pair, load_of(connection, pair, true, subflow, newcomer));
}

/* Extras go before pairs, a join that is under way before one that works, and a newer before an older. */
static bool goes_before(const struct subflow *a, const struct subflow *b)
{
	if (a->role != b->role)
		return a->role == ROLE_EXTRA;
	return a->state != b->state ? a->state == SUBFLOW_CONNECTING : a->established_ms >= b->established_ms;
}

struct subflow *spread_victim(struct connection *connection, const struct tuple *pair, const struct subflow *newcomer)
{
	struct subflow *victim = NULL;

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow == newcomer || !is_live(subflow) || !holds_place(subflow) || subflow->draining ||
		    subflow->role == ROLE_GIVEN || (victim && !goes_before(subflow, victim)))
			continue;
		if (spread_is_surplus(connection, subflow) || is_worth_less(connection, subflow, pair, newcomer))
			victim = subflow;
	}
	return victim;
}

struct subflow *spread_evict(struct connection *connection, const struct subflow *newcomer)
{
	struct subflow *victim = spread_victim(connection, &newcomer->tuple, newcomer);

	if (!victim || !another_works(connection, victim) || !subflow_close(connection, victim))
		return NULL;
	counters.subflows_evicted++;
	return victim;
}
