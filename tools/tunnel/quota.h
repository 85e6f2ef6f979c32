/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A link's use in the present month of its plan. No system call or clock.
 *
 * A host may boot with any date. So a clock that is behind renews nothing, and the month that a renewal has closed is kept,
 * in case the clock turns out to have been ahead.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_QUOTA_BYTES UINT64_C(1000000000000000)

struct month {
	int64_t start_s; /* since 1970, or 0 while no believable date has been seen */
	uint64_t bytes;
};

struct account {
	int day; /* on which the months begin */
	struct month present, other;
	/* These are not stored. */
	uint64_t undated_bytes; /* counted while the clock was behind */
	uint64_t behind_since_s;
	bool begun_here; /* by this process */
};

/* Such as "20 GB", "1.5TB" or "500 MiB". False without a unit, and unless it is from 1 to MAX_QUOTA_BYTES. */
bool quota_parse(const char *text, uint64_t *bytes);
/* Midnight UTC of that day of the month, or of its last if it has fewer: the latest until `now_s`, or the next after it. */
int64_t quota_month_start_s(int day, int64_t now_s);
int64_t quota_renewal_s(int day, int64_t now_s);
/* Renews the account if that is due, and adds the bytes. `running_s` is from a clock that never jumps, and is above 0. */
void account_add(struct account *account, uint64_t bytes, int day, int64_t now_s, uint64_t running_s);
