/* SPDX-License-Identifier: Apache-2.0 */
/* The receiver's relay: passes the commands that came in the SYNs of joins on to their sender. */
#pragma once

#include "connection.h"

#define RELAY_COPIES 3 /* nothing acknowledges a command */
#define RELAY_INTERVAL_MS 100

void relay_add(struct relay *relay, uint8_t command);
/* Sends what is due, and returns when to be called again, or NEVER. */
uint64_t relay_advance(struct connection *connection, uint64_t now_ms);
