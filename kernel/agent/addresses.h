/* SPDX-License-Identifier: Apache-2.0 */
/* Follows the addresses at both ends of a connection. The events that it takes are declared in policy.h. */
#pragma once

#include "policy.h"

/* Tells the peer of our addresses and closes the subflows of lost ones. Returns when to be called again, or NEVER. */
uint64_t addresses_advance(struct connection *connection, uint64_t now_ms);
