/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What the next agent needs if this one is killed: its changes to the host, and its connections. Both live in a mapped
 * file, so there is no moment at which the file is behind, and a replay counter is stored before its command is obeyed.
 */
#pragma once

#include "connection.h"
#include "settings.h"

#define MAX_CONNECTIONS 16384
#define MAX_CHANGED_SYSCTLS 4
#define MAX_KEPT_MAPS 8
#define SYSCTL_BYTES 32

/* Every release must be able to undo what an earlier one did, so this layout only ever grows at its end. */
struct changes {
	struct changed_sysctl {
		char path[64]; /* empty if the entry is free */
		char old_value[SYSCTL_BYTES];
	} sysctls[MAX_CHANGED_SYSCTLS];
	struct attachment {
		int32_t ifindex; /* 0 if the entry is free */
		uint32_t made_qdisc;
	} attachments[MAX_INTERFACES];
	uint32_t tcx_ids[MAX_INTERFACES][2]; /* each attachment's programs for ingress and egress, or 0 */
};

/*
 * Takes over the state of this network namespace, which the caller must have locked. If the directory cannot be used
 * it says so, and keeps the state in memory. `limit` is that of new connections. With `must_read`, a state that cannot
 * be trusted is an error, and is left as it is.
 */
bool state_open(const char *directory, int limit, bool must_read);
bool state_outlives_us(void);
/* Deletes the file. */
void state_remove(void);

/* Empty until state_open. */
struct changes *state_changes(void);
/* The ids of the filters' maps: at first those of a killed agent of this version, or zeros. */
uint32_t *state_map_ids(void);

/* Visits the connections that were inherited. Their `kernel` is stale. */
void state_each_connection(void (*visit)(struct connection *connection));
/* Zeroed room for a connection, or NULL. It is inherited once it has a limit. */
struct connection *state_allocate(void);
void state_release(struct connection *connection);
