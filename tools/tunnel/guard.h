/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Keeps what belongs in the tunnel from leaving any other way. Behind each route to the device stands an unreachable one,
 * which outlives the process. A default route is barred only to other hosts and to the device's addresses, so that the
 * gateway's own host can still be administered. Failures are logged.
 *
 * A terminal's rules all have one priority, after the operator's. In their order, they take packets:
 *   - from the device's addresses to the fence for other hosts, so a modem that hands out such an address gains nothing;
 *   - from a modem's address to that interface's table, by which the subflows leave;
 *   - out of the tunnel to the copies of the operator's routes;
 *   - of other hosts, and then the terminal's own, to their fences.
 */
#pragma once

#include "config.h"

/* Guards the prefixes of this configuration, and no longer any others of its device. */
bool guard_set(const struct config *config);
/* Removes nothing, so the configuration may be a damaged one, or that of a gateway that will not start. */
bool guard_add(const struct config *config);
/* For a terminal whose prefixes are unknown. Unless an earlier guard stands, this bars the default routes. */
bool guard_in_doubt(const struct config *config);
/* Of every device. */
bool guard_release(void);
