/* SPDX-License-Identifier: Apache-2.0 */
/* The kernel's userspace path manager, over generic netlink. Requests return 0 or a negative errno. */
#pragma once

#include <stdint.h>

#include "pm_request.h"

struct pm_event {
	enum mptcp_event_type type;
	uint32_t token;
	struct tuple tuple; /* only its remote end in MPTCP_EVENT_ANNOUNCED */
	uint8_t remote_id;
	uint8_t error; /* the errno with which a subflow ended, or 0 */
	bool server;
	bool joins_denied; /* to the address and port of the first subflow */
};

enum pm_result {
	PM_EVENT,
	PM_EMPTY,
	PM_OVERRUN, /* events were lost */
};

bool pm_start(void);
/* Lets go of the events for good. */
void pm_stop(void);
int pm_event_fd(void);
enum pm_result pm_next_event(struct pm_event *event);

int pm_open(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup);
int pm_close(uint32_t token, const struct tuple *tuple);
/* Makes the subflow send a pure ACK with MP_PRIO. */
int pm_set_backup(uint32_t token, const struct tuple *tuple, bool backup);
/* Linux notes a subflow's backup flag for its address too, and 6.1 gives that to later joins. This takes it back. */
void pm_clear_address_backup(uint32_t token, const struct address *address);
int pm_announce(uint32_t token, const struct address *address, __be16 port, uint8_t address_id, bool backup);
/* Fails once any subflow of the address has been closed, which makes Linux forget its id. */
int pm_withdraw(uint32_t token, uint8_t address_id);
bool pm_exists(uint32_t token);
