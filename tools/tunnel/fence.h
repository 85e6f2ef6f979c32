/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The table by which a terminal forwards. A modem can hand out routes that are more specific than the tunnel's, as for its
 * name servers, and these must not draw packets out of it. All other routes are thrown back to the main table.
 */
#pragma once

#include "config.h"
#include "source_routing.h"

#define FENCE_TABLE (TERMINAL_FIRST_TABLE + SOURCE_ROUTING_TABLES + MAX_UPLINKS)

/*
 * Only a gateway that has made the device `replaces` the table, and leads the prefixes there. Without the device they are
 * unreachable. Returns 0 or a negative errno.
 */
int fence_build(const struct settings *settings, const struct claim *claims, size_t count, bool replaces);
