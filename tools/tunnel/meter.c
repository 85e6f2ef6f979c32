// SPDX-License-Identifier: Apache-2.0
#include "meter.h"

#include <sys/param.h>

#define US_PER_S 1000000
#define DELAY_MEMORY_US 1000000
#define RATE_MEMORY_US 500000
#define MIN_RTO_MARGIN_US 200000 /* Linux's */
#define JITTER_US 3000
#define BBR_MEMORY_ROUNDS 8
#define BBR_PAUSE_US 200000
#define BEFORE_BBR_PAUSE_US 9000000
#define MIN_ROUND_US 50000

#define SEGMENT_BYTES 1500
#define LOW_WATER_US 4000
#define REFILL_US 8000
#define REFILLS_PER_ROUND_TRIP 12
#define MAX_LOW_WATER_BYTES (1 << 20)
#define MAX_REFILL_BYTES (256 << 10)
#define MAX_WAIT_US 10000
#define BACKLOG_SLACK_US 50000
#define BURST_BYTES 65536 /* what Linux 6.1 gives one subflow before it looks at the others */

static bool has_work(const struct reading *reading)
{
	return reading->in_flight || reading->unsent_bytes;
}

/* The age of the oldest byte in flight. */
static uint64_t age_us(struct meter *meter, const struct reading *reading, uint64_t now_us)
{
	size_t newest;

	while (meter->mark_count &&
	       (!reading->in_flight || meter->marks[meter->first_mark].sent_bytes <= reading->acked_bytes)) {
		meter->first_mark = (meter->first_mark + 1) % METER_MARKS;
		meter->mark_count--;
	}
	if (!reading->in_flight)
		return 0;
	newest = (meter->first_mark + meter->mark_count + METER_MARKS - 1) % METER_MARKS;
	/* Spaced by a part of the age, the marks cover any delay with the same relative error. */
	if (!meter->mark_count || (meter->mark_count < METER_MARKS && reading->sent_bytes > meter->marks[newest].sent_bytes &&
				   now_us - meter->marks[newest].at_us >= (now_us - meter->marks[meter->first_mark].at_us) / 16)) {
		newest = (meter->first_mark + meter->mark_count++) % METER_MARKS;
		meter->marks[newest].at_us = now_us;
	}
	meter->marks[newest].sent_bytes = reading->sent_bytes;
	return now_us - meter->marks[meter->first_mark].at_us;
}

static double rate(double average, uint64_t bytes, uint64_t elapsed_us)
{
	return smooth(average, (double)bytes * US_PER_S / elapsed_us, elapsed_us, RATE_MEMORY_US);
}

void meter_update(struct meter *meter, const struct reading *reading, uint64_t now_us)
{
	uint64_t elapsed_us = now_us - meter->last_us, oldest_us = age_us(meter, reading, now_us);
	uint64_t delay_us = MAX(oldest_us, reading->min_rtt_us);
	const struct reading *last = &meter->last;

	if (meter->last_us && elapsed_us) {
		meter->delay_us = smooth(meter->delay_us, delay_us, elapsed_us, DELAY_MEMORY_US);
		meter->sent_bytes_per_s = rate(meter->sent_bytes_per_s, reading->acked_bytes - last->acked_bytes, elapsed_us);
		meter->received_bytes_per_s =
			rate(meter->received_bytes_per_s, reading->received_bytes - last->received_bytes, elapsed_us);
	}
	meter->delay_us = MAX(meter->delay_us, reading->min_rtt_us);
	if (!has_work(last) || !has_work(reading) || reading->delivered != last->delivered)
		meter->progress_us = now_us;
	meter->last = *reading;
	meter->last_us = now_us;
}

uint64_t meter_stalled_us(const struct meter *meter)
{
	return meter->last_us - meter->progress_us;
}

bool meter_is_silent(const struct meter *meter)
{
	uint64_t margin_us = MAX(MIN_RTO_MARGIN_US, 2 * (uint64_t)meter->last.rtt_variance_us);

	return meter_stalled_us(meter) > 3 * (uint64_t)meter->last.rtt_us + 2 * margin_us;
}

/* With little in flight, a longer round trip is only a delayed ACK. */
bool meter_sees_queue(const struct meter *meter)
{
	const struct reading *last = &meter->last;

	return last->sent_bytes > last->acked_bytes + 4 * SEGMENT_BYTES &&
	       last->rtt_us > last->min_rtt_us + last->min_rtt_us / 8 + JITTER_US;
}

