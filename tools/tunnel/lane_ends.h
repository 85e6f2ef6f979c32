/* SPDX-License-Identifier: Apache-2.0 */
/* The lanes' sockets: a hub has one for all terminals, and a terminal one for each link that may carry copies. */
#pragma once

#include "lane.h"
#include "links.h"

/* A gateway works without a lane, so a failure is only logged. */
void lanes_start(const struct settings *settings);
void lanes_stop(void);
bool lanes_are_possible(void);

void lanes_receive_at_hub(uint64_t now_us);
/* The datagrams at a hub that named no link of any terminal, and those that came faster than it could read them. */
uint64_t lanes_unknown_datagrams(void);
uint64_t lanes_overflowed_datagrams(void);

/* Connects and tests a terminal's tracks, and reads their sockets. Returns when more is due. */
uint64_t lane_tend(struct lane *lane, const struct links *links, uint64_t now_us);
