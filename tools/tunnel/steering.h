/* SPDX-License-Identifier: Apache-2.0 */
/* Measures a terminal's links, has their roles decided, and makes the kernel follow: joins and priorities. */
#pragma once

#include "links.h"
#include "roles.h"
#include "session.h"

struct steering {
	const struct settings *settings;
	struct links links;
	struct roles roles;
	bool agent; /* it opens the present connection's subflows */
};

/* At the start of each connection, and at its end. */
void steering_begin(struct steering *steering);
void steering_end(struct steering *steering);
/* `session` is NULL while there is none that the hub has accepted. */
void steering_advance(struct steering *steering, struct session *session, uint64_t now_us);
