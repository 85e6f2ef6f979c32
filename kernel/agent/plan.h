/* SPDX-License-Identifier: Apache-2.0 */
/* The steps of plan.c that the rest of the policy shares. */
#pragma once

#include "policy.h"

static inline bool in_kernel(const struct subflow *subflow)
{
	return subflow->state >= SUBFLOW_REQUESTED;
}

static inline uint64_t earlier(uint64_t a_ms, uint64_t b_ms)
{
	return a_ms < b_ms ? a_ms : b_ms;
}

int plan_count_in_kernel(struct connection *connection);
/* Returns NULL if every place is taken. */
struct subflow *plan_add(struct connection *connection, const struct tuple *tuple, enum subflow_role role,
			 enum subflow_state state);
struct subflow *plan_find(struct connection *connection, const struct tuple *tuple);
void plan_forget(struct connection *connection, struct subflow *subflow);
/* Wants the subflow again after a delay if `retry` and the bounds allow that, and otherwise forgets it. */
void plan_join_failed(struct connection *connection, struct subflow *subflow, bool retry, uint64_t now_ms);
/* The interface of the address, or 0 if we do not know it. */
int plan_ifindex(const struct connection *connection, const struct address *local);
bool plan_works(struct connection *connection, const struct subflow *subflow);
bool plan_close(struct connection *connection, struct subflow *subflow);
/* True if a subflow other than `except`, which may be NULL, can carry the connection. */
bool plan_another_works(struct connection *connection, const struct subflow *except);
bool plan_may_join(const struct connection *connection, const struct tuple *pair);
