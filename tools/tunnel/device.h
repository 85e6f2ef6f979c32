/* SPDX-License-Identifier: Apache-2.0 */
/* The TUN device. It vanishes with the process, and so do its addresses and routes. Failures are logged. */
#pragma once

#include "config.h"

/* Returns its descriptor, or -1. */
int device_open(const struct settings *settings);
/* Changes the routes from the prefixes of one configuration, which may be NULL, to those of another. */
bool device_route(const struct config *from, const struct config *to);
