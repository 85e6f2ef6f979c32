/* SPDX-License-Identifier: Apache-2.0 */
/* A token bucket. It begins full. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BUCKET_S 0.25 /* it holds what its rate gives in this time */

struct bucket {
	double spent;
	uint64_t at_us;
};

/* The share of it that is left, from 0 to 1. */
static inline double bucket_level(struct bucket *bucket, double per_s, uint64_t now_us)
{
	double earned = per_s * (now_us - bucket->at_us) / 1e6;

	bucket->spent = bucket->spent > earned ? bucket->spent - earned : 0;
	bucket->at_us = now_us;
	return 1 - bucket->spent / (per_s * BUCKET_S);
}

/* Takes all of the amount, or nothing. */
static inline bool bucket_take(struct bucket *bucket, double amount, double per_s, uint64_t now_us)
{
	if (bucket_level(bucket, per_s, now_us) * per_s * BUCKET_S < amount)
		return false;
	bucket->spent += amount;
	return true;
}
