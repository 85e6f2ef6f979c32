// SPDX-License-Identifier: Apache-2.0
#include "excess.h"

#include <sys/param.h>

#include "meter.h"

#define FIRST_SHARE 0.1
#define LEAST_SHARE 0.02 /* a shorter opening would pass unnoticed */
#define GROWTH_PER_S 0.4
#define HEADROOM 0.05 /* of the bond's capacity, or steady traffic would keep all its queues filled */
#define SETTLING_PER_S 1.0
#define PROBING_PER_S2 0.0005 /* ever faster, since the bond may be able to carry far more than it has shown */
#define CAPACITY_MEMORY_US 500000

void excess_update(struct excess *excess, const struct roles *roles, const struct link_facts *links, size_t count,
		   const bool full[DIRECTIONS], uint64_t now_us)
{
	uint64_t elapsed_us = now_us - excess->updated_us;
	double bond[DIRECTIONS] = { 0 }, room = 1, change_per_s;
	bool carrying[ROLES] = { 0 };

	for (size_t i = 0; i < count; i++) {
		carrying[links[i].role] |= carries(roles->links[i].state);
		for (int way = 0; way < DIRECTIONS; way++)
			bond[way] += links[i].role == ROLE_BOND ? links[i].bytes_per_s[way] : 0;
	}
	if (!carrying[ROLE_BOND] || !carrying[ROLE_OVERFLOW]) {
		excess->rationed = false;
		return;
	}
	if (!excess->rationed) {
		*excess = (struct excess){ .rationed = true, .share = FIRST_SHARE };
		elapsed_us = 0;
	}
	for (int way = 0; way < DIRECTIONS; way++) {
		double *capacity = &excess->capacity_bytes_per_s[way];

		if (full[way]) {
			excess->full_us[way] = now_us;
			*capacity = *capacity ?: bond[way];
		}
		if (full[way] || (*capacity > 0 && bond[way] > *capacity))
			*capacity = smooth(*capacity, bond[way], elapsed_us, CAPACITY_MEMORY_US);
		else if (*capacity < 2 * bond[way])
			*capacity *= 1 + PROBING_PER_S2 * (now_us - excess->full_us[way]) / 1e6 * elapsed_us / 1e6;
		if (*capacity > 0)
			room = MIN(room, 1 - bond[way] / *capacity);
	}
	change_per_s = full[UP] || full[DOWN] ? GROWTH_PER_S : SETTLING_PER_S * (HEADROOM - room);
	excess->share = MIN(MAX(excess->share + change_per_s * elapsed_us / 1e6, 0), 1);
	excess->updated_us = now_us;
}

bool excess_is_open(const struct excess *excess, uint64_t now_us, uint64_t *until_us)
{
	uint64_t begun_us = now_us - now_us % EXCESS_PERIOD_US, closing_us = begun_us + excess->share * EXCESS_PERIOD_US;

	*until_us = UINT64_MAX;
	if (!excess->rationed || excess->share > 1 - LEAST_SHARE)
		return true;
	if (excess->share < LEAST_SHARE)
		return false;
	*until_us = now_us < closing_us ? closing_us : begun_us + EXCESS_PERIOD_US;
	return now_us < closing_us;
}
