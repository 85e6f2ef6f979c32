// SPDX-License-Identifier: Apache-2.0
#include "route.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>

#include "netlink.h"
#include "source_routing.h"

#define FIRST_METRIC 2000 /* behind what DHCP clients add */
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
		route->gateway = address_from(header->rtm_family, gateway);
	return MNL_CB_OK;
}

bool route_find(const struct address *from, const struct address *to, int ifindex, struct route *route)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETROUTE, 0);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*route = (struct route){ 0 };
	header->rtm_family = address_family(from);
	header->rtm_src_len = header->rtm_dst_len = header->rtm_family == AF_INET ? 32 : 128;
	/* Or else IPv4 makes up a route, on which it takes the destination for a neighbour. */
	header->rtm_flags = RTM_F_LOOKUP_TABLE | (ifindex ? RTM_F_FIB_MATCH : 0);
	netlink_put_address(request, RTA_DST, to);
	/* Given a source, IPv6 takes the interface for a mere wish. */
	if (!ifindex || header->rtm_family == AF_INET)
		netlink_put_address(request, RTA_SRC, from);
	else
		header->rtm_src_len = 0;
	if (ifindex)
		mnl_attr_put_u32(request, RTA_OIF, ifindex);
	return !netlink_route_request(request, read_route, route);
}

void route_check(struct findings *findings, const struct address *local, int ifindex, const struct address *peer,
		 bool peer_is_named)
{
	char from[INET6_ADDRSTRLEN], to[INET6_ADDRSTRLEN], own[IF_NAMESIZE] = "", other[IF_NAMESIZE] = "no interface";
	const char *ip = address_family(peer) == AF_INET ? "ip" : "ip -6";
	char remedy[TEXT_BYTES];
	struct route taken, bound;

	address_text(local, from);
	if_indextoname(ifindex, own);
	if (route_find(local, peer, 0, &taken) && taken.ifindex == ifindex) {
		findings_note(findings, ROUTE_CHECK, LEVEL_OK, NULL, "Packets from %s leave by %s.", from, own);
	} else if (!route_find(local, peer, ifindex, &bound) && !source_routing_needs_no_router(ifindex)) {
		snprintf(remedy, sizeof(remedy), "Run '%s route add %s via ROUTER dev %s metric %d', or have DHCP do that.", ip,
			 peer_is_named ? address_text(peer, to) : "default", own, FIRST_METRIC + ifindex);
		findings_note(findings, ROUTE_CHECK, LEVEL_FAULT, remedy, "%s has no route to %s, so subflows cannot use it.", own,
			      peer_is_named ? to : "other networks");
	} else if (taken.ifindex && taken.table != RT_TABLE_MAIN && !source_routing_has_table(taken.table)) {
		if_indextoname(taken.ifindex, other);
		snprintf(remedy, sizeof(remedy), "See '%s rule', and remove or narrow the rule for table %u.", ip, taken.table);
		findings_note(findings, ROUTE_CHECK, LEVEL_FAULT, remedy, "A rule makes packets from %s leave by %s instead of %s.",
			      from, other, own);
	} else {
		findings_note(findings, ROUTE_CHECK, LEVEL_OK, NULL, "Packets from %s will leave by %s while " PROGRAM " runs.",
			      from, own);
	}
}
