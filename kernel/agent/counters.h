/* SPDX-License-Identifier: Apache-2.0 */
/* What the daemon counts. package/scmptcp-agent.8 explains each counter. */
#pragma once

#include <stdio.h>

#include "wire.h"

#define DAEMON_COUNTERS(X) \
	X(connections) \
	X(connections_seen) \
	X(connections_unmanaged) \
	X(commands_obeyed) \
	X(commands_bad_count) \
	X(commands_last_subflow) \
	X(commands_join_denied) \
	X(commands_expired) \
	X(commands_forged) \
	X(commands_replayed) \
	X(commands_reflected) \
	X(commands_without_keys) \
	X(commands_unknown_address) \
	X(relays_accepted) \
	X(relays_dropped) \
	X(joins_requested) \
	X(joins_established) \
	X(joins_failed) \
	X(joins_abandoned) \
	X(joins_accepted) \
	X(joins_over_limit) \
	X(subflows_refused) \
	X(subflows_evicted) \
	X(subflows_lost) \
	X(subflows_reopened) \
	X(subflows_silent) \
	X(subflows_stranded) \
	X(subflows_without_room) \
	X(addresses_announced) \
	X(addresses_withdrawn) \
	X(addresses_ignored) \
	X(requests_failed) \
	X(netlink_overruns) \
	X(connections_resumed) \
	X(connections_adopted)

struct daemon_counters {
	DAEMON_COUNTERS(COUNTER_FIELD)
	struct filter_counters shared; /* what the filters count too; the sum is printed */
};

extern struct daemon_counters counters;

/* Writes one line of JSON. */
void counters_print(FILE *out, const struct filter_counters *filters);