/*
 * Ten seconds after its start, BBR pauses to measure the round trip anew, which stalls the whole stream. A restart puts
 * that off. It is sound only if the known round trip still holds, and cheaper only if its own queue of two round trips is
 * shorter than the pause. A call in the lane would hear that queue, and does not hear the pause.
 */
static bool spares_pause(const struct restarts *restarts, const struct path *path, uint64_t now_us)
{
	return restarts->rtt_confirmed && !path->pausing && !path->has_calls && 2 * path->rtt_us < BBR_PAUSE_US &&
	       now_us - restarts->restarted_us >= BEFORE_BBR_PAUSE_US;
}

/*
 * Linux's MPTCP never tells BBR that the sender had no more to send. BBR then takes any light traffic for the link's
 * capacity, and would need half a minute to find a satellite's. So unless the links have been full within its memory, we
 * keep it in its start-up, which it leaves after three round trips without growth. A restart keeps the window.
 */
bool meter_wants_restart(struct restarts *restarts, const struct path *path, uint64_t now_us)
{
	uint64_t round_us = MAX(path->rtt_us, MIN_ROUND_US), gap_us;
	bool underrated;

	restarts->backlog = smooth(restarts->backlog, path->backlogged, now_us - restarts->last_us, round_us);
	restarts->last_us = now_us;
	if (path->queueing)
		restarts->due_us = now_us + BBR_MEMORY_ROUNDS * round_us;
	/* A backlog without a queue is too low an estimate, or a link that drops instead of queueing and must be spared. */
	gap_us = restarts->backlog > 0.5 ? 4 * BBR_MEMORY_ROUNDS * round_us : path->rtt_us;
	restarts->rtt_confirmed |= !path->swollen;
	underrated = now_us >= restarts->due_us && now_us - restarts->restarted_us >= gap_us;
	if (path->delivered == restarts->delivered || (!underrated && !spares_pause(restarts, path, now_us)))
		return false;
	restarts->rtt_confirmed = false;
	restarts->delivered = path->delivered;
	restarts->restarted_us = now_us;
	return true;
}

static uint64_t bytes_in(const struct reading *reading, uint64_t time_us)
{
	/* Before its first round trip a socket's pace is infinite. */
	return MIN(reading->pace_bytes_per_s, UINT32_MAX) * time_us / US_PER_S;
}

/*
 * Linux gives each write to the subflow that will have delivered its backlog first, so a subflow with a longer delay is
 * fed only once the others have that difference waiting. The receiver would wait as long anyway. So we write while any
 * subflow is hungry, up to a limit that covers the difference, in case the kernel has given that subflow up.
 */
struct allowance meter_allowance(const struct carrier *carriers, size_t count, size_t unassigned_bytes, uint64_t late_us)
{
	struct allowance allowance = { .wait_us = MAX_WAIT_US };
	uint64_t longest_us = 0, limit = BURST_BYTES, backlog = unassigned_bytes, hunger = 0;

	for (size_t i = 0; i < count; i++)
		longest_us = MAX(longest_us, carriers[i].delay_us);
	for (size_t i = 0; i < count; i++) {
		const struct reading *reading = carriers[i].reading;
		uint64_t low = MAX(SEGMENT_BYTES, MIN(bytes_in(reading, LOW_WATER_US + late_us), MAX_LOW_WATER_BYTES));
		/* A write ends in a short segment, which BBR counts as full. It would overrate a thin link, and flood it. */
		uint64_t refill_us = MAX(REFILL_US, reading->min_rtt_us / REFILLS_PER_ROUND_TRIP);

		backlog += reading->unsent_bytes;
		limit += bytes_in(reading, longest_us - MIN(longest_us, reading->min_rtt_us) + BACKLOG_SLACK_US + late_us);
		if (reading->unsent_bytes < low)
			hunger = MAX(hunger, MAX(SEGMENT_BYTES, MIN(bytes_in(reading, refill_us), MAX_REFILL_BYTES)));
		/* Half the time in which a segment is sent. */
		allowance.wait_us = MIN(allowance.wait_us, SEGMENT_BYTES * US_PER_S / 2 / MAX(bytes_in(reading, US_PER_S), 1));
	}
	allowance.wait_us = MAX(allowance.wait_us, LOW_WATER_US / 2);
	if (backlog < limit && hunger > unassigned_bytes)
		allowance.bytes = MIN(hunger - unassigned_bytes, limit - backlog);
	return allowance;
}
