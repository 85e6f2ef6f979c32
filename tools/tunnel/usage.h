/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Counts what the links with a quota carry, and bars those that have used theirs up. The count is the interface's own, as
 * the provider's is: it includes headers, repeats, the lane and whatever passes outside the tunnel.
 */
#pragma once

#include "findings.h"
#include "links.h"

void usage_start(const struct settings *settings);
/* Sets each link's `bar`, and returns whether any has changed. */
bool usage_advance(struct links *links, uint64_t now_us);
/* Counts and saves a last time. */
void usage_stop(struct links *links);
/* Adds `metered` and `quota` to a link's status. */
void usage_describe(const struct links *links, const struct link *link, struct json_object *description);
/* Prints that quota, if there is one. */
void usage_print(struct json_object *description);
/* Why the file cannot be read or written, or empty. */
const char *usage_error(void);
/* Sets the bars as the file has them, for `check`. */
void usage_check(struct findings *findings, const struct settings *settings, struct links *links);
