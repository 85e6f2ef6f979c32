/* SPDX-License-Identifier: Apache-2.0 */
/* The commands that act on a running gateway, or on what one has left. Failures are logged. */
#pragma once

#include <stdbool.h>

/* Has it read its file again, and waits for the outcome. */
bool reload_command(const char *device);
/* Removes the guards, and the routing that a killed terminal has left. It refuses while a gateway runs. */
bool release_command(void);
