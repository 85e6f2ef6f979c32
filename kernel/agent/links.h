/* SPDX-License-Identifier: Apache-2.0 */
/* Watches the host's interfaces, addresses and routes over rtnetlink. */
#pragma once

#include "connection.h"
#include "host.h"

#define MAX_HOST_ADDRESSES 512 /* shared evenly among the interfaces */

struct host_addresses {
	size_t count;
	struct local_address addresses[MAX_HOST_ADDRESSES];
};

/* Called when the name at `position` in the settings has passed to another interface, or to none. */
typedef void (*interface_handler)(int position, const struct interface *interface);

bool links_start(struct settings *settings, interface_handler on_replaced);
int links_fd(void);
/* True if anything has changed since the last refresh. */
bool links_changed(void);
void links_refresh(void);
/* The global addresses of the named interfaces that are up and have a carrier, as of the last refresh. Backups last. */
const struct host_addresses *links_addresses(void);
/* NULL unless it is among those. */
const struct local_address *links_find(const struct address *address);
bool links_is_named(int ifindex);
