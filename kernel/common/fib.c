// SPDX-License-Identifier: Apache-2.0
#include "fib.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "netlink.h"

#define GROUP(name) (1u << (RTNLGRP_##name - 1))
#define WATCHED_GROUPS                                                                                   \
	(GROUP(LINK) | GROUP(IPV4_IFADDR) | GROUP(IPV6_IFADDR) | GROUP(IPV4_ROUTE) | GROUP(IPV6_ROUTE) | \
	 GROUP(IPV4_RULE) | GROUP(IPV6_RULE))
#define NOTICES_PER_TURN 1024
#define LOOPBACK "lo" /* where rules take this host's own packets to come from */

struct route_visit {
	void (*call)(const struct fib_route *route, void *context);
	void *context;
};

struct address_visit {
	void (*call)(const struct fib_address *address, void *context);
	void *context;
};

struct rule_visit {
	bool (*owns)(const struct fib_rule *rule, const void *context);
	const void *context;
	struct fib_rules found;
	uint32_t first_priority; /* of the others, but for the local table's */
	bool overtaken;          /* one of the others has come behind one for any source */
};

int fib_watch(void)
{
	struct sockaddr_nl groups = { .nl_family = AF_NETLINK, .nl_groups = WATCHED_GROUPS };
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (fd < 0 || !bind(fd, (struct sockaddr *)&groups, sizeof(groups)))
		return fd;
	close(fd);
	return -1;
}

/* A notice only makes us look at everything again, so its content does not matter, and neither does its loss. */
bool fib_changed(int watch)
{
	int count = 0;

	while (count < NOTICES_PER_TURN && (recv(watch, NULL, 0, 0) >= 0 || errno == ENOBUFS))
		count++;
	return count;
}

static bool is_ip(int family)
{
	return family == AF_INET || family == AF_INET6;
}

/* All zeros if the attribute is absent. */
static struct address address_in(const struct attributes *found, int type, int family)
{
	const void *bytes = netlink_payload(found, type, address_bytes(family));

	return bytes ? address_from(family, bytes) : (struct address){ 0 };
}

static void visit_hop(const struct route_visit *visit, struct fib_route route, int ifindex, unsigned flags,
		      const struct attributes *found)
{
	/* An IPv4 route may have an IPv6 gateway. */
	const struct rtvia *via = netlink_payload(found, RTA_VIA, sizeof(*via) + address_bytes(AF_INET6));

	route.ifindex = route.type == RTN_UNICAST ? ifindex : 0;
	route.onlink = flags & RTNH_F_ONLINK;
	route.gateway = via ? address_from(AF_INET6, via->rtvia_addr) : address_in(found, RTA_GATEWAY, route.family);
	if (!(flags & RTNH_F_DEAD))
		visit->call(&route, visit->context);
}

static int read_route(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	const struct nlattr *hops = found.of[RTA_MULTIPATH], *options = found.of[RTA_METRICS];
	struct fib_route route = { .table = netlink_number(&found, RTA_TABLE), .metric = netlink_number(&found, RTA_PRIORITY),
				   .family = header->rtm_family, .bits = header->rtm_dst_len, .type = header->rtm_type,
				   .scope = header->rtm_scope, .protocol = header->rtm_protocol };
	int bytes = hops ? mnl_attr_get_payload_len(hops) : 0;

	if (!is_ip(route.family) || header->rtm_flags & RTM_F_CLONED || header->rtm_src_len || header->rtm_tos)
		return MNL_CB_OK;
	route.to = route.bits ? address_in(&found, RTA_DST, route.family) : address_from(route.family, &in6addr_any);
	route.source = address_in(&found, RTA_PREFSRC, route.family);
	if (options && mnl_attr_get_payload_len(options) <= FIB_OPTION_BYTES)
		memcpy(route.options, mnl_attr_get_payload(options), route.option_bytes = mnl_attr_get_payload_len(options));
	if (!hops) {
		visit_hop(context, route, netlink_number(&found, RTA_OIF), header->rtm_flags, &found);
		return MNL_CB_OK;
	}
	for (struct rtnexthop *hop = mnl_attr_get_payload(hops); bytes > 0 && RTNH_OK(hop, bytes); hop = RTNH_NEXT(hop)) {
		struct attributes own = netlink_sequence(RTNH_DATA(hop), hop->rtnh_len - sizeof(*hop));

		visit_hop(context, route, hop->rtnh_ifindex, hop->rtnh_flags, &own);
		bytes -= RTNH_ALIGN(hop->rtnh_len);
	}
	return MNL_CB_OK;
}

