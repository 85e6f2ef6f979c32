/* SPDX-License-Identifier: Apache-2.0 */
/* Brings the table in line with the kernel's sockets: at the start, and after lost events. */
#pragma once

#include "connection.h"
#include "pm.h"

/* What the audit does in place of lost events. */
struct audit_handlers {
	/* NULL if there is no room for the connection. */
	struct connection *(*manage)(const struct pm_event *event);
	void (*subflow_ready)(struct connection *connection, const struct tuple *tuple);
};

void audit_request(const struct audit_handlers *handlers);
/* Does what is due, and returns when to be called again, or NEVER. Call it only when no event is waiting. */
uint64_t audit_advance(uint64_t now_ms);
