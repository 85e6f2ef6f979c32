/* SPDX-License-Identifier: Apache-2.0 */
/* Keeps the filters on the named interfaces, ahead of other people's where the kernel allows it. */
#pragma once

#include "settings.h"

/* Takes the place of a killed agent's filters, or removes them. Call attachments_stop() even if this fails. */
bool attachments_start(const struct settings *settings);
/* Moves the filters of the settings' interface at `position` to the one that has its name now, if any. */
void attachments_move(int position, const struct interface *interface);
/* Nothing tells us when a program is put before ours, so call this now and then. */
void attachments_keep_lead(const struct settings *settings);
/* Removes the filters, those of a killed agent too. */
void attachments_stop(void);
