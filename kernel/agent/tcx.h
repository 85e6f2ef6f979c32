/* SPDX-License-Identifier: Apache-2.0 */
/* The hook of Linux 6.6 and later that runs before all tc filters. A program stays there when its process is killed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Puts the program before all others, unless it is there already. False if the kernel has no tcx, or no room in it. */
bool tcx_lead(int ifindex, bool egress, int program_fd, uint32_t program_id);
/* Removes the program with that id, and any other agent's that we can tell by its name, but not `spared_id`. */
void tcx_remove(int ifindex, bool egress, uint32_t program_id, uint32_t spared_id);
