// SPDX-License-Identifier: Apache-2.0
#include "netlink.h"

#include <errno.h>
#include <string.h>

struct mnl_socket *netlink_open(int bus)
{
	struct mnl_socket *socket = mnl_socket_open2(bus, SOCK_CLOEXEC);

	if (socket && mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID)) {
		mnl_socket_close(socket);
		return NULL;
	}
	return socket;
}

struct nlmsghdr *netlink_begin(void *buffer, uint16_t type, uint16_t flags)
{
	/* libmnl 1.0.4 leaves the padding after an attribute as it finds it. */
	struct nlmsghdr *request = mnl_nlmsg_put_header(memset(buffer, 0, NETLINK_REQUEST_BYTES));

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return request;
}

int netlink_request(struct mnl_socket *socket, struct nlmsghdr *request, mnl_cb_t on_reply, void *context)
{
	NETLINK_BUFFER(reply, NETLINK_REPLY_BYTES);
	static uint32_t sequence;

	request->nlmsg_seq = ++sequence;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -errno;
	/* Not mnl_cb_run: it abandons a dump whose table changed meanwhile, and the rest would block the socket. */
	for (;;) {
		int bytes = mnl_socket_recvfrom(socket, reply, sizeof(reply));

		if (bytes < 0)
			return -errno;
		for (struct nlmsghdr *message = (void *)reply; mnl_nlmsg_ok(message, bytes);
		     message = mnl_nlmsg_next(message, &bytes)) {
			if (message->nlmsg_seq != request->nlmsg_seq)
				continue;
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return *(const int *)mnl_nlmsg_get_payload(message);
			if (on_reply)
				on_reply(message, context);
		}
	}
}

int netlink_route_request(struct nlmsghdr *request, mnl_cb_t on_reply, void *context)
{
	static struct mnl_socket *routing;

	if (!routing && !(routing = netlink_open(NETLINK_ROUTE)))
		return -errno;
	return netlink_request(routing, request, on_reply, context);
}

int netlink_route_dump(uint16_t type, size_t header_bytes, mnl_cb_t on_reply, void *context)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, type, NLM_F_DUMP);

	mnl_nlmsg_put_extra_header(request, header_bytes);
	return netlink_route_request(request, on_reply, context);
}

void netlink_put_address(struct nlmsghdr *request, int type, const struct address *address)
{
	int family = address_family(address);

	mnl_attr_put(request, type, address_bytes(family), address_start(address, family));
}

static int collect(const struct nlattr *attribute, void *context)
{
	struct attributes *attributes = context;

	if (mnl_attr_get_type(attribute) < NETLINK_ATTRIBUTES)
		attributes->of[mnl_attr_get_type(attribute)] = attribute;
	return MNL_CB_OK;
}

struct attributes netlink_attributes(const struct nlmsghdr *message, size_t header_bytes)
{
	struct attributes attributes = { 0 };

	mnl_attr_parse(message, header_bytes, collect, &attributes);
	return attributes;
}

struct attributes netlink_sequence(const void *first, size_t bytes)
{
	struct attributes attributes = { 0 };

	mnl_attr_parse_payload(first, bytes, collect, &attributes);
	return attributes;
}

struct attributes netlink_nested(const struct nlattr *nest)
{
	struct attributes attributes = { 0 };

	if (nest)
		mnl_attr_parse_nested(nest, collect, &attributes);
	return attributes;
}

const void *netlink_payload(const struct attributes *attributes, int type, size_t bytes)
{
	const struct nlattr *attribute = attributes->of[type];

	return attribute && mnl_attr_get_payload_len(attribute) == bytes ? mnl_attr_get_payload(attribute) : NULL;
}

uint32_t netlink_number(const struct attributes *attributes, int type)
{
	const struct nlattr *attribute = attributes->of[type];

	switch (attribute ? mnl_attr_get_payload_len(attribute) : 0) {
	case sizeof(uint8_t):
		return mnl_attr_get_u8(attribute);
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attribute);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attribute);
	default:
		return 0;
	}
}
