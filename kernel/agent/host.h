/* SPDX-License-Identifier: Apache-2.0 */
/* The network namespace that the agent runs in: its settings and interfaces. */
#pragma once

#include "kernel.h"
#include "settings.h"

/* Each of these says what is wrong when it returns false. */
bool host_find_interface(const char *name, struct interface *interface);
/* Call this before changing a setting. It keeps the first value in the state. */
bool host_note(const char *path);
bool host_take_path_manager(void);
/* Or else three lost SYNs, as on a modem that is still starting, switch MPTCP off on every link for an hour. */
bool host_keep_mptcp_on(void);
/* Gives one setting, or all of them, the value that it had before the first agent. */
bool host_reset(const char *path);
bool host_reset_all(void);
