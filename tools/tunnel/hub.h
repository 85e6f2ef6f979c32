/* SPDX-License-Identifier: Apache-2.0 */
/* The hub's door: it accepts connections, and lets those through whose handshake shows a terminal's key. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Says what is wrong when it returns false. */
bool hub_start(void);
void hub_stop(void);
/* Does what is due, and returns when more will be. */
uint64_t hub_advance(uint64_t now_us);
