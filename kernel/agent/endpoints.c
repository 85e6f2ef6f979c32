// SPDX-License-Identifier: Apache-2.0
#include "endpoints.h"

#include <linux/genetlink.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>

#include "pm_request.h"
#include "route.h"

struct list {
	size_t count;
	struct entry {
		struct address address;
		uint32_t flags, ifindex, port;
	} all[MAX_ENDPOINTS];
};

static struct list current;

static int read_endpoint(const struct nlmsghdr *message, void *context)
{
	struct attributes found = netlink_nested(netlink_attributes(message, GENL_HDRLEN).of[MPTCP_PM_ATTR_ADDR]);
	int family = netlink_number(&found, MPTCP_PM_ADDR_ATTR_FAMILY);
	const void *bytes = netlink_payload(&found, family == AF_INET ? MPTCP_PM_ADDR_ATTR_ADDR4 : MPTCP_PM_ADDR_ATTR_ADDR6,
					    address_bytes(family));
	struct list *list = context;

	if (bytes && list->count < MAX_ENDPOINTS)
		list->all[list->count++] =
			(struct entry){ address_from(family, bytes), netlink_number(&found, MPTCP_PM_ADDR_ATTR_FLAGS),
					netlink_number(&found, MPTCP_PM_ADDR_ATTR_IF_IDX),
					netlink_number(&found, MPTCP_PM_ADDR_ATTR_PORT) };
	return MNL_CB_OK;
}

bool endpoints_refresh(void)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, MPTCP_PM_CMD_GET_ADDR);
	struct list found = { 0 };

	request->nlmsg_flags |= NLM_F_DUMP;
	if (pm_send(request, read_endpoint, &found) || !memcmp(&found, &current, sizeof(found)))
		return false;
	current = found;
	return true;
}

static int read_kind(const struct nlmsghdr *message, void *tunnel)
{
	struct attributes link = netlink_nested(netlink_attributes(message, sizeof(struct ifinfomsg)).of[IFLA_LINKINFO]);
	const char *kind = link.of[IFLA_INFO_KIND] ? mnl_attr_get_str(link.of[IFLA_INFO_KIND]) : "";
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);

	*(bool *)tunnel = (!strcmp(kind, "tun") && header->ifi_flags & IFF_NOARP) || !strcmp(kind, "wireguard") ||
			  !strcmp(kind, "ovpn") || !strcmp(kind, "xfrm");
	return MNL_CB_OK;
}

static bool leaves_by_tunnel(const struct address *from, const struct address *to, int ifindex)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETLINK, 0);
	struct ifinfomsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	struct route route;
	bool tunnel = false;

	if (!ifindex && !route_find(from, to, 0, &route))
		return false;
	header->ifi_index = ifindex ?: route.ifindex;
	netlink_route_request(request, read_kind, &tunnel);
	return tunnel;
}

void endpoints_note_start(struct connection *connection)
{
	connection->began_in_tunnel |= leaves_by_tunnel(&connection->first.local, &connection->first.remote, 0);
}

bool endpoints_allow(const struct connection *connection, const struct address *from, const struct address *to, int ifindex)
{
	return connection->follows_host || !connection->began_in_tunnel || leaves_by_tunnel(from, to, ifindex);
}

size_t endpoints_for(const struct connection *connection, struct local_address addresses[MAX_ENDPOINTS])
{
	const struct tuple *first = &connection->first;
	uint32_t wanted = connection->server ? MPTCP_PM_ADDR_FLAG_SIGNAL : MPTCP_PM_ADDR_FLAG_SUBFLOW;
	size_t count = 0;

	for (const struct entry *each = current.all; each < current.all + current.count; each++)
		if (each->flags & wanted && address_family(&each->address) == address_family(&first->local) &&
		    endpoints_allow(connection, &each->address, &first->remote, each->ifindex))
			addresses[count++] = (struct local_address){ .address = each->address, .ifindex = each->ifindex,
								     .backup = each->flags & MPTCP_PM_ADDR_FLAG_BACKUP };
	return count;
}

__be16 endpoints_port(const struct address *address)
{
	for (const struct entry *each = current.all; each < current.all + current.count; each++)
		if (same_address(&each->address, address))
			return htons(each->port);
	return 0;
}
