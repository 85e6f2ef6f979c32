/* SPDX-License-Identifier: Apache-2.0 */
/* Questions about a connection's subflows, and the simplest steps with them. The rest of the policy builds on these. */
#pragma once

#include "connection.h"

static inline bool in_kernel(const struct subflow *subflow)
{
	return subflow->state >= SUBFLOW_REQUESTED;
}

/* The kernel has it, we know its port, and we have not closed it. */
static inline bool is_live(const struct subflow *subflow)
{
	return subflow->state == SUBFLOW_CONNECTING || subflow->state == SUBFLOW_ESTABLISHED;
}

static inline bool awaits_repair(const struct subflow *subflow)
{
	return subflow->state == SUBFLOW_WANTED && subflow->lost;
}

/* A repair whose first join has failed. */
static inline bool is_overdue(const struct subflow *subflow)
{
	return subflow->lost && subflow->state != SUBFLOW_ESTABLISHED && subflow->attempts > in_kernel(subflow);
}

/* It stays only until another works, and goes on if its address or its path returns first. */
static inline bool is_given_up(const struct subflow *subflow)
{
	return subflow->stranded || subflow->silent;
}

/* A subflow that may never work does not keep others from being wanted. */
static inline bool holds_place(const struct subflow *subflow)
{
	return subflow->state != SUBFLOW_UNUSED && !is_given_up(subflow) && !subflow->trial && !awaits_repair(subflow);
}

static inline uint64_t earlier(uint64_t a_ms, uint64_t b_ms)
{
	return a_ms < b_ms ? a_ms : b_ms;
}

/* Returns NULL if every place is taken. */
struct subflow *subflow_add(struct connection *connection, const struct tuple *tuple, enum subflow_role role,
			 enum subflow_state state);
struct subflow *subflow_find(struct connection *connection, const struct tuple *tuple);
void subflow_forget(struct connection *connection, struct subflow *subflow);
/* Notes that the controller does not want the subflow. */
void subflow_refused(struct connection *connection, const struct subflow *subflow);
/* True if the controller has closed subflows to the address and none is left, as before the address goes. */
bool connection_deserted(struct connection *connection, const struct remote_address *remote);
/* The id of an address that the host has, or -1. */
int connection_address_id(const struct connection *connection, const struct address *local);
/* The remote address of a pair whose ends both allow joins, or NULL. */
struct remote_address *connection_remote(struct connection *connection, const struct tuple *pair);
/* The interface of the address, or 0 if we do not know it. */
int connection_ifindex(const struct connection *connection, const struct address *local);
bool connection_on_backup(const struct connection *connection, const struct address *local);
bool subflow_works(struct connection *connection, const struct subflow *subflow);
bool subflow_close(struct connection *connection, struct subflow *subflow);
/* True if a subflow other than `except`, which may be NULL, can carry the connection. */
bool another_works(struct connection *connection, const struct subflow *except);
bool connection_may_join(struct connection *connection, const struct tuple *pair, enum subflow_role role);
/* True if the pair has its own subflow, or one on its way, other than `except`. */
bool connection_serves(struct connection *connection, const struct tuple *pair, const struct subflow *except);
int connection_free_path_ids(struct connection *connection);
/* How many more subflows the kernel may be asked for, trials aside. */
int connection_room(struct connection *connection);
/* Sends an ACK on it, and then `option` unless that is NULL. */
void subflow_send(struct connection *connection, const struct subflow *subflow, const struct ack_option *option);
