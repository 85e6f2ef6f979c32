/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Chooses which address of which hub a terminal tries while it has no connection, and has their names looked up.
 *
 * It goes round them, the first hub before the backup. The backup is a fallback, and so is an IPv6 address beside an IPv4 one,
 * since all links must use one family. A fallback is taken only if what comes before it has failed both before and after it
 * answered, since otherwise the links may just have come back. A connection is never left for the first hub's sake: that
 * would change the site's public address, and end its users' connections.
 */
#pragma once

#include "findings.h"
#include "links.h"

void failover_start(const struct settings *settings);
void failover_stop(void);
/*
 * Returns whether it has changed `place`, whose port is 0 while there is none. It does not while the terminal is `engaged`
 * in a connection or a handshake.
 */
bool failover_advance(const struct config *config, const struct links *links, bool engaged, struct place *place,
		      uint64_t now_us);
/* For when the present place has answered a test. If not, it is left for now. */
bool failover_accepts(const struct place *place);
/* For when a connection that the hub had accepted is over. */
void failover_restart(void);
/* Why there is no place. */
const char *failover_reason(void);
/* Adds `endpoint` and `onBackupHub` to the hub's status. */
void failover_describe(const struct place *place, struct json_object *description);
/* Looks the names up and waits for that, for `check`. Returns the first place. */
struct place failover_check(struct findings *findings, const struct config *config, const struct links *links);
