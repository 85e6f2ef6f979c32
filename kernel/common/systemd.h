/* SPDX-License-Identifier: Apache-2.0 */
/* Readiness, and the descriptors that systemd holds from one agent to the next. Without systemd, these do nothing. */
#pragma once

void systemd_ready(void);
/* Has systemd hold `fd` in place of what it holds under that name. */
void systemd_keep(const char *name, int fd);
void systemd_drop(const char *name);
/* What it held for us under that name, or -1. Ask once for each name. */
int systemd_take(const char *name);
