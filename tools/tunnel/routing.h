/* SPDX-License-Identifier: Apache-2.0 */
/* A terminal's routes to the hub: source routing for each link, and a smaller MTU where a link needs one. */
#pragma once

#include "links.h"
#include "source_routing.h"

#define WIREGUARD_PREFIX "wg-"

/* For the links of these settings, the interfaces under WireGuard links, and other modems. With NULL it removes all. */
bool routing_keep_sources(const struct settings *settings);
/* Unless the routes have `changed`, it does nothing while the links' MTUs are as they were. With NULL it removes all. */
bool routing_keep_mtus(const struct links *links, const struct place *hub, bool changed);

/* The index of the interface under that WireGuard link, or 0. */
int routing_interface_under(const char *link);

/* Of the interface under the WireGuard link at this position. */
static inline uint32_t routing_table_under(size_t position)
{
	return TERMINAL_FIRST_TABLE + MAX_UPLINKS + position;
}

/* The end of a long name, such as enx001122334455, is what tells it from its like. */
static inline const char *wireguard_suffix(const char *interface)
{
	size_t most = LINK_NAME_BYTES - sizeof(WIREGUARD_PREFIX);

	return interface + (strlen(interface) > most ? strlen(interface) - most : 0);
}
