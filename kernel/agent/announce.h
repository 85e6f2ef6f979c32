/* SPDX-License-Identifier: Apache-2.0 */
/* Tells the peer of our addresses, and closes the subflows of lost ones. */
#pragma once

#include "connection.h"

/* The peer has opened this subflow. */
void announce_peer_joined(struct connection *connection, const struct subflow *subflow, uint64_t now_ms);
/* Returns when to be called again, or NEVER. */
uint64_t announce_advance(struct connection *connection, uint64_t now_ms);
