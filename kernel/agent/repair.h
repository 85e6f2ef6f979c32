/* SPDX-License-Identifier: Apache-2.0 */
/* Opens joins, and decides what follows when one fails or a subflow is lost. No address pair is given up for good. */
#pragma once

#include "connection.h"

enum failure {
	FAILURE_REJECTED, /* by the peer or by our kernel */
	FAILURE_NO_ROUTE,
	FAILURE_UNANSWERED,
};

void repair_open(struct connection *connection, struct subflow *subflow, uint64_t now_ms);
/* These two want the subflow again after a delay, or forget it. `reset` if the peer reset it. */
void repair_join_failed(struct connection *connection, struct subflow *subflow, enum failure failure, uint64_t now_ms);
void repair_subflow_gone(struct connection *connection, struct subflow *subflow, bool reset, uint64_t now_ms);
/* A link, an address or a route of the host has changed, so what failed before may work now. */
void repair_network_changed(struct connection *connection);

/* Closes the joins that have had no answer, and the silent subflows that the connection can do without. */
void repair_end_silence(struct connection *connection, uint64_t now_ms);
void repair_reopen(struct connection *connection, uint64_t now_ms);
/* Closes one subflow whose address is gone. False if there is none. */
bool repair_close_stranded(struct connection *connection);
