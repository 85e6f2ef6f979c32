/* SPDX-License-Identifier: Apache-2.0 */
/* What is counted of each peer. */
#pragma once

#include <stdint.h>

struct lane_counters {
	uint64_t sent, received, resent, over_rate; /* packets */
	uint64_t rejected, flooding;                /* datagrams */
};

struct peer_counters {
	uint64_t packets_sent, bytes_sent, packets_received, bytes_received, packets_spoofed, packets_dropped, packets_marked;
	uint64_t flows_moved; /* to a side, or back */
	struct lane_counters lane;
};
