/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The subflows that a terminal opens, by requests that concern its own connection alone: endpoints would hold for every
 * connection of the host. It joins whatever the flag C of MP_CAPABLE says, since a hub has no other address.
 */
#pragma once

#include "pm_request.h"
#include "sockets.h"

struct join {
	uint8_t id; /* of its address, or 0 while there is none */
	uint32_t token;
	struct tuple tuple;
};

/* Returns 0 or a negative errno. Linux before 6.12 ignores `ifindex`. */
int join_open(struct join *join, uint32_t token, const struct address *from, int ifindex, const struct place *hub, bool backup);
/* Ends what is left of it, if anything. */
void join_close(struct join *join);
/* Sends MP_PRIO on any subflow, even if that changes nothing here. */
void join_set_backup(uint32_t token, const struct tuple *tuple, bool backup);
