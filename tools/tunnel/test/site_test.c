// SPDX-License-Identifier: Apache-2.0
/* Quotas, the overflow links' share and the rest of an idle connection. */
#include <math.h>
#include <sys/param.h>
#include <time.h>

#include "excess.h"
#include "meter.h"
#include "quota.h"
#include "rest.h"
#include "testing.h"

#define DAY_S 86400
#define US_PER_S UINT64_C(1000000)

static int64_t date(int year, int month, int day)
{
	return timegm(&(struct tm){ .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day });
}

static uint64_t amount(const char *text)
{
	uint64_t bytes;

	return quota_parse(text, &bytes) ? bytes : 0;
}

static void amounts_need_a_unit(void)
{
	static const char *const bad[] = { "", "20", "GB", "-1 GB", "0 GB", "1e3 MB", "0x10 GB", "1,5 GB", "1.2.3 GB", "inf GB",
					   "1001 TB", "5 GBit", ". GB" };
	char text[8] = "";

	CHECK(amount("20 GB") == 20000000000 && amount("1.5gb") == 1500000000 && amount("2 MiB") == 2 << 20);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		CHECK(!amount(bad[i]));
	for (size_t i = 0; i + 1 < sizeof(text); i++)
		text[i] = "0123456789. GTiB"[roll(17)];
	CHECK(amount(text) <= MAX_QUOTA_BYTES);
}

static void months_follow_each_other(void)
{
	int day = 1 + roll(31);
	int64_t now_s = date(2026, 1, 1) + roll(3000 * DAY_S);
	int64_t start_s = quota_month_start_s(day, now_s), end_s = quota_renewal_s(day, now_s);

	CHECK(start_s <= now_s && now_s < end_s && end_s - start_s >= 28 * DAY_S && end_s - start_s <= 31 * DAY_S);
	CHECK(quota_month_start_s(day, end_s - 1) == start_s && quota_month_start_s(day, end_s) == end_s);
	CHECK(quota_renewal_s(31, date(2028, 2, 1)) == date(2028, 2, 29));
	CHECK(quota_month_start_s(15, date(2027, 1, 14)) == date(2026, 12, 15));
}

static uint64_t add(struct account *account, uint64_t bytes, int64_t now_s)
{
	account_add(account, bytes, 15, now_s, 1);
	return account->present.bytes;
}

static void reboot(struct account *account)
{
	*account = (struct account){ account->day, account->present, account->other };
}

static void a_wrong_clock_loses_nothing(void)
{
	int64_t today_s = date(2027, 3, 20), behind_s = roll(date(2027, 3, 15)), ahead_s = date(2027, 5, 15) + roll(9999 * DAY_S);
	struct account account = { 0 };

	CHECK(add(&account, 1, roll(DAY_S)) == 1 && add(&account, 1, date(2027, 2, 20)) == 2);
	CHECK(add(&account, 100, today_s) == 100);
	reboot(&account);
	CHECK(add(&account, 10, behind_s) == 110 && add(&account, 0, today_s) == 110);
	reboot(&account);
	add(&account, 5, ahead_s);
	if (roll(2))
		reboot(&account);
	CHECK(add(&account, 0, today_s) == 115);
	reboot(&account);
	/* These bytes turn out to be April's. */
	CHECK(add(&account, 7, roll(DAY_S)) == 122 && add(&account, 0, date(2027, 4, 15)) == 7);
}

static void a_first_start_in_the_future_does_not_stop_renewals(void)
{
	struct account account = { 0 };

	add(&account, 9, date(2040, 1, 1));
	reboot(&account);
	add(&account, 0, date(2027, 3, 20));
	account_add(&account, 0, 15, date(2027, 3, 21), DAY_S);
	CHECK(account.present.bytes == 9 && add(&account, 0, date(2027, 4, 15)) == 0);
}

static void another_day_renews_nothing_by_itself(void)
{
	struct account account = { 0 };
	int64_t now_s = date(2027, 3, 1) + roll(60 * DAY_S);
	int day = 1 + roll(31);

	add(&account, 9, now_s);
	account_add(&account, 0, day, now_s, 1);
	CHECK(account.present.bytes == 9);
	account_add(&account, 0, day, quota_renewal_s(day, now_s), 1);
	CHECK(!account.present.bytes);
}

/* While the overflow link is open, it takes all that comes. Rates and fullness are seen late, as a terminal sees them. */
static void overflow_settles_at_the_excess(void)
{
	struct roles roles = { .links = { { LINK_ACTIVE }, { LINK_ACTIVE } } };
	struct link_facts links[] = { { ROLE_BOND }, { ROLE_OVERFLOW } };
	double demand = 11 + roll(20), fullness = 1, spilt = 0;
	struct excess excess = { 0 };
	enum direction way = roll(DIRECTIONS);
	uint64_t now_us = US_PER_S, until_us, open_ms = 0;

	links[0].bytes_per_s[way] = 10;
	for (int tick = 0; tick < 1200; tick++, now_us += 50000) {
		bool full[DIRECTIONS] = { 0 };
		double left = demand * (1 - excess.share);

		full[way] = (fullness = smooth(fullness, left > 10, 50000, 500000)) > 0.6;
		links[0].bytes_per_s[way] = smooth(links[0].bytes_per_s[way], MIN(left, 10), 50000, 500000);
		excess_update(&excess, &roles, links, 2, full, now_us);
		spilt += tick >= 200 ? demand * excess.share / 1000 : 0;
	}
	CHECK(spilt > demand - 10.5 && spilt < demand - 10 + 0.1 * demand);
	for (uint64_t at_us = now_us; at_us < now_us + EXCESS_PERIOD_US; at_us += 1000) {
		open_ms += excess_is_open(&excess, at_us, &until_us);
		CHECK(until_us > at_us);
	}
	CHECK(fabs(open_ms * 1000.0 / EXCESS_PERIOD_US - excess.share) < 0.04);
	roles.links[0].state = LINK_DOWN;
	excess_update(&excess, &roles, links, 2, (bool[DIRECTIONS]){ 0 }, now_us);
	CHECK(excess_is_open(&excess, now_us + roll(US_PER_S), &until_us) && until_us == UINT64_MAX);
}

static void a_peer_is_excused_for_one_rest_or_until_it_is_woken(void)
{
	uint64_t heard_us = US_PER_S, woken_us = heard_us + roll(2 * REST_S * US_PER_S);
	struct rest rest = { 0 };

	rest_follow(&rest, false, heard_us, heard_us);
	rest_follow(&rest, true, heard_us, heard_us);
	CHECK(!rest.excused_us);
	rest_follow(&rest, false, heard_us, woken_us);
	rest_follow(&rest, false, heard_us, woken_us + US_PER_S);
	CHECK(rest.excused_us == MIN(woken_us, heard_us + REST_S * US_PER_S));
}

int main(void)
{
	FOR_EACH_SEED(300) {
		amounts_need_a_unit();
		months_follow_each_other();
		a_wrong_clock_loses_nothing();
		a_first_start_in_the_future_does_not_stop_renewals();
		another_day_renews_nothing_by_itself();
		overflow_settles_at_the_excess();
		a_peer_is_excused_for_one_rest_or_until_it_is_woken();
	}
	puts("site_test: passed");
}
