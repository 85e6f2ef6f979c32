/* SPDX-License-Identifier: Apache-2.0 */
/* The network namespace that the agent runs in: its settings, interfaces and addresses. */
#pragma once

#include "policy.h"

#define MAX_INTERFACES 16
#define MAX_HOST_ADDRESSES 64

struct interface {
	const char *name;
	int index;
	bool ethernet; /* or else its packets begin with their IP header */
};

struct settings {
	int max_subflows;
	int interface_count;
	struct interface interfaces[MAX_INTERFACES];
};

/* Each of these says what is wrong when it returns false. */
bool host_find_interface(const char *name, struct interface *interface);
bool host_start(void);
bool host_take_path_manager(void);
bool host_restore_path_manager(void);

/* Lists the interfaces' global addresses that are fit for new subflows, and returns how many. */
size_t host_addresses(const struct settings *settings, struct local_address addresses[MAX_HOST_ADDRESSES]);
