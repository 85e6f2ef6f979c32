/* SPDX-License-Identifier: Apache-2.0 */
/* Measures a terminal's links, has their roles decided, and makes the kernel follow: joins and priorities. */
#pragma once

#include "links.h"
#include "roles.h"
#include "session.h"

#define LONGEST_IDLE_PAUSE_US (30 * US_PER_S) /* between tests of a link that answers but gets no subflow */

struct steering {
	struct links links;
	struct roles roles;
	bool agent; /* it opens the present connection's subflows */
};

/* Call it as soon as a link has made the connection, before any data. */
void steering_begin(struct steering *steering, struct link *first, uint64_t now_us);
void steering_end(struct steering *steering);
/* `session` is NULL while there is none that the hub has accepted. */
void steering_advance(struct steering *steering, struct session *session, uint64_t now_us);
