/* SPDX-License-Identifier: Apache-2.0 */
/* Brings keys, signed commands and commands to relay from the filters to their connection. */
#pragma once

#include "policy.h"

/* Takes the keys from the filters, if they have them. */
void signed_learn_keys(struct connection *connection);
void signed_receive(const struct arrival *arrival, uint64_t now_ms);
/* Queues the command, if any, that came in the SYN of this established join. */
void signed_relay_for(struct connection *connection, const struct tuple *tuple);
