// SPDX-License-Identifier: Apache-2.0
/*
 * One end of per-packet splitting over IP tunnels: the hybrid access (HYA) baseline of Liu et al., "MPTCP Tunnel"
 * (2018), section 6.3. It is for the benchmark only, and trusts its peer.
 *
 *   scmptcp-splitter TUN SOCKET:WEIGHT...
 *
 * Each SOCKET is an inherited, connected UDP socket on one link. The bytes from the TUN device are shared among them
 * in proportion to their weights, packet by packet, each behind a sequence number. Nothing is sent again. The far end
 * restores the order, and waits 10 ms for a missing packet, which is the timeout that the paper gives JUGGLER.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define MAX_LINKS 8
#define MAX_PACKET_BYTES 1500
#define MAX_HELD 1024 /* a power of two, so that sequence numbers may wrap */
#define REORDER_TIMEOUT_US 10000

struct datagram {
	uint32_t sequence;
	unsigned char packet[MAX_PACKET_BYTES];
};

static struct link {
	int fd;
	int weight;
	double bytes_per_weight;
} links[MAX_LINKS];

static struct held {
	size_t length; /* 0 for a free place */
	int64_t since_us;
	struct datagram datagram;
} held[MAX_HELD];

static int link_count, held_count, tun_fd;
static uint32_t next_out, next_in;

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void split(void)
{
	struct datagram datagram = { .sequence = htonl(next_out++) };
	ssize_t length = read(tun_fd, datagram.packet, sizeof(datagram.packet));
	struct link *behind = links;

	if (length < 0)
		err(1, "cannot read the TUN device");
	for (struct link *link = links; link < links + link_count; link++)
		if (link->bytes_per_weight < behind->bytes_per_weight)
			behind = link;
	behind->bytes_per_weight += (double)length / behind->weight;
	/* A failure is a lost packet, as in any IP tunnel. */
	send(behind->fd, &datagram, sizeof(datagram.sequence) + (size_t)length, MSG_DONTWAIT);
}

static void deliver(const struct datagram *datagram, size_t length)
{
	if (write(tun_fd, datagram->packet, length) < 0)
		warn("cannot write to the TUN device");
}

/* Passes on the next packet, or gives up on it. */
static void advance(void)
{
	struct held *place = &held[next_in++ % MAX_HELD];

	if (place->length) {
		deliver(&place->datagram, place->length);
		place->length = 0;
		held_count--;
	}
}

static void receive(int fd)
{
	struct datagram datagram;
	ssize_t length = recv(fd, &datagram, sizeof(datagram), MSG_DONTWAIT) - (ssize_t)sizeof(datagram.sequence);

	if (length <= 0)
		return;

	uint32_t sequence = ntohl(datagram.sequence);

	/* One that was given up on is still of use to its receiver. */
	if ((int32_t)(sequence - next_in) < 0)
		return deliver(&datagram, (size_t)length);
	while (sequence - next_in >= MAX_HELD)
		advance();
	held_count += !held[sequence % MAX_HELD].length;
	held[sequence % MAX_HELD] = (struct held){ (size_t)length, now_us(), datagram };
}

/* Passes on what is in order or has waited enough. Returns the milliseconds until more has, or -1. */
static int release(void)
{
	while (held_count) {
		int64_t now = now_us(), oldest_us = now;

		if (held[next_in % MAX_HELD].length) {
			advance();
			continue;
		}
		for (uint32_t sequence = next_in, seen = 0; seen < (uint32_t)held_count; sequence++) {
			const struct held *place = &held[sequence % MAX_HELD];

			seen += place->length > 0;
			if (place->length && place->since_us < oldest_us)
				oldest_us = place->since_us;
		}
		if (now - oldest_us < REORDER_TIMEOUT_US)
			return (int)(oldest_us + REORDER_TIMEOUT_US - now + 999) / 1000;
		advance();
	}
	return -1;
}

int main(int argc, char **argv)
{
	struct ifreq request = { .ifr_flags = IFF_TUN | IFF_NO_PI };
	struct pollfd waits[MAX_LINKS + 1];

	link_count = argc - 2;
	if (link_count < 1 || link_count > MAX_LINKS)
		errx(2, "expected a TUN device and from 1 to %d of SOCKET:WEIGHT", MAX_LINKS);
	for (int i = 0; i < link_count; i++) {
		if (sscanf(argv[i + 2], "%d:%d", &links[i].fd, &links[i].weight) != 2 || links[i].weight < 1)
			errx(2, "expected SOCKET:WEIGHT, found %s", argv[i + 2]);
		waits[i] = (struct pollfd){ .fd = links[i].fd, .events = POLLIN };
	}
	snprintf(request.ifr_name, IFNAMSIZ, "%s", argv[1]);
	tun_fd = open("/dev/net/tun", O_RDWR);
	if (tun_fd < 0 || ioctl(tun_fd, TUNSETIFF, &request) < 0)
		err(1, "cannot open the TUN device %s", argv[1]);
	waits[link_count] = (struct pollfd){ .fd = tun_fd, .events = POLLIN };
	for (;;) {
		if (poll(waits, (nfds_t)link_count + 1, release()) < 0)
			err(1, "cannot wait for packets");
		for (int i = 0; i < link_count; i++)
			if (waits[i].revents)
				receive(links[i].fd);
		if (waits[link_count].revents)
			split();
	}
}
