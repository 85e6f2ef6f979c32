/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Turns MPTCP on for programs that never ask for it, by preloading a library into them. BPF can change a socket's
 * protocol too, but only from Linux 6.6, and through a hook that every socket on the machine passes.
 */
#pragma once

#include "settings.h"

/* As a systemd generator: writes a drop-in for each of the settings' services into `directory`. */
bool services_generate(const struct settings *settings, const char *directory);
/* True if systemd has run the generator since the service was named. */
bool services_generated(const char *service);
/* Replaces this process with the command. Returns only if it cannot, after saying why. */
void services_run(char *const command[]);
