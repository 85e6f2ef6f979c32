// SPDX-License-Identifier: Apache-2.0
#include "join.h"

#include <errno.h>

/* Above an agent's. They rotate, so that the hub does not take a new subflow for a dead one. */
#define FIRST_ID 200
#define IDS 50

static bool taken[IDS];

static int command(uint8_t what, uint32_t token, const struct tuple *tuple, struct endpoint local)
{
	struct endpoint remote = { .address = &tuple->remote, .port = tuple->remote_port };

	local.address = &tuple->local;
	local.port = tuple->local_port;
	return pm_command(what, token, address_family(&tuple->local), &local, &remote);
}

static struct endpoint with_priority(bool backup)
{
	return (struct endpoint){ .flags = backup ? MPTCP_PM_ADDR_FLAG_BACKUP : 0 };
}

/* With a port of our choice, a join that gets no answer can be closed, and two links with one address have an id each. */
int join_open(struct join *join, uint32_t token, const struct address *from, int ifindex, const struct place *hub, bool backup)
{
	static unsigned turn;
	struct endpoint local = with_priority(backup);
	uint16_t port = socket_free_port(from);
	int error;

	if (!port)
		return -errno;
	while (taken[++turn % IDS])
		;
	taken[turn % IDS] = true;
	local.id = FIRST_ID + turn % IDS;
	local.ifindex = ifindex;
	*join = (struct join){ local.id, token, { *from, hub->address, htons(port), htons(hub->port) } };
	if ((error = command(MPTCP_PM_CMD_SUBFLOW_CREATE, token, &join->tuple, local)))
		join_close(join);
	else if (backup) /* Linux 6.1 has ignored the flag. */
		join_set_backup(token, &join->tuple, true);
	return error;
}

void join_close(struct join *join)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request;

	if (!join->id)
		return;
	command(MPTCP_PM_CMD_SUBFLOW_DESTROY, join->token, &join->tuple, (struct endpoint){ 0 });
	/* The kernel keeps the id of a subflow that has ended by itself. */
	request = pm_begin(buffer, MPTCP_PM_CMD_REMOVE);
	mnl_attr_put_u32(request, MPTCP_PM_ATTR_TOKEN, join->token);
	mnl_attr_put_u8(request, MPTCP_PM_ATTR_LOC_ID, join->id);
	pm_send(request, NULL, NULL);
	taken[join->id - FIRST_ID] = false;
	join->id = 0;
}

void join_set_backup(uint32_t token, const struct tuple *tuple, bool backup)
{
	command(MPTCP_PM_CMD_SET_FLAGS, token, tuple, with_priority(backup));
}
