/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "config.h"

/* Runs a hub or a terminal until a signal ends it. It takes the configuration, which came from `path`. */
bool daemon_run(const char *path, struct config *config, EVP_PKEY *key);