int fib_visit_routes(void (*visit)(const struct fib_route *route, void *context), void *context)
{
	return netlink_route_dump(RTM_GETROUTE, sizeof(struct rtmsg), read_route, &(struct route_visit){ visit, context });
}

static int read_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	const struct address_visit *visit = context;
	/* On a point-to-point link IFA_ADDRESS is the other end. */
	struct fib_address own = { address_in(&found, found.of[IFA_LOCAL] ? IFA_LOCAL : IFA_ADDRESS, header->ifa_family),
				   header->ifa_index, header->ifa_flags, header->ifa_scope < RT_SCOPE_LINK };

	if (is_ip(header->ifa_family) && address_is_set(&own.address))
		visit->call(&own, visit->context);
	return MNL_CB_OK;
}

int fib_visit_addresses(void (*visit)(const struct fib_address *address, void *context), void *context)
{
	return netlink_route_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_address, &(struct address_visit){ visit, context });
}

void fib_routes_add(struct fib_routes *routes, struct fib_route route)
{
	if (routes->count == routes->room) {
		size_t room = MIN(2 * routes->room + 16, FIB_MAX_ROUTES);
		struct fib_route *all = room > routes->room ? reallocarray(routes->all, room, sizeof(route)) : NULL;

		if (!all) {
			routes->error = -ENOSPC;
			return;
		}
		routes->all = all;
		routes->room = room;
	}
	routes->all[routes->count++] = route;
}

/* What is already as it should be is no failure. */
static int send_change(struct nlmsghdr *request)
{
	int error = netlink_route_request(request, NULL, NULL);

	return error == -EEXIST || error == -ESRCH || error == -ENOENT ? 0 : error;
}

static int send_route(const struct fib_route *route, bool add)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, add ? RTM_NEWROUTE : RTM_DELROUTE, add ? NLM_F_CREATE : 0);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*header = (struct rtmsg){ .rtm_family = route->family, .rtm_dst_len = route->bits, .rtm_protocol = route->protocol,
				  .rtm_scope = route->scope, .rtm_type = route->type, .rtm_flags = route->onlink };
	mnl_attr_put_u32(request, RTA_TABLE, route->table);
	mnl_attr_put_u32(request, RTA_PRIORITY, route->metric);
	mnl_attr_put(request, RTA_DST, address_bytes(route->family), address_start(&route->to, route->family));
	if (route->ifindex)
		mnl_attr_put_u32(request, RTA_OIF, route->ifindex);
	if (address_is_set(&route->source))
		netlink_put_address(request, RTA_PREFSRC, &route->source);
	if (route->option_bytes)
		mnl_attr_put(request, RTA_METRICS, route->option_bytes, route->options);
	if (address_is_set(&route->gateway) && address_family(&route->gateway) == route->family) {
		netlink_put_address(request, RTA_GATEWAY, &route->gateway);
	} else if (address_is_set(&route->gateway)) {
		struct __attribute__((packed)) {
			uint16_t family;
			struct address address;
		} via = { AF_INET6, route->gateway };

		mnl_attr_put(request, RTA_VIA, sizeof(via), &via);
	}
	return send_change(request);
}

static int compare_routes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct fib_route));
}

static int send_missing(const struct fib_routes *these, struct fib_routes *among, bool add)
{
	int error = 0;

	if (among->count)
		qsort(among->all, among->count, sizeof(*among->all), compare_routes);
	for (size_t i = 0; i < these->count; i++)
		if (!among->count || !bsearch(&these->all[i], among->all, among->count, sizeof(*among->all), compare_routes))
			error = send_route(&these->all[i], add) ?: error;
	return error;
}

int fib_change_routes(struct fib_routes *present, struct fib_routes *wanted)
{
	int error = present->error ?: wanted->error;

	if (!error) {
		error = send_missing(wanted, present, true);
		error = send_missing(present, wanted, false) ?: error;
	}
	free(present->all);
	free(wanted->all);
	return error;
}

static void note_other_rule(struct rule_visit *visit, const struct fib_rule *rule)
{
	visit->first_priority = MIN(visit->first_priority, rule->priority ?: UINT32_MAX);
	for (const struct fib_rule *own = visit->found.all; own < visit->found.all + visit->found.count; own++)
		visit->overtaken |= own->family == rule->family && own->priority == rule->priority && !address_is_set(&own->from);
}

