/* SPDX-License-Identifier: Apache-2.0 */
/* The words for a terminal's links. Reports carry these numbers, so new ones go at the end. */
#pragma once

#include <stdint.h>

#define MAX_UPLINKS 8   /* the most joins that the kernel accepts; linux/netlink.h takes the name MAX_LINKS */
#define MAX_SUBFLOWS 16 /* that are looked at; the agent opens at most 15 */
#define LINK_NAME_BYTES 16

/* In the order of preference. */
enum role { ROLE_BOND, ROLE_OVERFLOW, ROLE_BACKUP, ROLES };
enum link_state { LINK_DOWN, LINK_JOINING, LINK_STRIPPED, LINK_ACTIVE, LINK_STANDBY, LINK_DEMOTED, LINK_TRIAL, LINK_STATES };
/* Up is from the terminal to the hub. */
enum direction { UP, DOWN, DIRECTIONS };

/* What `status` shows of a link, at either end. */
struct link_view {
	char name[LINK_NAME_BYTES];
	enum role role;
	enum link_state state;
	uint8_t subflows;
	uint32_t demotions, rtt_us;
	uint64_t bytes_per_s[DIRECTIONS], bytes[DIRECTIONS];
};

static inline const char *role_name(enum role role)
{
	return (const char *[]){ "bond", "overflow", "backup" }[role];
}

static inline const char *link_state_name(enum link_state state)
{
	return (const char *[]){ "down", "joining", "stripped", "active", "standby", "demoted", "trial" }[state];
}
