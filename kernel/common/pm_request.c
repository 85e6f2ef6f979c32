// SPDX-License-Identifier: Apache-2.0
#include "pm_request.h"

#include <errno.h>
#include <linux/genetlink.h>

static struct mnl_socket *requests;
static uint16_t family_id;
static uint32_t event_group;

static struct nlmsghdr *begin(void *buffer, uint16_t family, uint8_t command)
{
	struct nlmsghdr *request = netlink_begin(buffer, family, 0);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	header->version = MPTCP_PM_VER;
	return request;
}

static int read_family(const struct nlmsghdr *message, void *context __attribute__((unused)))
{
	struct attributes family = netlink_attributes(message, GENL_HDRLEN);
	struct attributes groups = netlink_nested(family.of[CTRL_ATTR_MCAST_GROUPS]);

	family_id = netlink_number(&family, CTRL_ATTR_FAMILY_ID);
	for (int i = 0; i < NETLINK_ATTRIBUTES; i++) {
		struct attributes group = netlink_nested(groups.of[i]);
		const char *name = netlink_payload(&group, CTRL_ATTR_MCAST_GRP_NAME, sizeof(MPTCP_PM_EV_GRP_NAME));

		if (name && !memcmp(name, MPTCP_PM_EV_GRP_NAME, sizeof(MPTCP_PM_EV_GRP_NAME)))
			event_group = netlink_number(&group, CTRL_ATTR_MCAST_GRP_ID);
	}
	return MNL_CB_OK;
}

uint32_t pm_event_group(void)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = begin(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, MPTCP_PM_NAME);
	if (!requests && (requests = netlink_open(NETLINK_GENERIC)))
		netlink_request(requests, request, read_family, NULL);
	return event_group;
}

uint16_t pm_family(void)
{
	pm_event_group();
	return family_id;
}

struct nlmsghdr *pm_begin(void *buffer, uint8_t command)
{
	return begin(buffer, pm_family(), command);
}

int pm_send(struct nlmsghdr *request, mnl_cb_t on_reply, void *context)
{
	return family_id ? netlink_request(requests, request, on_reply, context) : -ENOENT;
}

static int read_join_limit(const struct nlmsghdr *message, void *context)
{
	struct attributes limits = netlink_attributes(message, GENL_HDRLEN);

	*(uint32_t *)context = netlink_number(&limits, MPTCP_PM_ATTR_SUBFLOWS);
	return MNL_CB_OK;
}

int pm_kernel_join_limit(uint32_t *joins)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);

	return pm_send(pm_begin(buffer, MPTCP_PM_CMD_GET_LIMITS), read_join_limit, joins);
}

static void put_endpoint(struct nlmsghdr *request, int type, int family, const struct endpoint *endpoint)
{
	struct nlattr *nest = mnl_attr_nest_start(request, type);

	mnl_attr_put_u16(request, MPTCP_PM_ADDR_ATTR_FAMILY, family);
	if (family == AF_INET)
		mnl_attr_put_u32(request, MPTCP_PM_ADDR_ATTR_ADDR4, endpoint->address->words[3]);
	else
		mnl_attr_put(request, MPTCP_PM_ADDR_ATTR_ADDR6, sizeof(*endpoint->address), endpoint->address);
	mnl_attr_put_u8(request, MPTCP_PM_ADDR_ATTR_ID, endpoint->id);
	/* Events give ports in network order, but requests take them in host order. */
	if (endpoint->port)
		mnl_attr_put_u16(request, MPTCP_PM_ADDR_ATTR_PORT, ntohs(endpoint->port));
	if (endpoint->flags)
		mnl_attr_put_u32(request, MPTCP_PM_ADDR_ATTR_FLAGS, endpoint->flags);
	if (endpoint->ifindex)
		mnl_attr_put_u32(request, MPTCP_PM_ADDR_ATTR_IF_IDX, endpoint->ifindex);
	mnl_attr_nest_end(request, nest);
}

int pm_command(uint8_t command, uint32_t token, int family, const struct endpoint *local, const struct endpoint *remote)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, command);

	if (token)
		mnl_attr_put_u32(request, MPTCP_PM_ATTR_TOKEN, token);
	put_endpoint(request, MPTCP_PM_ATTR_ADDR, family, local);
	if (remote)
		put_endpoint(request, MPTCP_PM_ATTR_ADDR_REMOTE, family, remote);
	return pm_send(request, NULL, NULL);
}
