/* SPDX-License-Identifier: Apache-2.0 */
/* One direction of a wire: frames leave one tap at the wire's rate, and enter another after its delay. */
#ifndef LANE_H
#define LANE_H

#include "variation.h"

/* Frames by how late they were delivered, a bucket to the millisecond. The last bucket takes the rest. */
#define LATENESS_BUCKETS 256

#define MILLION 1000000

struct frame;

struct lane {
	int from_fd;
	int to_fd;
	int64_t bits_per_s;
	int64_t delay_ns;
	struct variation variation;
	int loss_ppm;        /* the chance that a frame is lost at the far end, having used the wire */
	unsigned short dice[3];
	bool down;
	bool readable;       /* the tap's queue was not yet found empty */
	int64_t free_at_ns;  /* when the frame being sent will have left */
	struct frame *first; /* the frames in flight, at most rate x delay of them */
	struct frame *last;
	uint64_t packets;    /* delivered */
	uint64_t bytes;
	uint64_t lost;       /* by chance, or in flight when the wire or the far interface was down */
};

/* Notes that the tap has frames, which came no earlier than since_ns. */
void lane_wake(struct lane *lane, int64_t since_ns);

/* Sends and delivers what is due by now_ns. Returns whether the lane has more to do later. */
bool lane_advance(struct lane *lane, int64_t now_ns, uint64_t lateness[LATENESS_BUCKETS]);

/* From now on, loses this many frames in a million. A seed always picks the same ones, counted from here. */
void lane_set_loss(struct lane *lane, int loss_ppm, uint32_t seed);

/* Cuts or mends the lane. A cut loses the frames in flight. */
void lane_set_down(struct lane *lane, bool down);

#endif
