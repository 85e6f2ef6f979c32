/* SPDX-License-Identifier: Apache-2.0 */
/* Who opens a connection's subflows, and the settings of the namespace that decide it. */
#pragma once

#include <stdbool.h>

/* Whether new connections get the userspace path manager. */
bool path_manager_is_userspace(void);
/* Whether they do, and an agent runs to serve them. */
bool path_manager_is_agent(void);
/* An MPTCP socket whose subflows are opened only on request, whatever endpoints the host has. Or -1, with errno. */
int path_manager_own_socket(int family, int type);
/* Why the last such socket was an ordinary one after all, or NULL. */
const char *path_manager_failure(void);
/* After some connection's SYNs were lost, Linux makes no MPTCP connection for an hour. This ends that hour. */
bool path_manager_end_black_hole(void);
