// SPDX-License-Identifier: Apache-2.0
#include "excess.h"

#include <sys/param.h>

#include "meter.h"

#define FIRST_SHARE 0.1
#define LEAST_SHARE 0.02 /* a shorter opening would pass unnoticed */
#define GROWTH_PER_S 0.4
#define PROBING_PER_S 0.02 /* the bond may be able to carry more than it has shown */
#define SHRINKING_PER_S 1.0 /* if the bond carried nothing */
#define NOISE 0.03
#define CAPACITY_MEMORY_US 2000000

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

		if (full[way])
			*capacity = smooth(*capacity, bond[way], elapsed_us, CAPACITY_MEMORY_US);
		if (full[way] || *capacity > 0)
			*capacity = MAX(*capacity, bond[way]);
		if (*capacity > 0)
			room = MIN(room, 1 - bond[way] / *capacity);
	}
	change_per_s = full[UP] || full[DOWN] ? GROWTH_PER_S : -PROBING_PER_S - SHRINKING_PER_S * MAX(room - NOISE, 0);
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
