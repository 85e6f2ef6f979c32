/* SPDX-License-Identifier: Apache-2.0 */
/* What the kernel knows about subflows right now, from socket diagnostics. */
#pragma once

#include <stdint.h>

#include "address.h"

struct subflow_facts {
	struct tuple tuple;
	uint32_t cookie[2]; /* names this socket and no other, ever */
	int ifindex;        /* that it is bound to, or 0 */
	uint8_t local_id, remote_id;
	uint32_t token;
	uint32_t peer_syn_sequence;
	uint32_t rtt_ms;
	uint32_t idle_ms; /* since data was last sent or received */
	uint32_t silent_ms; /* since the peer was last heard */
	bool first;
	bool outgoing; /* this host opened it */
	bool connecting;
	bool backup;      /* at our request */
	bool peer_backup; /* at the peer's */
	bool fully_established; /* the peer has accepted it too */
	bool timing_out;
	bool closing;
};

typedef void (*diag_visitor)(const struct subflow_facts *facts, void *context);

bool diag_start(void);
/* False if there is no such subflow. A subflow that is bound to an interface is found only with that ifindex. */
bool diag_find(const struct tuple *tuple, int ifindex, struct subflow_facts *facts);
/* The TCP state of the socket that has this tuple, or else of a listener for it. Or a negative errno. */
int diag_state(const struct tuple *tuple, int ifindex);
/* Visits every subflow in the namespace. `visit` must not call diag_find. False if the list is incomplete. */
bool diag_list(diag_visitor visit, void *context);
/* Resets a subflow, under either path manager. Returns 0 or a negative errno. */
int diag_abort(const struct subflow_facts *facts);
/* True if either end has shut down its sending side. False too if the kernel has no MPTCP diagnostics. */
bool diag_is_closing(uint32_t token);
