// SPDX-License-Identifier: Apache-2.0
#include "admission.h"

#include "link.h"
#include "log.h"
#include "path_manager.h"
#include "pm_request.h"

static uint32_t earlier_joins;
static bool raised;
static struct mnl_socket *events;

static int set_join_limit(uint32_t joins)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, MPTCP_PM_CMD_SET_LIMITS);

	mnl_attr_put_u32(request, MPTCP_PM_ATTR_SUBFLOWS, joins);
	return pm_send(request, NULL, NULL);
}

/* The userspace path manager refuses joins unless somebody listens to its events. Nobody needs to read them. */
static void listen_to_events(bool wanted)
{
	uint32_t group = pm_event_group();

	if (wanted && !events && (events = netlink_open(NETLINK_GENERIC)))
		wanted = !mnl_socket_setsockopt(events, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group));
	if (!wanted && events) {
		mnl_socket_close(events);
		events = NULL;
	}
}

bool admission_keep(void)
{
	uint32_t joins;
	int error = pm_kernel_join_limit(&joins);

	if (!error && joins < MAX_UPLINKS && !(error = set_join_limit(MAX_UPLINKS))) {
		earlier_joins = joins;
		raised = true;
	}
	listen_to_events(path_manager_is_userspace() && !path_manager_is_agent());
	return !error || log_error("cannot raise MPTCP's limit of subflows: %s", strerror(-error));
}

void admission_stop(void)
{
	listen_to_events(false);
	if (raised)
		set_join_limit(earlier_joins);
}
