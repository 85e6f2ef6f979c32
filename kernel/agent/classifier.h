/* SPDX-License-Identifier: Apache-2.0 */
/* Our filters in an interface's clsact qdisc, where the kernel has no tcx. */
#pragma once

#include "settings.h"
#include "state.h"

/* Replaces a killed agent's filters in place. `program_fds` are for ingress and egress. Says what is wrong if it fails. */
bool classifier_attach(const struct interface *interface, const int program_fds[2], struct attachment *attachment);
/* Moves the filter before all others if it can. False if it is not there at all. */
bool classifier_lead(int ifindex, bool egress, int program_fd);
/* Removes the qdisc too if an agent added it, unless somebody else has come to use it. */
void classifier_detach(struct attachment *attachment);
