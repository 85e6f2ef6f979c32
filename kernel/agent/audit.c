// SPDX-License-Identifier: Apache-2.0
#include "audit.h"

#include <stdlib.h>

#include "counters.h"
#include "diag.h"
#include "signed.h"
#include "table.h"

/*
 * A connection's token and subflows outlast the event that says it is closed. If we missed that event, only a later look
 * can tell, so after an audit the tokens are checked again after each of these pauses.
 */
static const uint64_t pauses_ms[] = { 1000, 8000, 64000, 512000 };

struct census {
	struct subflow_facts *subflows;
	size_t count, capacity;
	bool incomplete;
};

static const struct audit_handlers *handle;
static uint64_t due_ms = NEVER, started_ms;
static bool requested, at_start = true;
static size_t pauses_taken;

static void record(const struct subflow_facts *facts, void *context)
{
	struct census *census = context;

	if (facts->closing)
		return;
	if (census->count == census->capacity) {
		size_t capacity = 2 * census->capacity + 64;
		void *grown = capacity <= (size_t)MAX_CONNECTIONS * 4 * MAX_PATH_ID ?
				      reallocarray(census->subflows, capacity, sizeof(*facts)) : NULL;

		if (!grown) {
			census->incomplete = true;
			return;
		}
		census->subflows = grown;
		census->capacity = capacity;
	}
	census->subflows[census->count++] = *facts;
}

/* By token, and a connection's first subflow before its joins. */
static int compare(const void *left, const void *right)
{
	const struct subflow_facts *a = left, *b = right;

	return a->token != b->token ? (a->token < b->token ? -1 : 1) : b->first - a->first;
}

/*
 * Takes up a connection that began while nobody was listening. Not a client's that has joins: they were an earlier
 * agent's, and without its record we would give their path ids and address ids out again.
 */
static struct connection *adopt(const struct subflow_facts *facts, bool has_joins)
{
	struct pm_event event = { .token = facts->token, .tuple = facts->tuple, .server = !facts->outgoing };
	struct connection *connection;

	if (!facts->first || facts->connecting || (facts->outgoing && has_joins) || !pm_exists(facts->token))
		return NULL;
	connection = handle->manage(&event);
	counters.connections_adopted += connection != NULL;
	return connection;
}

static void confirm(struct connection *connection, const struct subflow_facts *facts)
{
	if (facts->fully_established) {
		signed_learn_keys(connection);
		policy_established(connection, started_ms);
	}
	policy_audit_subflow(connection, &facts->tuple, facts->connecting, started_ms);
	if (!facts->connecting)
		handle->subflow_ready(connection, &facts->tuple);
}

static bool end_audit(struct connection *connection)
{
	/* A connection may have lost all its subflows while no agent ran, and be waiting for their repair. */
	if (!policy_audit_end(connection, started_ms) && !(at_start && pm_exists(connection->token)))
		return false;
	table_advance(connection, started_ms);
	return true;
}

/* The policy may ask diag_find, so the list is made first. */
static void audit(void)
{
	struct census census = { 0 };

	if (!diag_list(record, &census) || census.incomplete) {
		counters.requests_failed++;
		free(census.subflows);
		return;
	}
	if (census.count)
		qsort(census.subflows, census.count, sizeof(*census.subflows), compare);
	for (size_t i = 0; i < census.count; i++) {
		const struct subflow_facts *facts = &census.subflows[i];
		struct connection *connection =
			table_find(facts->token) ?: adopt(facts, i + 1 < census.count && facts[1].token == facts->token);

		if (connection)
			confirm(connection, facts);
	}
	table_filter(end_audit);
	free(census.subflows);
}

static bool exists(struct connection *connection)
{
	return pm_exists(connection->token);
}

void audit_request(const struct audit_handlers *handlers)
{
	handle = handlers;
	requested = true;
}

uint64_t audit_advance(uint64_t now_ms)
{
	if (requested) {
		started_ms = now_ms;
		audit();
		requested = at_start = false;
		pauses_taken = 0;
	} else if (now_ms >= due_ms) {
		table_filter(exists);
	} else {
		return due_ms;
	}
	due_ms = NEVER;
	if (counters.connections && pauses_taken < sizeof(pauses_ms) / sizeof(*pauses_ms))
		due_ms = now_ms + pauses_ms[pauses_taken++];
	return due_ms;
}
