/* SPDX-License-Identifier: Apache-2.0 */
/* Feeds the kernel's events and the filters' reports to each connection's policy. */
#pragma once

#include "settings.h"

/* Call agent_stop() even if this fails. `settings` must outlive the agent, which keeps its interfaces up to date. */
bool agent_start(struct settings *settings);
/* Undoes what this agent and any killed one changed on the host, and returns whether it could. */
bool agent_stop(void);
/* The same for an agent that has not started. */
bool agent_restore(const struct settings *settings);
/* Works until `fd` is readable. False if waiting failed. */
bool agent_run_until_readable(int fd);
