/* SPDX-License-Identifier: Apache-2.0 */
/* A gateway's status in Prometheus's text format. Each of its `counters` becomes a metric by itself. */
#pragma once

#include <json-c/json.h>
#include <stdio.h>

void exposition_write(FILE *out, struct json_object *status);
