/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The tables that a terminal consults before the main one. A modem can hand out routes and networks that are more specific
 * than the tunnel's or the LAN's, and these must draw no packet to it. So the tables know only the operator's routes,
 * and the ways of the prefixes that bypass the tunnel.
 */
#pragma once

#include "config.h"
#include "source_routing.h"

enum fence_table {
	/* For other hosts' packets. The operator's routes are thrown back to the main table. */
	FENCE_FORWARDED = TERMINAL_FIRST_TABLE + SOURCE_ROUTING_TABLES + MAX_UPLINKS,
	/* The same for the terminal's own, except that a default route is open while there is no device. */
	FENCE_OWN,
	/* For what comes out of the tunnel: copies of the operator's routes. */
	FENCE_ARRIVED,
};

static inline bool fence_has_table(uint32_t table)
{
	return table >= FENCE_FORWARDED && table <= FENCE_ARRIVED;
}

/*
 * Only a gateway that has made the device `replaces` the tables, and leads the prefixes there. Without the device they are
 * unreachable. Returns 0 or a negative errno.
 */
int fence_build(const struct settings *settings, const struct claim *claims, size_t count, bool replaces);
