// SPDX-License-Identifier: Apache-2.0
/* Keeps a connection's picture up to date with the kernel's events. */
#include "policy.h"

#include "announce.h"
#include "counters.h"
#include "plan.h"
#include "repair.h"
#include "rounds.h"
#include "spread.h"
#include "subflows.h"
#include "watch.h"

void policy_begin(struct connection *connection, const struct kernel *kernel, uint32_t token, const struct tuple *first,
		  bool server, int limit)
{
	*connection = (struct connection){ .kernel = kernel, .token = token, .limit = limit, .server = server };
	connection->locals[0] = (struct own_address){ .address = first->local, .present = true, .told = true };
	connection->local_count = 1;
	connection->remotes[0] =
		(struct remote_address){ .address = first->remote, .port = first->remote_port, .usable = true, .answered = true };
	connection->first = *first;
	subflow_add(connection, first, ROLE_GIVEN, SUBFLOW_ESTABLISHED)->first = true;
}

void policy_end(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		subflow_forget(connection, subflow);
	explicit_bzero(&connection->seal, sizeof(connection->seal));
}

void policy_established(struct connection *connection, uint64_t now_ms)
{
	if (connection->established)
		return;
	connection->established = true;
	connection->extras_due_ms = now_ms + ADDRESS_WAIT_MS;
}

/* The first news of a join, whatever it is, tells us the port that the kernel chose. */
static struct subflow *find_or_name(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *known = subflow_find(connection, tuple);

	if (known)
		return known;
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_REQUESTED && same_pair(&subflow->tuple, tuple)) {
			subflow->tuple = *tuple;
			subflow->state = SUBFLOW_CONNECTING;
			subflow->due_ms = now_ms + (subflow->attempts > 1 ? REJOIN_TIMEOUT_MS : JOIN_TIMEOUT_MS);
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

/* A client that has changed its address cannot tell us until a join from the new one is let in. */
static struct subflow *spare_for_new_address(struct connection *connection, const struct subflow *newcomer)
{
	struct subflow *spare = NULL;

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow == newcomer || subflow->state != SUBFLOW_ESTABLISHED)
			continue;
		if (same_address(&subflow->tuple.remote, &newcomer->tuple.remote))
			return NULL;
		FOR_EACH_SUBFLOW(twin, connection)
			if (twin < subflow && twin->state == SUBFLOW_ESTABLISHED &&
			    same_address(&twin->tuple.local, &subflow->tuple.local) &&
			    same_address(&twin->tuple.remote, &subflow->tuple.remote))
				spare = subflow;
	}
	return spare && another_works(connection, spare) ? spare : NULL;
}

/* An idle subflow that the peer has lost looks sound to us. The peer answers an ACK on it with a reset. */
static void probe(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_ESTABLISHED)
			subflow_send(connection, subflow, NULL);
}

static bool close_silent(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_ESTABLISHED && subflow->silent && subflow_close(connection, subflow))
			return true;
	return false;
}

/*
 * Under the userspace path manager the kernel accepts every join of the peer, and our trials are beyond the limit too. So
 * it is kept by closing a subflow afterwards: the newcomer, unless another is worth less. Returns whether that stays.
 */
static bool keep_limit(struct connection *connection, struct subflow *newcomer)
{
	struct subflow *spare;
	int live = 0;

	FOR_EACH_SUBFLOW(subflow, connection)
		live += in_kernel(subflow) && subflow->state != SUBFLOW_CLOSING && !subflow->trial &&
			(connection->server || !subflow->silent);
	if (live <= connection->limit)
		return true;
	if (repair_close_stranded(connection))
		return newcomer->state != SUBFLOW_CLOSING && keep_limit(connection, newcomer);
	if (newcomer->role == ROLE_PAIR && spread_evict(connection, newcomer)) {
		/* The server may reject it once more, if it hears of the eviction after the join. */
		newcomer->attempts = 0;
		return true;
	}
	counters.joins_over_limit++;
	if (connection->server && close_silent(connection))
		return true;
	if (connection->server && (spare = spare_for_new_address(connection, newcomer)) && subflow_close(connection, spare))
		return true;
	if (another_works(connection, newcomer)) {
		bool closed = subflow_close(connection, newcomer);

		if (newcomer->role == ROLE_PAIR)
			rounds_rest(connection, &newcomer->tuple, true, newcomer->established_ms);
		probe(connection);
		return !closed;
	}
	FOR_EACH_SUBFLOW(dead, connection)
		if (dead != newcomer && is_live(dead) && !dead->trial && !dead->silent && subflow_close(connection, dead))
			break;
	return true;
}

