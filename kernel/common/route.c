// SPDX-License-Identifier: Apache-2.0
#include "route.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>

#include "kernel.h"
#include "netlink.h"

#define FIRST_TABLE 100
#define TEXT_BYTES 384

static int read_route(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	const void *gateway = netlink_payload(&found, RTA_GATEWAY, header->rtm_family == AF_INET ? 4 : 16);
	struct route *route = context;

	route->ifindex = netlink_number(&found, RTA_OIF);
	route->table = netlink_number(&found, RTA_TABLE);
	if (gateway)
		inet_ntop(header->rtm_family, gateway, route->gateway, sizeof(route->gateway));
	return MNL_CB_OK;
}

static void put_address(struct nlmsghdr *request, int type, const struct address *address)
{
	int first_word = address_family(address) == AF_INET ? 3 : 0;

	mnl_attr_put(request, type, (4 - first_word) * sizeof(__be32), &address->words[first_word]);
}

bool route_find(const struct address *from, const struct address *to, int ifindex, struct route *route)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETROUTE, 0);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	struct mnl_socket *socket = netlink_open(NETLINK_ROUTE);
	bool found;

	*route = (struct route){ 0 };
	if (!socket)
		return false;
	header->rtm_family = address_family(from);
	header->rtm_src_len = header->rtm_dst_len = header->rtm_family == AF_INET ? 32 : 128;
	/* Or else IPv4 makes up a route, on which it takes the destination for a neighbour. */
	header->rtm_flags = RTM_F_LOOKUP_TABLE | (ifindex ? RTM_F_FIB_MATCH : 0);
	put_address(request, RTA_DST, to);
	/* Given a source, IPv6 takes the interface for a mere wish. */
	if (!ifindex || header->rtm_family == AF_INET)
		put_address(request, RTA_SRC, from);
	else
		header->rtm_src_len = 0;
	if (ifindex)
		mnl_attr_put_u32(request, RTA_OIF, ifindex);
	found = !netlink_request(socket, request, read_route, route);
	mnl_socket_close(socket);
	return found;
}

void route_check(struct findings *findings, const struct address *local, int ifindex, const struct address *peer,
		 bool peer_is_named)
{
	char from[INET6_ADDRSTRLEN], to[INET6_ADDRSTRLEN], own[IF_NAMESIZE] = "", other[IF_NAMESIZE] = "no interface";
	const char *ip = address_family(peer) == AF_INET ? "ip" : "ip -6";
	const char *destination = peer_is_named ? address_text(peer, to) : "default";
	int table = FIRST_TABLE + ifindex;
	struct route taken, bound;
	char remedy[TEXT_BYTES];
	bool has_own, joins_work;

	address_text(local, from);
	if_indextoname(ifindex, own);
	if (route_find(local, peer, 0, &taken) && taken.ifindex == ifindex) {
		findings_note(findings, ROUTE_CHECK, LEVEL_OK, NULL, "Packets from %s leave by %s.", from, own);
		return;
	}
	if (taken.ifindex)
		if_indextoname(taken.ifindex, other);
	has_own = route_find(local, peer, ifindex, &bound);
	/* Linux 6.1 ignores the interface that a join is bound to. */
	joins_work = has_own && kernel_is_at_least(6, 12);
	/* The kernel's own tables are 253 to 255. */
	table += table >= RT_TABLE_COMPAT ? 4 : 0;
	snprintf(remedy, sizeof(remedy), "Run '%s rule add from %s table %d' and '%s route add %s%s%s dev %s table %d'.",
		 ip, from, table, ip, destination, has_own && !bound.gateway[0] ? "" : " via ", has_own ? bound.gateway : "GATEWAY",
		 own, table);
	findings_note(findings, ROUTE_CHECK, joins_work ? LEVEL_WARNING : LEVEL_FAULT, remedy,
		      "Source routing is missing: packets from %s leave by %s instead of %s. %s", from, other, own,
		      joins_work ? "Joins that this host opens are bound to their interface, but its answers as a server are not." :
				   "Subflows from that address will not use its interface.");
}
