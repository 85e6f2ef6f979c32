/* SPDX-License-Identifier: Apache-2.0 */
/* Turns what a client's connection should have into joins. */
#pragma once

#include "connection.h"

/* Returns when to be called again, or NEVER. */
uint64_t plan_advance(struct connection *connection, uint64_t now_ms);
