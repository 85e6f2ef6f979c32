// SPDX-License-Identifier: Apache-2.0
#include "receipts.h"

#include <string.h>
#include <sys/param.h>

/* By whole bytes where it can, or a peer whose numbers leap could take the time of all the others. */
static void mark_missing(struct receipts *receipts, uint64_t first, size_t count)
{
	for (size_t done = 0; done < count;) {
		size_t at = (first + done) % RECEIPT_NUMBERS, bytes = at % 8 ? 0 : MIN(count - done, RECEIPT_NUMBERS - at) / 8;

		setbit(receipts->missing, at);
		memset(receipts->missing + at / 8, 0xff, bytes);
		done += MAX(8 * bytes, 1);
	}
}

bool receipts_admit(struct receipts *receipts, uint64_t number)
{
	if (number > receipts->newest) {
		mark_missing(receipts, receipts->newest + 1, MIN(number - receipts->newest - 1, RECEIPT_NUMBERS));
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
