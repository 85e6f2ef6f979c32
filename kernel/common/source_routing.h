/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Makes packets from an interface's addresses leave by that interface. Each interface gets a table with a copy of the main
 * table's routes by it, and each address a rule that leads there. The operator's own rules come first. Networks that lie
 * elsewhere, such as a LAN or a VPN, are thrown back to the main table.
 *
 * The two daemons have tables of their own, so neither depends on the other. Nothing is remembered: a daemon finds what
 * a killed one has left.
 */
#pragma once

#include "fib.h"

#define SOURCE_ROUTING_TABLES 16 /* for each daemon, and so its most interfaces */
#define AGENT_FIRST_TABLE 74100
#define TERMINAL_FIRST_TABLE (AGENT_FIRST_TABLE + SOURCE_ROUTING_TABLES)

struct source_routing {
	uint32_t first_table;
	/* Is reached by each interface even if it lies in such a network. May be NULL. */
	const struct address *peer;
	size_t count;
	int ifindexes[SOURCE_ROUTING_TABLES]; /* 0 for an interface that does not exist */
};

/*
 * Call it at the start, and whenever fib_changed() says so, before opening subflows. With a count of 0 it removes all.
 * A failure is logged unless it is the same as the last, and returns false.
 */
bool source_routing_keep(const struct source_routing *routing);
/* Whether the interface is up and point-to-point. Its table then has a default route, whatever the main one has. */
bool source_routing_needs_no_router(int ifindex);

/* Of either daemon. */
static inline bool source_routing_has_table(uint32_t table)
{
	return table - AGENT_FIRST_TABLE < 2 * SOURCE_ROUTING_TABLES;
}
