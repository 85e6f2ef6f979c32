/* SPDX-License-Identifier: Apache-2.0 */
/* Obeys the controller's commands, as far as that is safe. */
#pragma once

#include "connection.h"

/* The controller's command for an established subflow. The caller has matched its path id to the tuple. */
void obey_command(struct connection *connection, const struct tuple *tuple, uint8_t command);
/* A command in mid-connection, from anyone. False unless it is authentic and new. */
bool obey_signed_command(struct connection *connection, const struct signed_command *option);
/* Closes the subflows that have drained. Returns when the next will have, or NEVER. */
uint64_t obey_advance(struct connection *connection, uint64_t now_ms);
