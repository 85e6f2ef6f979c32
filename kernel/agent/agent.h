/* SPDX-License-Identifier: Apache-2.0 */
/* Feeds the kernel's events and the filters' reports to each connection's policy. */
#pragma once

#include "host.h"

/* Call agent_stop() even if this fails. `settings` must outlive the agent, which keeps its interfaces up to date. */
bool agent_start(struct settings *settings);
/* Undoes what the agent changed on the host, and returns whether it could. */
bool agent_stop(void);
/* Works until `fd` is readable. False if waiting failed. */
bool agent_run_until_readable(int fd);
