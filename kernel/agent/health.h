/* SPDX-License-Identifier: Apache-2.0 */
/* What the connections have found out about each link. */
#pragma once

#include "connection.h"

/* All but `subflows` count address pairs that have none, by the cause. */
struct link_health {
	int ifindex;
	unsigned int subflows, unanswered, rejected, unrouted, denied;
};

/* Adds one connection's part. */
void health_add(struct link_health *health, struct connection *connection);
