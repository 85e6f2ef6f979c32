/* SPDX-License-Identifier: Apache-2.0 */
/* A daemon's user and capabilities. Each of these says what is wrong when it returns false. */
#pragma once

#include <stdbool.h>

/* `to_load` if BPF programs are to be loaded. */
bool privileges_suffice(bool to_load);
/* If we are root and the directory is another user's, becomes that user and keeps the capabilities. */
bool privileges_become_owner(const char *directory);
/* Gives up, for good, every capability but CAP_NET_ADMIN, which each request to the path manager needs. */
bool privileges_drop(void);
