/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Decides which subflows of a connection to open and close. It makes no system call and has no clock: it is handed
 * the time and an event, and acts through `struct kernel`. After any event, here or in the three headers below, call
 * policy_advance().
 */
#pragma once

#include "addresses.h"
#include "obey.h"
#include "relay.h"

/*
 * `limit` is 1 to MAX_PATH_ID and counts the first subflow. The connection is connection_bytes(limit) of zeroed memory. It
 * must hold no pointer but `kernel`, because the next agent may take it over.
 */
void policy_begin(struct connection *connection, const struct kernel *kernel, uint32_t token, const struct tuple *first,
		  bool server, int limit);
void policy_end(struct connection *connection);

/* Both ends have the keys. */
void policy_established(struct connection *connection, uint64_t now_ms);

/* One of our joins sent its SYN. The policy now owns the lease. */
void policy_join_sent(struct connection *connection, const struct tuple *tuple, const struct path_lease *lease,
		      uint64_t now_ms);
void policy_subflow_established(struct connection *connection, const struct tuple *tuple, uint64_t now_ms);
void policy_subflow_closed(struct connection *connection, const struct tuple *tuple, enum ending ending, uint64_t now_ms);

/* After lost events: report each subflow that the kernel has, then end the audit. That is false if the connection is over. */
void policy_audit_subflow(struct connection *connection, const struct tuple *tuple, bool connecting, uint64_t now_ms);
bool policy_audit_end(struct connection *connection, uint64_t now_ms);

/* Does what is due, and returns when to be called again, or NEVER. */
uint64_t policy_advance(struct connection *connection, uint64_t now_ms);
