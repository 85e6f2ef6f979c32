/* SPDX-License-Identifier: Apache-2.0 */
/* The UDP sockets between gateways. */
#pragma once

#include <sys/uio.h>

#include "sockets.h"

#define MAX_DATAGRAM_BYTES 1500

/* Where a datagram came from, and so how to answer it. On a connected socket, only `fd` need be set. */
struct way {
	int fd;
	socklen_t remote_bytes;
	struct sockaddr_in6 remote; /* or a sockaddr_in */
	struct address local;       /* a hub may have many, and a NAT passes answers only from the one that was asked */
};

/* These two return -1 and set errno on failure. */
int datagram_listen(const struct place *place);
/* It is bound to the interface, so that no route can lead it into the tunnel, or onto another link. */
int datagram_dial(const struct place *to, int ifindex, const struct address *source);
/* Its whole length, even if that is more than was stored, or -1 if none waits. */
ssize_t datagram_receive(int fd, uint8_t bytes[MAX_DATAGRAM_BYTES], struct way *way);
/* A failure is a loss like any other. */
void datagram_send(const struct way *way, struct iovec *parts, size_t count);
/* How many the kernel has dropped because they came faster than they were read. */
uint32_t datagram_drops(int fd);

static inline bool way_equal(const struct way *a, const struct way *b)
{
	return !memcmp(&a->remote, &b->remote, sizeof(a->remote));
}
