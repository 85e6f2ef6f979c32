/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Finds subflows that have died in silence. A receiver sends nothing that could time out, so a quiet subflow is probed.
 * A client watches all the time, since it can replace a subflow. A server looks only when it is told to.
 */
#pragma once

#include "connection.h"

#define MIN_QUIET_MS 1000  /* before the first probe; half of the time without data, within these bounds */
#define MAX_QUIET_MS 20000
#define PROBES 4
#define PROBE_INTERVAL_MS 750 /* Linux answers at most two a second */

/* Has every subflow looked at now, as if it had just carried data. */
void watch_suspect(struct connection *connection);
/* Returns when to be called again, or NEVER. */
uint64_t watch_advance(struct connection *connection, uint64_t now_ms);
