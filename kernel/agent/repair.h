/* SPDX-License-Identifier: Apache-2.0 */
/* What follows when a join fails or a subflow is lost. */
#pragma once

#include "policy.h"

enum failure {
	FAILURE_REJECTED, /* by the peer or by our kernel */
	FAILURE_NO_ROUTE,
	FAILURE_UNANSWERED,
};

/* These two want the subflow again after a delay, or forget it. `reset` if the peer reset it. */
void repair_join_failed(struct connection *connection, struct subflow *subflow, enum failure failure, uint64_t now_ms);
void repair_subflow_gone(struct connection *connection, struct subflow *subflow, bool reset, uint64_t now_ms);
/* A link, an address or a route of the host has changed, so what failed before may work now. */
void repair_network_changed(struct connection *connection);

void repair_end_silent_joins(struct connection *connection, uint64_t now_ms);
void repair_reopen(struct connection *connection, uint64_t now_ms);
/* Gives every pair another turn if the connection has nothing else to hope for. */
void repair_last_resort(struct connection *connection);
/* Closes one subflow whose address is gone. False if there is none. */
bool repair_close_stranded(struct connection *connection);
