/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Keeps overflow links to what the bond cannot carry. No system call or clock.
 *
 * Linux shares data among all subflows that are not backups, and has no weights. So overflow links are open for only a part
 * of each short period. That part grows while packets keep waiting, and shrinks while the bond has room. The hub needs to
 * know nothing of this, since a subflow's priority holds for both ends.
 */
#pragma once

#include "roles.h"

#define EXCESS_PERIOD_US 60000

struct excess {
	bool rationed; /* overflow links carry beside the bond */
	double share;  /* of the time, while they are rationed */
	double capacity_bytes_per_s[DIRECTIONS]; /* the bond's, where it has been full */
	uint64_t full_us[DIRECTIONS], updated_us;
};

/* Call it after each decision of the roles. */
void excess_update(struct excess *excess, const struct roles *roles, const struct link_facts *links, size_t count,
		   const bool full[DIRECTIONS], uint64_t now_us);
/* Whether overflow links that carry are to take data now, and until when that holds. */
bool excess_is_open(const struct excess *excess, uint64_t now_us, uint64_t *until_us);
