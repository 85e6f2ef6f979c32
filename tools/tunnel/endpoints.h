/* SPDX-License-Identifier: Apache-2.0 */
/* The settings of the kernel's path manager. They hold for the whole namespace, so what we change is restored. */
#pragma once

#include "pm_request.h"

/* Allows as many joins as the kernel can. Says what is wrong when it returns false. */
bool endpoints_start(void);
void endpoints_stop(void);
/* Sets aside any endpoint that the host has for this address, so that the kernel joins from it only when we say. */
void endpoints_claim(const struct address *address);
/* Makes the kernel open a subflow from the address, unless it has one. Sets the id; returns 0 or a negative errno. */
int endpoint_add(struct endpoint *endpoint);
/* Does nothing if the id is 0, and sets it to that. */
void endpoint_remove(struct endpoint *endpoint);
/* Sends MP_PRIO, even if that changes nothing here. */
void endpoint_set_backup(struct endpoint *endpoint, bool backup);
