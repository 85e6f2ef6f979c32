/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "config.h"

/* Prints what is wrong with the host for this configuration, and how to mend it. It changes and sends nothing. */
bool check_command(struct config *config, bool json);
