/* SPDX-License-Identifier: Apache-2.0 */
/* The gaps in the fence: for each prefix that bypasses the tunnel, the routes that the host would take without it. */
#pragma once

#include "config.h"
#include "fib.h"

/*
 * `ordinary` has the main table's routes that are not the gateway's. Each route that is visited leads only within a
 * prefix of the settings' `bypass`.
 */
void bypass_visit(const struct settings *settings, const struct fib_routes *ordinary,
		  void (*visit)(struct fib_route route, void *context), void *context);
