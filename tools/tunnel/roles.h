/* SPDX-License-Identifier: Apache-2.0 */
/* Decides which of a terminal's links carry data, from their roles and from measurements. No system call or clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "link.h"

struct link_facts {
	enum role role;
	bool usable;       /* it has a subflow that works */
	uint32_t rtt_ms;   /* the least */
	uint32_t delay_ms; /* a meter's, in the worse direction */
	double bytes_per_s[DIRECTIONS];
};

struct standing {
	enum link_state state; /* LINK_DOWN, LINK_ACTIVE, LINK_STANDBY, LINK_DEMOTED or LINK_TRIAL */
	bool demoted, on_trial;
	bool proven; /* it is slow, but has been seen to add enough */
	bool flapping; /* that is why it was demoted */
	bool on_probation; /* it keeps dying, and waits while even a costlier link carries */
	uint32_t demotions, failed_trials;
	uint32_t its_delay_ms, best_delay_ms; /* at the last demotion */
	uint64_t due_ms;                      /* the end of the wait, or of the trial */
	uint64_t dragging_since_ms;
	double without_bytes_per_s[DIRECTIONS]; /* what the others carried when they were full, before the trial */
};

/* Of a link's subflow. */
struct life {
	uint64_t since_ms; /* 0 while it has none */
	uint32_t short_ones; /* in a row */
	bool just_ended_short; /* and not for the first time */
};

struct roles {
	uint64_t retry_ms; /* 0 for thirty times a trial's length */
	struct standing links[MAX_UPLINKS];
	struct life lives[MAX_UPLINKS];
	bool overflowing;
	uint64_t full_ms, needed_ms;              /* when the links last were full, and the overflow ones needed */
	double preferred_bytes_per_s[DIRECTIONS]; /* the most that the bond has carried, where it has been full */
};

/* Sets each link's `state`. `full` says where packets keep waiting. Some usable link, if there is one, always carries. */
void roles_decide(struct roles *roles, const struct link_facts *facts, size_t count, const bool full[DIRECTIONS],
		  uint64_t now_ms);
/* Forgets a link's deaths, once their cause is gone. */
void roles_pardon(struct roles *roles, size_t link);
/* Whether a link that is about to join should carry data from its first moment. */
bool roles_welcome(const struct roles *roles, const struct link_facts *links, size_t count, size_t link);

static inline bool carries(enum link_state state)
{
	return state == LINK_ACTIVE || state == LINK_TRIAL;
}
