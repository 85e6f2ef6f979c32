// SPDX-License-Identifier: Apache-2.0
#include "datagram.h"

#include <linux/pkt_sched.h>
#include <linux/sock_diag.h>

#define HUB_BUFFER_BYTES (2 << 20)

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

/* The priority puts its packets ahead of the subflows' in the host's own queue. */
static int open_socket(const struct place *hub)
{
	int fd = socket(address_family(&hub->address), SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0)
		socket_set(fd, SOL_SOCKET, SO_PRIORITY, TC_PRIO_INTERACTIVE);
	return fd;
}

int datagram_listen(const struct place *place)
{
	bool ipv6 = address_family(&place->address) == AF_INET6;
	int fd = open_socket(place);

	if (fd < 0)
		return -1;
	socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, HUB_BUFFER_BYTES);
	socket_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, HUB_BUFFER_BYTES);
	if (!socket_set(fd, ipv6 ? IPPROTO_IPV6 : IPPROTO_IP, ipv6 ? IPV6_RECVPKTINFO : IP_PKTINFO, true) ||
	    socket_call(bind, fd, place))
		return socket_abandon(fd);
	return fd;
}

int datagram_dial(const struct place *to, int ifindex, const struct address *source)
{
	int fd = open_socket(to);

	if (fd >= 0 && (!socket_set(fd, SOL_SOCKET, SO_BINDTOIFINDEX, ifindex) ||
			socket_call(bind, fd, &(struct place){ *source, 0 }) || socket_call(connect, fd, to)))
		return socket_abandon(fd);
	return fd;
}

ssize_t datagram_receive(int fd, uint8_t bytes[MAX_DATAGRAM_BYTES], struct way *way)
{
	union control control;
	struct msghdr message = { &way->remote, sizeof(way->remote), &(struct iovec){ bytes, MAX_DATAGRAM_BYTES }, 1,
				  &control, sizeof(control), 0 };
	struct cmsghdr *header;
	ssize_t length;

	*way = (struct way){ .fd = fd };
	if ((length = recvmsg(fd, &message, MSG_TRUNC)) < 0 || !(header = CMSG_FIRSTHDR(&message)))
		return length;
	way->remote_bytes = message.msg_namelen;
	if (header->cmsg_level == IPPROTO_IP)
		way->local = address_from(AF_INET, CMSG_DATA(header) + offsetof(struct in_pktinfo, ipi_spec_dst));
	else
		way->local = address_from(AF_INET6, CMSG_DATA(header) + offsetof(struct in6_pktinfo, ipi6_addr));
	return length;
}

static void set_source(struct msghdr *message, union control *control, const struct way *way)
{
	bool ipv6 = way->remote.sin6_family == AF_INET6;
	size_t bytes = ipv6 ? sizeof(struct in6_pktinfo) : sizeof(struct in_pktinfo);
	size_t at = ipv6 ? offsetof(struct in6_pktinfo, ipi6_addr) : offsetof(struct in_pktinfo, ipi_spec_dst);
	int family = way->remote.sin6_family;

	control->header.cmsg_len = CMSG_LEN(bytes);
	control->header.cmsg_level = ipv6 ? IPPROTO_IPV6 : IPPROTO_IP;
	control->header.cmsg_type = ipv6 ? IPV6_PKTINFO : IP_PKTINFO;
	memcpy(control->bytes + CMSG_LEN(at), address_start(&way->local, family), address_bytes(family));
	message->msg_control = control;
	message->msg_controllen = CMSG_SPACE(bytes);
}

void datagram_send(const struct way *way, struct iovec *parts, size_t count)
{
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = count };
	union control control = { .bytes = { 0 } };

	if (way->remote_bytes) {
		message.msg_name = (void *)&way->remote;
		message.msg_namelen = way->remote_bytes;
		set_source(&message, &control, way);
	}
	sendmsg(way->fd, &message, 0);
}

uint32_t datagram_drops(int fd)
{
	uint32_t facts[SK_MEMINFO_VARS] = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_MEMINFO, facts, &(socklen_t){ sizeof(facts) });
	return facts[SK_MEMINFO_DROPS];
}
