/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Decides which flows leave the stream for a side: a connection of its own over a link whose delay is too long for the bond.
 * Only lasting TCP transfers do, only while many fill the stream, and only if they fare about as well there. No system call
 * or clock.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "link.h"

#define MAIN 0 /* the carrier that is the stream; the sides follow */
#define CARRIERS (1 + MAX_UPLINKS)
#define TRANSFERS 256
#define REVIEW_US 500000

struct transfer {
	uint32_t flow;
	uint8_t carrier; /* where it should be */
	uint8_t present; /* where its last packets went: the caller makes this follow */
	uint64_t bytes;  /* since the last review */
	double bytes_per_s;
	uint64_t first_us, seen_us, moved_us, barred_until_us;
};

struct carrier_facts {
	bool usable, full;
	uint64_t rtt_us;
};

struct placement {
	uint64_t seed, reviewed_us, full_until_us, crowded_until_us;
	/* This outlasts the side's connection, or each new crowd would give up a flow to learn it again. */
	struct {
		double capacity_bytes_per_s; /* as it last was when full, or 0 */
		uint64_t changed_us, barred_until_us;
		uint32_t failures; /* in a row, to serve even one flow */
	} sides[CARRIERS];
	struct transfer transfers[TRANSFERS];
};

#define FOR_EACH_TRANSFER(transfer, placement)                                                                       \
	for (typeof(&(placement)->transfers[0]) transfer = (placement)->transfers;                                   \
	     transfer < (placement)->transfers + TRANSFERS; transfer++)                                              \
		if (transfer->seen_us)

/* Show it every packet. Returns the packet's flow, or NULL if that is no transfer and stays in the stream. */
struct transfer *placement_see(struct placement *placement, const uint8_t *packet, size_t bytes, uint64_t now_us);
/* Sets each transfer's `carrier`. Call it every REVIEW_US. */
void placement_review(struct placement *placement, const struct carrier_facts facts[CARRIERS], uint64_t now_us);
/* Whether a side would be of use. */
bool placement_is_crowded(const struct placement *placement, uint64_t now_us);
/* The flows whose packets go to that carrier. */
size_t placement_count(const struct placement *placement, int carrier);
