/* SPDX-License-Identifier: Apache-2.0 */
/* What a `check` command found on the host, and how to mend it. */
#pragma once

#include <stdbool.h>

#include "output.h"

enum level {
	LEVEL_OK,
	LEVEL_WARNING, /* it works, but not in every case */
	LEVEL_FAULT,
};

struct findings {
	struct json_object *list; /* each with check, level, message and remedy */
	enum level worst;
};

/* `remedy` is NULL if the level is LEVEL_OK. */
void findings_note(struct findings *findings, const char *check, enum level level, const char *remedy,
		   const char *format, ...) __attribute__((format(printf, 5, 6)));
/* Notes whether MPTCP is on. False if the kernel has none. */
bool findings_check_mptcp(struct findings *findings);
/* Without `all`, only those that need mending. */
void findings_print(const struct findings *findings, bool all);
