/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Finds the addresses of a hub's name with c-ares, and never waits. The host's own way to a name server may lead into the
 * tunnel, which is down just then. So each link is asked too, by sockets that are bound to it. All answers count: one
 * link's captive portal must not hide what another knows, and a false address fails at the hub's key.
 */
#pragma once

#include "links.h"

#define MAX_HUB_ADDRESSES 8

struct answers {
	size_t count;
	struct address addresses[MAX_HUB_ADDRESSES]; /* as they came */
	const char *error;                           /* why there are none */
};

struct lookup;

/* NULL if memory has run out. */
struct lookup *lookup_begin(const char *name, const struct settings *settings, const struct links *links, uint64_t now_us);
/* Call it often. Returns whether the lookup is over. */
bool lookup_advance(struct lookup *lookup, uint64_t now_us);
const struct answers *lookup_answers(const struct lookup *lookup);
/* It may be NULL, or under way. */
void lookup_end(struct lookup *lookup);