static int read_rule(const struct nlmsghdr *message, void *context)
{
	const struct fib_rule_hdr *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	struct rule_visit *visit = context;
	struct fib_rule rule = {
		.from = address_in(&found, FRA_SRC, header->family),
		.to = address_in(&found, FRA_DST, header->family),
		.table = netlink_number(&found, FRA_TABLE),
		.priority = netlink_number(&found, FRA_PRIORITY),
		.family = header->family,
		.forwarded = header->flags & FIB_RULE_INVERT,
		.no_default = found.of[FRA_SUPPRESS_PREFIXLEN] && !netlink_number(&found, FRA_SUPPRESS_PREFIXLEN),
		.tcp_first = found.of[FRA_IP_PROTO],
	};

	if (!is_ip(rule.family))
		return MNL_CB_OK;
	if (found.of[FRA_IIFNAME] && !rule.forwarded)
		strncpy(rule.arrived_by, mnl_attr_get_str(found.of[FRA_IIFNAME]), sizeof(rule.arrived_by) - 1);
	if (netlink_number(&found, FRA_PROTOCOL) != RTPROT_KERNEL || !visit->owns(&rule, visit->context))
		note_other_rule(visit, &rule);
	else if (visit->found.count < FIB_MAX_RULES)
		visit->found.all[visit->found.count++] = rule;
	return MNL_CB_OK;
}

static int send_rule(const struct fib_rule *rule, bool add)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, add ? RTM_NEWRULE : RTM_DELRULE, add ? NLM_F_CREATE : 0);
	struct fib_rule_hdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->family = rule->family;
	header->action = rule->table ? FR_ACT_TO_TBL : FR_ACT_UNREACHABLE;
	mnl_attr_put_u32(request, FRA_PRIORITY, rule->priority);
	mnl_attr_put_u8(request, FRA_PROTOCOL, RTPROT_KERNEL);
	mnl_attr_put_u32(request, FRA_TABLE, rule->table);
	if (address_is_set(&rule->from)) {
		header->src_len = 8 * address_bytes(rule->family);
		netlink_put_address(request, FRA_SRC, &rule->from);
	}
	if (address_is_set(&rule->to)) {
		header->dst_len = 8 * address_bytes(rule->family);
		netlink_put_address(request, FRA_DST, &rule->to);
	}
	if (rule->forwarded) {
		header->flags = FIB_RULE_INVERT;
		mnl_attr_put_strz(request, FRA_IIFNAME, LOOPBACK);
	} else if (*rule->arrived_by) {
		mnl_attr_put_strz(request, FRA_IIFNAME, rule->arrived_by);
	}
	if (rule->tcp_first)
		mnl_attr_put_u8(request, FRA_IP_PROTO, IPPROTO_TCP);
	if (rule->no_default)
		mnl_attr_put_u32(request, FRA_SUPPRESS_PREFIXLEN, 0);
	return send_change(request);
}

/* The first from position `*at` on with the family and the source of `like`, or NULL. */
static const struct fib_rule *next_like(const struct fib_rules *rules, size_t *at, const struct fib_rule *like)
{
	while (*at < rules->count) {
		const struct fib_rule *rule = &rules->all[(*at)++];

		if (rule->family == like->family && same_address(&rule->from, &like->from))
			return rule;
	}
	return NULL;
}

/* Whether the rules for the source of `like` can stay as they are. */
static bool is_in_place(const struct rule_visit *visit, const struct fib_rules *wanted, const struct fib_rule *like)
{
	if (wanted->general_last && visit->overtaken && !address_is_set(&like->from))
		return false;
	for (size_t in_a = 0, in_b = 0;;) {
		const struct fib_rule *of_a = next_like(&visit->found, &in_a, like), *of_b = next_like(wanted, &in_b, like);

		if (!of_a || !of_b || memcmp(of_a, of_b, sizeof(*of_a)))
			return !of_a && !of_b;
	}
}

/* A rule is added behind those of its priority, and the first of its like is removed, so none is missing meanwhile. */
int fib_set_rules(bool (*owns)(const struct fib_rule *rule, const void *context), const void *context,
		  struct fib_rules *wanted)
{
	struct rule_visit visit = { .owns = owns, .context = context, .first_priority = FIB_RULE_PRIORITY };
	int error = netlink_route_dump(RTM_GETRULE, sizeof(struct fib_rule_hdr), read_rule, &visit);

	for (size_t i = 0; i < wanted->count; i++)
		wanted->all[i].priority = wanted->all[i].tcp_first ? MAX(visit.first_priority - 1, 1) : FIB_RULE_PRIORITY;
	for (size_t i = 0; !error && i < wanted->count; i++)
		if (!is_in_place(&visit, wanted, &wanted->all[i]))
			error = send_rule(&wanted->all[i], true);
	for (size_t i = 0; !error && i < visit.found.count; i++)
		if (!is_in_place(&visit, wanted, &visit.found.all[i]))
			error = send_rule(&visit.found.all[i], false);
	return error;
}
