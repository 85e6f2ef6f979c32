/* SPDX-License-Identifier: Apache-2.0 */
/* Measures a terminal's links, has their roles decided, and makes the kernel follow: joins and priorities. */
#pragma once

#include "excess.h"
#include "links.h"
#include "session.h"

struct steering {
	const struct settings *settings;
	struct links links;
	struct roles roles;
	struct excess excess;
	bool overflow_is_open;
	bool agent; /* it opens the present connection's subflows */
};

/* At the start of each connection, and at its end. */
void steering_begin(struct steering *steering);
void steering_end(struct steering *steering);
/* `session` is NULL while there is none that the hub has accepted. */
void steering_advance(struct steering *steering, struct session *session, uint64_t now_us);
/* Opens and closes the overflow links, which is due more often than the rest. Returns when. */
uint64_t steering_ration(struct steering *steering, struct session *session, uint64_t now_us);
