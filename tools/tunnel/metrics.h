/* SPDX-License-Identifier: Apache-2.0 */
/* Answers GET /metrics for Prometheus: one request on each connection, and no client can keep the loop waiting. */
#pragma once

#include "sockets.h"

/* Does nothing if the port is 0. Says what is wrong when it returns false. */
bool metrics_start(const struct place *place);
void metrics_stop(void);
/* Does what is due, and returns when more will be. */
uint64_t metrics_advance(uint64_t now_us);
