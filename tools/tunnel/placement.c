// SPDX-License-Identifier: Apache-2.0
#include "placement.h"

#include <string.h>
#include <sys/param.h>

#include "meter.h"
#include "packet.h"

#define PLACES_PER_FLOW 4
#define LARGE_BYTES 1000
#define FIRST_URGENT_DSCP 16
#define DSCP_LOW_DELAY 4 /* of RFC 1349 */
#define MIN_CROWD 4
#define RATE_MEMORY_US 1500000
#define IDLE_US 4000000
#define LASTING_US 3000000
#define FULL_MEMORY_US 3000000
#define CHANGE_US 3000000 /* between two on one side */
#define RAMP_US 8000000 /* in which a side's own TCP finds a satellite's rate */
#define SETTLE_US 15000000 /* BBR keeps its old round trip for 10 s, and crawls meanwhile */
#define BAR_US 60000000
#define MAX_DOUBLINGS 4
#define SIDE_MEMORY_US 600000000
#define WINDOW_BYTES_PER_S 25000 /* about how fast CUBIC widens a window */
/* Shares of what a flow gets in the stream. */
#define BULK 0.25
#define GREEDY 0.75
#define WORTH_MOVING 0.5
#define WORTH_STAYING 0.33

struct load {
	size_t flows;
	double bytes_per_s;
};

static bool is_idle(const struct transfer *transfer, uint64_t now_us)
{
	return !transfer->seen_us || now_us - transfer->seen_us > IDLE_US;
}

static bool is_home(const struct transfer *transfer)
{
	return transfer->carrier == MAIN && transfer->present == MAIN;
}

struct transfer *placement_see(struct placement *placement, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	uint8_t dscp = packet_dscp(packet);
	struct transfer *found = NULL, *vacant = NULL;
	uint32_t flow;

	if (packet_transport(packet, bytes).protocol != IPPROTO_TCP)
		return NULL;
	flow = packet_flow(packet, bytes, placement->seed);
	for (uint32_t i = 0; i < PLACES_PER_FLOW && !found; i++) {
		struct transfer *transfer = &placement->transfers[(flow + i) % TRANSFERS];

		if (is_home(transfer) && is_idle(transfer, now_us))
			vacant = vacant ?: transfer;
		else if (transfer->flow == flow)
			found = transfer;
	}
	/* Only these count, so a flow that goes on with keystrokes or acknowledgements is idle, and comes back. */
	if (bytes < LARGE_BYTES || dscp >= FIRST_URGENT_DSCP || dscp == DSCP_LOW_DELAY)
		return found;
	if (!found && (found = vacant))
		*found = (struct transfer){ .flow = flow, .first_us = now_us };
	if (found) {
		found->bytes += bytes;
		found->seen_us = now_us;
	}
	return found;
}

/* Returns what a flow gets in the stream. It is the mean by bytes, so light flows hardly count. */
static double measure(struct placement *placement, struct load loads[CARRIERS], uint64_t now_us)
{
	uint64_t elapsed_us = MAX(now_us - placement->reviewed_us, 1);
	double squares = 0, share;

	FOR_EACH_TRANSFER(transfer, placement) {
		transfer->bytes_per_s = smooth(transfer->bytes_per_s, transfer->bytes * 1e6 / elapsed_us, elapsed_us,
					       RATE_MEMORY_US);
		transfer->bytes = 0;
		loads[transfer->carrier].bytes_per_s += transfer->bytes_per_s;
		squares += transfer->carrier == MAIN ? transfer->bytes_per_s * transfer->bytes_per_s : 0;
	}
	share = squares / MAX(loads[MAIN].bytes_per_s, 1);
	FOR_EACH_TRANSFER(transfer, placement)
		loads[transfer->carrier].flows += transfer->carrier != MAIN ||
						  (!is_idle(transfer, now_us) && transfer->bytes_per_s >= BULK * share);
	placement->reviewed_us = now_us;
	return share;
}

static void move(struct placement *placement, struct transfer *transfer, int carrier, uint64_t now_us)
{
	placement->sides[carrier == MAIN ? transfer->carrier : carrier].changed_us = transfer->moved_us = now_us;
	transfer->carrier = carrier;
}

/* A side that is full has shown its worth. Otherwise a flow gets more time to adapt to the round trip. */
static bool fares_badly(const struct placement *placement, const struct transfer *transfer, const struct load *load, bool full,
			double share, uint64_t now_us)
{
	if (now_us - placement->sides[transfer->carrier].changed_us < RAMP_US)
		return false;
	return (full && load->bytes_per_s / load->flows < WORTH_STAYING * share) ||
	       (now_us - transfer->moved_us >= SETTLE_US && transfer->bytes_per_s < WORTH_STAYING * share);
}

