// SPDX-License-Identifier: Apache-2.0
#include "health.h"

#include "subflows.h"

static void add_pair(struct link_health *health, const struct remote_address *remote, uint8_t bit)
{
	if (remote->unrouted & bit)
		health->unrouted++;
	else if (remote->failed & remote->rejected & bit)
		health->rejected++;
	else if (remote->failed & bit)
		health->unanswered++;
}

void health_add(struct link_health *health, struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_UNUSED || connection_ifindex(connection, &subflow->tuple.local) != health->ifindex)
			continue;
		if (subflow->silent || is_overdue(subflow))
			health->unanswered++;
		else
			health->subflows += subflow->state == SUBFLOW_ESTABLISHED;
	}
	for (int id = 0; !connection->server && id < connection->local_count; id++) {
		bool may_join = false;

		if (!connection->locals[id].present || connection->locals[id].ifindex != health->ifindex)
			continue;
		FOR_EACH_REMOTE(remote, connection) {
			may_join |= remote->usable;
			if (remote->usable)
				add_pair(health, remote, 1 << id);
		}
		health->denied += !may_join;
	}
}
