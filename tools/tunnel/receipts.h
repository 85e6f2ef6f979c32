/* SPDX-License-Identifier: Apache-2.0 */
/* Which of a peer's numbered packets have come, so that only the first copy of each is delivered. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECEIPT_NUMBERS 32768 /* a packet that is further behind the newest counts as a copy */
#define MAX_SUMMARY_BYTES 128

/* Numbers begin at 1. */
struct receipts {
	uint64_t newest;
	uint8_t missing[RECEIPT_NUMBERS / 8];
};

/* What the sender is told. Bit i is set if `newest` - i is missing. */
struct summary {
	uint64_t newest;
	size_t bytes;
	uint8_t missing[MAX_SUMMARY_BYTES];
};

/* True only for the first packet with that number. */
bool receipts_admit(struct receipts *receipts, uint64_t number);
void receipts_summarise(const struct receipts *receipts, struct summary *summary);
/* Whether that packet has come, or is older than any summary tells. */
bool summary_settles(const struct summary *summary, uint64_t number);
