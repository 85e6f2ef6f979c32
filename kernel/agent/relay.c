// SPDX-License-Identifier: Apache-2.0
#include "relay.h"

#include "counters.h"
#include "subflows.h"

void relay_add(struct relay *relay, uint8_t command)
{
	if (relay->count == RELAY_QUEUE) {
		counters.relays_dropped++;
		return;
	}
	counters.relays_accepted++;
	relay->commands[relay->count++] = command;
}

static void drop_oldest(struct relay *relay)
{
	memmove(relay->commands, relay->commands + 1, --relay->count);
	relay->copies = 0;
}

/* The oldest subflow that works. That is the first while it lasts, and the new join only if there is no other. */
static struct subflow *carrier(struct connection *connection)
{
	struct subflow *best = NULL;

	FOR_EACH_SUBFLOW(subflow, connection)
		if ((!best || subflow->established_ms < best->established_ms) && subflow_works(connection, subflow))
			best = subflow;
	return best;
}

/* One command at a time: once a later one has arrived, the sender would take a repeat of this one for a replay. */
uint64_t relay_advance(struct connection *connection, uint64_t now_ms)
{
	struct relay *relay = &connection->relay;
	struct subflow *subflow;

	while (relay->count && relay->due_ms <= now_ms) {
		if (!relay->copies && !seal_relayed(&connection->seal, connection->server, relay->commands[0], &relay->option)) {
			counters.relays_dropped++;
			drop_oldest(relay);
			continue;
		}
		if ((subflow = carrier(connection)))
			subflow_send(connection, subflow,
				     &(struct ack_option){ .command = relay->option, .length = sizeof(relay->option) });
		if (++relay->copies == RELAY_COPIES)
			drop_oldest(relay);
		relay->due_ms = now_ms + RELAY_INTERVAL_MS;
	}
	return relay->count ? relay->due_ms : NEVER;
}
