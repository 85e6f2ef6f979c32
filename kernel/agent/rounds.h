/* SPDX-License-Identifier: Apache-2.0 */
/* An address pair whose join has failed rests, and is tried again in the next round, for as long as the connection lives. */
#pragma once

#include "connection.h"

/* After this many rounds, a pair that the peer rejects, or to an address that never answered, is in every 16th only. */
#define EAGER_ROUNDS 64
#define SLOW_ROUND 16

/* The pause after so many failures. */
uint64_t rounds_pause_ms(uint32_t failures);
void rounds_rest(struct connection *connection, const struct tuple *pair, bool rejected, uint64_t now_ms);
/* The pair's join was answered. */
void rounds_succeeded(struct connection *connection, const struct tuple *pair);
/* Wakes every pair, and begins the count anew. */
void rounds_restart(struct connection *connection);
/* Wakes the pairs whose round has come. If nothing else is left, those that the controller closed join the rounds. */
void rounds_advance(struct connection *connection, uint64_t now_ms);