static void admit(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *subflow = subflow_add(connection, tuple, ROLE_GIVEN, SUBFLOW_ESTABLISHED);

	/* In a burst of joins every spare place is held by a closed subflow or a wish. Neither is worth more. */
	FOR_EACH_SUBFLOW(spare, connection) {
		if (!subflow && (spare->state == SUBFLOW_CLOSING || spare->state == SUBFLOW_WANTED)) {
			subflow_forget(connection, spare);
			subflow = subflow_add(connection, tuple, ROLE_GIVEN, SUBFLOW_ESTABLISHED);
		}
	}
	if (!subflow) {
		connection->kernel->close(connection->token, tuple);
		return;
	}
	subflow->established_ms = now_ms;
	/* It may replace one that is dead. */
	watch_suspect(connection);
	if (keep_limit(connection, subflow)) {
		counters.joins_accepted++;
		announce_peer_joined(connection, subflow, now_ms);
	}
}

void policy_subflow_established(struct connection *connection, const struct tuple *tuple, uint64_t now_ms)
{
	struct subflow *subflow = find_or_name(connection, tuple, now_ms);

	if (!subflow) {
		admit(connection, tuple, now_ms);
	} else if (subflow->state == SUBFLOW_CONNECTING) {
		counters.joins_established++;
		counters.subflows_reopened += subflow->lost;
		subflow->state = SUBFLOW_ESTABLISHED;
		subflow->established_ms = now_ms;
		subflow->look_ms = 0;
		subflow->trial = false;
		rounds_succeeded(connection, tuple);
		keep_limit(connection, subflow);
	}
}

/* A join that was disconnected before its answer, by Linux or by us, has forgotten its destination port. */
static struct tuple with_remote_port(struct connection *connection, struct tuple tuple)
{
	__be16 guess = 0;

	FOR_EACH_SUBFLOW(join, connection) {
		if (tuple.remote_port || !in_kernel(join) || !same_address(&join->tuple.local, &tuple.local) ||
		    !same_address(&join->tuple.remote, &tuple.remote))
			continue;
		if (join->tuple.local_port == tuple.local_port)
			tuple.remote_port = join->tuple.remote_port;
		else if (join->state == SUBFLOW_REQUESTED)
			guess = join->tuple.remote_port;
	}
	tuple.remote_port = tuple.remote_port ?: guess;
	return tuple;
}

void policy_subflow_closed(struct connection *connection, const struct tuple *tuple, enum ending ending, uint64_t now_ms)
{
	struct tuple whole = with_remote_port(connection, *tuple);
	struct subflow *subflow = find_or_name(connection, &whole, now_ms);

	if (subflow && ending == ENDING_REFUSED) {
		subflow_refused(connection, subflow);
		subflow_forget(connection, subflow);
	} else if (subflow) {
		repair_subflow_gone(connection, subflow, ending == ENDING_RESET, now_ms);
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
	bool alive = false, had_subflows = false;

	FOR_EACH_SUBFLOW(subflow, connection) {
		alive |= subflow->confirmed;
		had_subflows |= subflow->state == SUBFLOW_ESTABLISHED;
		if (in_kernel(subflow) && !subflow->confirmed)
			repair_subflow_gone(connection, subflow, false, now_ms);
		subflow->confirmed = false;
	}
	/* A token outlives the event that its connection is closed, so alone it is no proof of life. */
	return alive || (!had_subflows && connection->kernel->exists(connection->token));
}

uint64_t policy_advance(struct connection *connection, uint64_t now_ms)
{
	uint64_t next_ms;

	/* Until then the kernel answers a request for a join with ENOTCONN. */
	if (!connection->established)
		return NEVER;
	next_ms = obey_advance(connection, now_ms);
	next_ms = earlier(next_ms, watch_advance(connection, now_ms));
	if (!connection->server)
		repair_end_silence(connection, now_ms);
	next_ms = earlier(next_ms, announce_advance(connection, now_ms));
	return earlier(next_ms, connection->server ? relay_advance(connection, now_ms) : plan_advance(connection, now_ms));
}
