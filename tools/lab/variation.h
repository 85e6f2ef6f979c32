/* SPDX-License-Identifier: Apache-2.0 */
/*
 * How a lane's rate and delay vary about its figures. A trace gives only the shape: it is scaled so that its mean is
 * the lane's figure. Each trace starts again at its own end.
 */
#ifndef VARIATION_H
#define VARIATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)

struct series {
	const uint32_t *values;
	int64_t count;
	double mean;
	bool is_schedule; /* the values never fall, and the last is above 0 */
};

struct variation {
	const struct series *chances; /* the millisecond of each chance to send, as in Mahimahi; or NULL */
	const struct series *delays;  /* one for each step, in any unit; or NULL */
	int64_t step_ns;
	int64_t jitter_ns;            /* each frame's delay is up to this much shorter or longer */
	int64_t began_ns;
	double spent_chances;         /* since then, used or missed. A frame may leave a part of one to the next. */
	unsigned short dice[3];
};

/* Reads a file of 32-bit numbers in this machine's byte order, which stay for good. Returns 0 or an error. */
int series_load(struct series *series, const char *path);

/* Fills the state of erand48 as srand48 would. */
void dice_seed(unsigned short dice[3], uint32_t seed);

/* When the last byte leaves of a frame that is ready at from_ns. Ask once for each frame, in their order. */
int64_t variation_departure(struct variation *variation, int64_t bits_per_s, int64_t from_ns, size_t length);

/* The delay of a frame that leaves at at_ns. */
int64_t variation_delay(struct variation *variation, int64_t mean_ns, int64_t at_ns);

#endif
