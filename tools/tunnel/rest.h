/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Lets an idle connection rest, since its links may be paid for by the byte. No system call or clock.
 *
 * An end that has had nothing to do for a while says in its reports that it is quiet. While the last reports of both say
 * so, they report seldom. A peer that never says it gets a report each second.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define QUIET_AFTER_S 3
#define REST_S 25 /* between reports, and short enough for a NAT that forgets after 30 s */

struct rest {
	uint64_t stirred_us; /* by a packet, or by news of the links */
	uint64_t excused_us; /* the peer owed no report until then */
	bool resting;
};

static inline bool rest_is_quiet(const struct rest *rest, uint64_t now_us)
{
	return now_us >= rest->stirred_us + QUIET_AFTER_S * UINT64_C(1000000);
}

static inline void rest_follow(struct rest *rest, bool both_quiet, uint64_t heard_us, uint64_t now_us)
{
	uint64_t owed_us = heard_us + REST_S * UINT64_C(1000000);

	if (rest->resting)
		rest->excused_us = now_us < owed_us ? now_us : owed_us;
	rest->resting = both_quiet;
}
