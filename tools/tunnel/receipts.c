// SPDX-License-Identifier: Apache-2.0
#include "receipts.h"

#include <string.h>
#include <sys/param.h>

bool receipts_admit(struct receipts *receipts, uint64_t number)
{
	if (number > receipts->newest) {
		if (number - receipts->newest >= RECEIPT_NUMBERS)
			memset(receipts->missing, 0xff, sizeof(receipts->missing));
		else
			for (uint64_t skipped = receipts->newest + 1; skipped < number; skipped++)
				setbit(receipts->missing, skipped % RECEIPT_NUMBERS);
		receipts->newest = number;
	} else if (receipts->newest - number >= RECEIPT_NUMBERS || isclr(receipts->missing, number % RECEIPT_NUMBERS)) {
		return false;
	}
	clrbit(receipts->missing, number % RECEIPT_NUMBERS);
	return true;
}

void receipts_summarise(const struct receipts *receipts, struct summary *summary)
{
	*summary = (struct summary){ .newest = receipts->newest };
	for (uint64_t age = 0; age < MIN(8 * MAX_SUMMARY_BYTES, receipts->newest); age++) {
		if (isset(receipts->missing, (receipts->newest - age) % RECEIPT_NUMBERS)) {
			setbit(summary->missing, age);
			summary->bytes = age / 8 + 1;
		}
	}
}

bool summary_settles(const struct summary *summary, uint64_t number)
{
	uint64_t age = summary->newest - number;

	return number <= summary->newest && (age >= 8 * summary->bytes || isclr(summary->missing, age));
}
