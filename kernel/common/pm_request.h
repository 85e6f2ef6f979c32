/* SPDX-License-Identifier: Apache-2.0 */
/* Requests to MPTCP's path managers, over generic netlink. They return 0 or a negative errno. */
#pragma once

#include "address.h"
#include "netlink.h"

#include <linux/mptcp.h>

struct endpoint {
	const struct address *address;
	__be16 port;
	uint8_t id;
	uint32_t flags;
	int ifindex;
};

uint16_t pm_family(void);
struct nlmsghdr *pm_begin(void *buffer, uint8_t command);
int pm_send(struct nlmsghdr *request, mnl_cb_t on_reply, void *context);
/* With a token it is for one connection of the userspace path manager, with 0 for the kernel's. `remote` may be NULL. */
int pm_command(uint8_t command, uint32_t token, int family, const struct endpoint *local, const struct endpoint *remote);

/* These two need no privilege. The group is 0 if the kernel has none. */
uint32_t pm_event_group(void);
/* The joins that a connection may have under the kernel's own path manager. */
int pm_kernel_join_limit(uint32_t *joins);
