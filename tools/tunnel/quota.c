// SPDX-License-Identifier: Apache-2.0
#include "quota.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define EARLIEST_S 1735689600 /* 2025: a clock before that has not been set */
#define LATEST_S 253370764800 /* 9999 */
#define BELIEVED_AFTER_S 3600 /* by then a time server would have corrected it */

bool quota_parse(const char *text, uint64_t *bytes)
{
	static const struct {
		const char *name;
		double bytes;
	} units[] = { { "B", 1 },	  { "kB", 1e3 },      { "MB", 1e6 },	  { "GB", 1e9 },     { "TB", 1e12 },
		      { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, { "TiB", 0x1p40 } };
	char *end;
	double number = strtod(text, &end);

	if (end != text + strspn(text, "0123456789."))
		return false;
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		double total = number * units[i].bytes;

		if (!strcasecmp(end + strspn(end, " \t"), units[i].name) && total >= 1 && total <= MAX_QUOTA_BYTES)
			return (*bytes = total + 0.5);
	}
	return false;
}

/* In the calendar month that lies `months` after that of `now_s`. */
static int64_t day_s(int day, int64_t now_s, int months)
{
	struct tm now, wanted, last;
	time_t wanted_s, last_s;

	gmtime_r(&(time_t){ now_s }, &now);
	wanted = (struct tm){ .tm_year = now.tm_year, .tm_mon = now.tm_mon + months, .tm_mday = day };
	last = (struct tm){ .tm_year = now.tm_year, .tm_mon = now.tm_mon + months + 1, .tm_mday = 0 };
	wanted_s = timegm(&wanted);
	last_s = timegm(&last);
	return wanted_s < last_s ? wanted_s : last_s;
}

int64_t quota_month_start_s(int day, int64_t now_s)
{
	return day_s(day, now_s, day_s(day, now_s, 0) > now_s ? -1 : 0);
}

int64_t quota_renewal_s(int day, int64_t now_s)
{
	return day_s(day, now_s, day_s(day, now_s, 0) > now_s ? 0 : 1);
}

static void enter(struct account *account, int64_t start_s, uint64_t carried_bytes)
{
	struct month left = account->present;

	account->present = start_s == account->other.start_s ? account->other : (struct month){ start_s, 0 };
	account->present.bytes += carried_bytes;
	account->other = left;
	account->begun_here = true;
}

/* Whether a clock that is behind the present month shows that this began by mistake. */
static bool was_ahead(const struct account *account, int64_t start_s, uint64_t running_s)
{
	const struct month *other = &account->other;

	if (start_s < other->start_s && other->start_s < account->present.start_s)
		return false;
	return account->begun_here || running_s - account->behind_since_s >= BELIEVED_AFTER_S ||
	       (start_s == other->start_s && quota_renewal_s(account->day, start_s) < account->present.start_s);
}

/* What was used under the old day may belong to the month of the new one, so it stays. */
static void change_day(struct account *account, int day, int64_t now_s)
{
	if (account->day && quota_month_start_s(account->day, now_s) == account->present.start_s)
		account->present.start_s = quota_month_start_s(day, now_s);
	account->day = day;
}

void account_add(struct account *account, uint64_t bytes, int day, int64_t now_s, uint64_t running_s)
{
	int64_t start_s = now_s < EARLIEST_S || now_s > LATEST_S ? 0 : quota_month_start_s(day, now_s);

	if (start_s && day != account->day)
		change_day(account, day, now_s);
	if (start_s < account->present.start_s && !account->behind_since_s)
		account->behind_since_s = running_s;
	if (start_s > account->present.start_s)
		enter(account, start_s, account->present.start_s ? account->undated_bytes : account->present.bytes);
	else if (start_s && start_s < account->present.start_s && was_ahead(account, start_s, running_s))
		enter(account, start_s, account->present.bytes);
	account->present.bytes += bytes;
	account->undated_bytes += bytes;
	if (start_s == account->present.start_s)
		account->undated_bytes = account->behind_since_s = 0;
}
