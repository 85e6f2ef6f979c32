/* SPDX-License-Identifier: Apache-2.0 */
/* Looks for what is wrong with the host, and says how to mend it. It changes nothing and needs no privilege. */
#pragma once

#include "address.h"
#include "findings.h"
#include "status.h"

struct inspection {
	struct settings *settings;
	const struct address *peer; /* to which routes are looked up; NULL for the default routes */
	enum presence presence;
	struct json_object *agent; /* its description, if it is running */
	struct findings findings;
};

#define check_note(inspection, ...) findings_note(&(inspection)->findings, __VA_ARGS__)

void check_host(struct inspection *inspection);
/* The parts of it that are in files of their own. */
void check_network(struct inspection *inspection);
void check_other_managers(struct inspection *inspection);
/* Only for `status`, so that a link which is down does not stand in the way of a restart. */
void check_health(struct inspection *inspection);

/*
 * The commands `check` and `status`, which return whether all is well. A running agent's interfaces and limit stand in
 * for `settings` if those name no interface, and always in `status`.
 */
bool check_command(struct settings *settings, const struct address *peer, bool json);
bool status_command(struct settings *settings, const struct address *peer, bool json);
