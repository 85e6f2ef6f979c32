/* SPDX-License-Identifier: Apache-2.0 */
/* Writes wg-quick's files for one WireGuard tunnel under each link of a terminal, and for their end at the hub. */
#pragma once

#include "config.h"

struct wireguard_plan {
	const char *folder;
	const char *name;      /* of the terminal, for the hub's interface */
	struct prefix network; /* the tunnels' own addresses, which no other terminal of the hub may use */
	int port;              /* on the hub, for this terminal alone */
	char **links;          /* none stands for all */
	size_t link_count;
};

/* Says what is wrong with a plan for these settings. */
bool wireguard_plan_fits(const struct wireguard_plan *plan, const struct settings *settings);
/* It runs on the terminal, whose routes and MTUs it reads. It changes nothing there, and replaces no file. */
bool wireguard_command(const struct wireguard_plan *plan, const struct settings *settings, bool json);
