/* SPDX-License-Identifier: Apache-2.0 */
/* What `status` shows of a peer's lane and sides. */
#pragma once

#include <json-c/json.h>

#include "peers.h"

/* Adds to the peer's description, which has its `counters` and `links` already. */
void lane_status_describe(const struct peer *peer, struct json_object *description);
void lane_status_print(struct json_object *peer);
