/* SPDX-License-Identifier: Apache-2.0 */
/* Decides which packets belong in the lane, and which of those its rate allows. No system call or clock. */
#pragma once

#include "bucket.h"
#include "prefix.h"

#define MAX_LANE_RULES 32 /* of ports, and of prefixes */
#define MIN_LANE_KBPS 64
#define MAX_LANE_KBPS 10000
#define MAX_LANE_PACKETS_PER_S 4000
#define TALKERS 256

struct lane_settings {
	bool enabled, automatic;
	int kbps;
	uint64_t dscps; /* a bit for each */
	size_t port_count, prefix_count;
	struct port_range {
		uint16_t first, last;
	} ports[MAX_LANE_RULES];
	struct prefix prefixes[MAX_LANE_RULES];
};

/* A flow that may belong in the lane. */
struct talker {
	uint32_t flow;
	int score;
	bool steady;
	double packets, bytes; /* in about the last BUCKET_S */
	uint64_t seen_us, admitted_us, barred_until_us;
};

struct realtime {
	uint64_t seed;
	struct bucket bytes, packets;
	struct talker talkers[TALKERS];
};

/* Show it every packet. Returns the packet's flow if it belongs in the lane, or else NULL. */
struct talker *realtime_choose(struct realtime *realtime, const struct lane_settings *settings, const uint8_t *packet,
			       size_t bytes, uint64_t now_us);
/* Whether the rate allows it. A flow that is refused stays out for a while, so that it is seldom reordered. */
bool realtime_admit(struct realtime *realtime, const struct lane_settings *settings, struct talker *talker, size_t bytes,
		    uint64_t now_us);
