/* SPDX-License-Identifier: Apache-2.0 */
/* Makes a hub's kernel accept the terminals' joins. */
#pragma once

#include <stdbool.h>

/* Call it now and then, since others may change the settings. Says what is wrong when it returns false. */
bool admission_keep(void);
void admission_stop(void);
