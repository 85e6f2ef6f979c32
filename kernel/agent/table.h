/* SPDX-License-Identifier: Apache-2.0 */
/* The managed connections by token, and when each next needs attention. */
#pragma once

#include "policy.h"
#include "state.h"

struct connection *table_find(uint32_t token);
/* False without memory. Otherwise the table owns the connection, which must come from the state. */
bool table_add(struct connection *connection);
void table_remove(uint32_t token);
/* Removes the connections for which `keep` is false. It may call table_advance. */
void table_filter(bool (*keep)(struct connection *connection));
void table_each(void (*visit)(struct connection *connection, void *context), void *context);

/* Runs policy_advance and remembers its answer. */
void table_advance(struct connection *connection, uint64_t now_ms);
/* Advances the connections that are due, and returns when the next one is, or NEVER. */
uint64_t table_advance_due(uint64_t now_ms);
