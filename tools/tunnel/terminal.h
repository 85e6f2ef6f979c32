/* SPDX-License-Identifier: Apache-2.0 */
/* Keeps a terminal connected: it tests its links, and connects to the hub by the best that answers. */
#pragma once

#include "links.h"

/* Says what is wrong when it returns false. */
bool terminal_start(void);
void terminal_stop(void);
/* Does what is due, and returns when more will be. */
uint64_t terminal_advance(uint64_t now_us);
const struct links *terminal_links(void);
