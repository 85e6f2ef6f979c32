// SPDX-License-Identifier: Apache-2.0
#include "table.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "counters.h"

/* Tokens are hashes that our own kernel made, so their low bits spread well. */
#define BUCKETS 1024

struct entry {
	struct connection *connection;
	uint64_t due_ms;
	LIST_ENTRY(entry) in_bucket;
	LIST_ENTRY(entry) in_waiting; /* while due_ms is not NEVER */
};

static LIST_HEAD(, entry) buckets[BUCKETS], waiting;
static uint64_t earliest_ms = NEVER; /* no entry is due before it */

static struct entry *find(uint32_t token)
{
	struct entry *entry;

	LIST_FOREACH(entry, &buckets[token % BUCKETS], in_bucket)
		if (entry->connection->token == token)
			break;
	return entry;
}

static void set_due(struct entry *entry, uint64_t due_ms)
{
	if (entry->due_ms != NEVER && due_ms == NEVER)
		LIST_REMOVE(entry, in_waiting);
	if (entry->due_ms == NEVER && due_ms != NEVER)
		LIST_INSERT_HEAD(&waiting, entry, in_waiting);
	entry->due_ms = due_ms;
	if (due_ms < earliest_ms)
		earliest_ms = due_ms;
}

struct connection *table_find(uint32_t token)
{
	struct entry *entry = find(token);

	return entry ? entry->connection : NULL;
}

bool table_add(struct connection *connection)
{
	struct entry *entry = malloc(sizeof(*entry));

	if (!entry)
		return false;
	*entry = (struct entry){ .connection = connection, .due_ms = NEVER };
	LIST_INSERT_HEAD(&buckets[connection->token % BUCKETS], entry, in_bucket);
	counters.connections++;
	return true;
}

void table_remove(uint32_t token)
{
	struct entry *entry = find(token);

	if (!entry)
		return;
	set_due(entry, NEVER);
	LIST_REMOVE(entry, in_bucket);
	policy_end(entry->connection);
	state_release(entry->connection);
	free(entry);
	counters.connections--;
}

void table_filter(bool (*keep)(struct connection *connection))
{
	for (int i = 0; i < BUCKETS; i++) {
		for (struct entry *entry = LIST_FIRST(&buckets[i]), *next; entry; entry = next) {
			next = LIST_NEXT(entry, in_bucket);
			if (!keep(entry->connection))
				table_remove(entry->connection->token);
		}
	}
}

void table_each(void (*visit)(struct connection *connection, void *context), void *context)
{
	struct entry *entry;

	for (int i = 0; i < BUCKETS; i++)
		LIST_FOREACH(entry, &buckets[i], in_bucket)
			visit(entry->connection, context);
}

void table_advance(struct connection *connection, uint64_t now_ms)
{
	set_due(find(connection->token), policy_advance(connection, now_ms));
}

uint64_t table_advance_due(uint64_t now_ms)
{
	if (now_ms < earliest_ms)
		return earliest_ms;
	earliest_ms = NEVER;
	for (struct entry *entry = LIST_FIRST(&waiting), *next; entry; entry = next) {
		next = LIST_NEXT(entry, in_waiting);
		set_due(entry, entry->due_ms <= now_ms ? policy_advance(entry->connection, now_ms) : entry->due_ms);
	}
	return earliest_ms;
}