static bool has_room(const struct placement *placement, int side, const struct load *load, bool full, double share,
		     uint64_t now_us)
{
	double capacity = placement->sides[side].capacity_bytes_per_s;
	uint64_t steady_us = now_us - placement->sides[side].changed_us;

	if (steady_us < CHANGE_US || now_us < placement->sides[side].barred_until_us)
		return false;
	if (!load->flows)
		return !capacity || capacity >= WORTH_MOVING * share;
	return load->bytes_per_s / (load->flows + 1) >= GREEDY * share ||
	       (!full && steady_us >= SETTLE_US && load->bytes_per_s / load->flows >= GREEDY * share);
}

/*
 * The oldest is the likeliest to go on. One that takes less than it could may be live, and in a hurry. A flow that moves
 * crawls until its window fits the longer round trip, so it must have lasted as long as that may take.
 */
static struct transfer *best_to_move(struct placement *placement, double share, uint64_t rtt_us, uint64_t now_us)
{
	uint64_t lasting_us = MIN(MAX(share * rtt_us / WINDOW_BYTES_PER_S, LASTING_US), SETTLE_US);
	struct transfer *best = NULL;

	FOR_EACH_TRANSFER(transfer, placement)
		if (is_home(transfer) && transfer->seen_us - transfer->first_us >= lasting_us && !is_idle(transfer, now_us) &&
		    now_us >= transfer->barred_until_us && transfer->bytes_per_s >= GREEDY * share &&
		    (!best || transfer->first_us < best->first_us))
			best = transfer;
	return best;
}

/* A side whose own TCP is still finding the rate is full too, and says nothing of the link. */
static void learn(struct placement *placement, int side, const struct carrier_facts *facts, const struct load *load,
		  uint64_t now_us)
{
	uint64_t steady_us = now_us - placement->sides[side].changed_us;

	if (!facts->usable && steady_us >= SIDE_MEMORY_US)
		memset(&placement->sides[side], 0, sizeof(placement->sides[side]));
	else if (facts->usable && facts->full && load->flows && steady_us >= RAMP_US)
		placement->sides[side].capacity_bytes_per_s = load->bytes_per_s;
}

void placement_review(struct placement *placement, const struct carrier_facts facts[CARRIERS], uint64_t now_us)
{
	struct load loads[CARRIERS] = { 0 };
	double share = measure(placement, loads, now_us);
	bool crowded = facts[MAIN].full && loads[MAIN].flows >= MIN_CROWD;

	if (facts[MAIN].full)
		placement->full_until_us = now_us + FULL_MEMORY_US;
	if (crowded)
		placement->crowded_until_us = now_us + FULL_MEMORY_US;
	for (int side = MAIN + 1; side < CARRIERS; side++)
		learn(placement, side, &facts[side], &loads[side], now_us);
	FOR_EACH_TRANSFER(transfer, placement) {
		int side = transfer->carrier;

		if (side == MAIN)
			continue;
		if (!facts[side].usable || is_idle(transfer, now_us) || now_us >= placement->full_until_us) {
			move(placement, transfer, MAIN, now_us);
		} else if (fares_badly(placement, transfer, &loads[side], facts[side].full, share, now_us)) {
			uint32_t *failures = &placement->sides[side].failures;

			transfer->barred_until_us = now_us + BAR_US;
			placement->sides[side].barred_until_us = now_us + ((uint64_t)BAR_US << *failures);
			*failures = loads[side].flows > 1 ? 0 : MIN(*failures + 1, MAX_DOUBLINGS);
			move(placement, transfer, MAIN, now_us);
		}
	}
	for (int side = MAIN + 1; side < CARRIERS; side++) {
		struct transfer *transfer;

		if (crowded && facts[side].usable && has_room(placement, side, &loads[side], facts[side].full, share, now_us) &&
		    (transfer = best_to_move(placement, share, facts[side].rtt_us, now_us))) {
			move(placement, transfer, side, now_us);
			crowded = --loads[MAIN].flows >= MIN_CROWD;
		}
	}
}

bool placement_is_crowded(const struct placement *placement, uint64_t now_us)
{
	return now_us < placement->crowded_until_us;
}

size_t placement_count(const struct placement *placement, int carrier)
{
	size_t count = 0;

	FOR_EACH_TRANSFER(transfer, placement)
		count += transfer->present == carrier;
	return count;
}
