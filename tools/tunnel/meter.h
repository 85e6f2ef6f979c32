/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What TCP's counters say about a subflow over time, and how much the connection may be given. No system calls.
 *
 * TCP_NOTSENT_LOWAT cannot keep the socket's queue short: Linux 6.1 lacks it on MPTCP sockets, and it does not count what
 * a subflow has been given.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define METER_MARKS 64

/* A subflow at one moment. */
struct reading {
	uint64_t sent_bytes; /* without retransmissions */
	uint64_t acked_bytes, received_bytes;
	uint64_t pace_bytes_per_s;
	uint32_t unsent_bytes, window_segments, advertised_mss;
	uint32_t delivered; /* segments, also those that were only selectively acknowledged */
	uint32_t rtt_us, rtt_variance_us, min_rtt_us;
	bool in_flight, probed; /* a keepalive is unanswered */
};

struct meter {
	struct reading last;
	uint64_t last_us, progress_us;
	/*
	 * How long a byte takes from its first sending until it and all before it are acknowledged. That is the round trip
	 * with the network's queues and the repair of losses: what this subflow makes the whole stream wait.
	 */
	double delay_us;
	double sent_bytes_per_s, received_bytes_per_s;
	struct {
		uint64_t sent_bytes, at_us;
	} marks[METER_MARKS];
	size_t first_mark, mark_count;
};

/* Moves an average towards a sample that held for `elapsed_us`. It forgets in about `memory_us`. */
static inline double smooth(double average, double sample, uint64_t elapsed_us, uint64_t memory_us)
{
	return average + (sample - average) * elapsed_us / (elapsed_us + memory_us);
}

void meter_update(struct meter *meter, const struct reading *reading, uint64_t now_us);
/* For how long it has had something to send and got nothing through. */
uint64_t meter_stalled_us(const struct meter *meter);
/* Whether that has outlasted a tail loss probe, a retransmission timeout and the time for their answers. */
bool meter_is_silent(const struct meter *meter);
/* Whether its packets are waiting somewhere in the network. */
bool meter_sees_queue(const struct meter *meter);

/* The subflows that carry data, taken together. */
struct path {
	uint64_t rtt_us, delay_us; /* the longest: without queues, and a meter's */
	uint32_t delivered;
	bool backlogged; /* all have bytes that they may not send yet */
	bool queueing;   /* one sees a queue */
	bool swollen;    /* the round trip of one is far above its least */
	bool pausing;    /* one has the least window that BBR allows */
	bool has_calls;  /* the lane's packets wait in the same queues */
};

struct restarts {
	double backlog; /* the share of the last round trip or so */
	uint64_t last_us, restarted_us, due_us;
	uint32_t delivered;
	bool rtt_confirmed; /* since the last restart, the round trips have been near their least */
};

/* Whether BBR should be started afresh now. */
bool meter_wants_restart(struct restarts *restarts, const struct path *path, uint64_t now_us);

struct allowance {
	size_t bytes;
	uint64_t wait_us; /* until it is worth asking again, if there are none */
};

struct carrier {
	const struct reading *reading;
	uint64_t delay_us;
};

/*
 * What to write now, so that none of the subflows that carry data runs dry, and little waits in the kernel. On a busy
 * machine we may come back `late_us` later than we meant to.
 */
struct allowance meter_allowance(const struct carrier *carriers, size_t count, size_t unassigned_bytes, uint64_t late_us);
