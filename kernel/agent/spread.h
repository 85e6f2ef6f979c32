/* SPDX-License-Identifier: Apache-2.0 */
/* Spreads a client's subflows: over its links first, then over the addresses at both ends. */
#pragma once

#include "connection.h"

/* The lower, the more a subflow on this pair would add. */
int spread_crowding(struct connection *connection, const struct tuple *pair);
/* True if no subflow but `except`, which may be NULL, holds a place on the link of this local address. */
bool spread_link_is_unused(struct connection *connection, const struct address *local, const struct subflow *except);
/* True for an extra subflow beside another on its address pair. One that is alone there stands for the pair. */
bool spread_is_surplus(struct connection *connection, const struct subflow *subflow);
/* The subflow that is worth least, if it is worth less than one on this pair, which `newcomer` is unless it is NULL. */
struct subflow *spread_victim(struct connection *connection, const struct tuple *pair, const struct subflow *newcomer);
/* Closes that one, and returns it, or NULL. */
struct subflow *spread_evict(struct connection *connection, const struct subflow *newcomer);
