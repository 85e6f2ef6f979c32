/* SPDX-License-Identifier: Apache-2.0 */
/* The receiver's relay: passes the commands that came in the SYNs of joins on to their sender. */
#pragma once

#include <stdint.h>

#include "wire.h"

#define RELAY_QUEUE 14 /* one for each join that a connection can have */
#define RELAY_COPIES 3 /* nothing acknowledges a command */
#define RELAY_INTERVAL_MS 100

struct connection;

struct relay {
	uint8_t count;
	uint8_t copies; /* of the oldest command, so far */
	uint8_t commands[RELAY_QUEUE];
	struct signed_command option; /* the oldest, once it has been signed */
	uint64_t due_ms;
};

void relay_add(struct relay *relay, uint8_t command);
/* Sends what is due, and returns when to be called again, or NEVER. */
uint64_t relay_advance(struct connection *connection, uint64_t now_ms);
