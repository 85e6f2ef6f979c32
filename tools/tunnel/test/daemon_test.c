// SPDX-License-Identifier: Apache-2.0
/*
 * The daemon's own modules, in situations that real links cannot bring about at will. The Makefile has the linker send
 * the calls of each __wrap_NAME's NAME to it, so nothing here needs root or sends a packet.
 */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "hub.h"
#include "links.h"
#include "peers.h"
#include "testing.h"

#define REAL_AND_WRAPPED(type, name, ...) \
	type __real_##name(__VA_ARGS__);  \
	type __wrap_##name(__VA_ARGS__)

static struct {
	int device, device_reads;
	int uploaded_per_turn; /* by the one peer */
	int listener, listeners_made, accepted_on;
	bool out_of_memory;
} host = { .device = -1 };

static int always_readable(void)
{
	return eventfd(1, EFD_NONBLOCK);
}

int __wrap_device_open(const struct settings *settings __attribute__((unused)))
{
	return host.device = always_readable();
}

bool __wrap_guard_set(const struct config *config __attribute__((unused)))
{
	return true;
}

bool __wrap_admission_keep(void)
{
	return true;
}

bool __wrap_socket_is_plain_tcp(int fd __attribute__((unused)))
{
	return false;
}

#define PACKET_BYTES 40

/* From the one peer, and for no peer. */
static void make_upload(uint8_t *packet)
{
	make_packet(packet, PACKET_BYTES, false);
	memcpy(packet + 12, (uint8_t[]){ 10, 1, 0, 1, 192, 0, 2, 1 }, 8);
}

/* The device always has another packet. */
REAL_AND_WRAPPED(ssize_t, read, int fd, void *bytes, size_t count)
{
	if (fd != host.device)
		return __real_read(fd, bytes, count);
	host.device_reads++;
	make_upload(bytes);
	return PACKET_BYTES;
}

uint64_t __wrap_session_advance(struct session *session __attribute__((unused)), packet_handler deliver, void *owner,
				uint64_t now_us)
{
	uint8_t packet[PACKET_BYTES];

	make_upload(packet);
	for (int i = 0; i < host.uploaded_per_turn; i++)
		deliver(owner, packet, sizeof(packet), now_us);
	return now_us;
}

REAL_AND_WRAPPED(int, epoll_ctl, int epoll, int operation, int fd, struct epoll_event *event)
{
	errno = ENOMEM;
	return host.out_of_memory && operation == EPOLL_CTL_ADD ? -1 : __real_epoll_ctl(epoll, operation, fd, event);
}

int __wrap_socket_listen(const struct place *place __attribute__((unused)), const char *algorithm __attribute__((unused)))
{
	host.listeners_made++;
	return host.listener = always_readable();
}

int __wrap_accept4(int fd, struct sockaddr *from __attribute__((unused)), socklen_t *bytes __attribute__((unused)),
		   int flags __attribute__((unused)))
{
	host.accepted_on = fd;
	errno = host.out_of_memory ? ENOMEM : EAGAIN;
	return -1;
}

static int device_reads_in_a_turn(void)
{
	host.device_reads = 0;
	loop_wait(0);
	CHECK(peers_advance(US_PER_S));
	return host.device_reads;
}

static void an_upload_does_not_starve_the_device(void)
{
	static struct config config = { .settings.hub = true, .peer_count = 1, .claim_count = 1 };
	static struct channel channel;
	static struct session session = { .channel = &channel };
	int idle_share;

	CHECK(prefix_parse("10.1.0.0/24", &config.claims[0].prefix) && peers_start(&config));
	gateway.peers[0].session = &session;
	idle_share = device_reads_in_a_turn();
	CHECK(idle_share > 0);

	host.uploaded_per_turn = 10 * idle_share;
	device_reads_in_a_turn();
	for (int turn = 0; turn < 3; turn++)
		CHECK(device_reads_in_a_turn() >= host.uploaded_per_turn);

	host.uploaded_per_turn = 0;
	device_reads_in_a_turn();
	CHECK(device_reads_in_a_turn() == idle_share);
}

/* Plays the hub's turns for two seconds, and tells whether it tried to accept on its latest socket. */
static bool hub_accepts(uint64_t *now_us)
{
	host.accepted_on = -1;
	for (uint64_t end_us = *now_us + 2 * US_PER_S; *now_us < end_us;) {
		uint64_t due_us;

		loop_wait(0);
		due_us = hub_advance(*now_us);
		CHECK(due_us > *now_us && due_us != NEVER);
		*now_us = due_us;
	}
	return host.accepted_on == host.listener;
}

static void a_hub_that_has_lost_its_socket_listens_anew(void)
{
	uint64_t now_us = US_PER_S;

	CHECK(hub_start() && hub_accepts(&now_us) && host.listeners_made == 1);
	host.out_of_memory = true;
	hub_accepts(&now_us);
	CHECK(!hub_accepts(&now_us));
	host.out_of_memory = false;
	CHECK(hub_accepts(&now_us) && host.listeners_made > 1);
}

/* The outcome of a test whose handshake keeps MPTCP. */
static enum reach tested(struct link *link, uint64_t now_us)
{
	CHECK(watch_open(&link->dial, socket(AF_INET, SOCK_STREAM, 0), true));
	link->dial.ready = true;
	CHECK(!close(link_dialled(link, now_us)));
	return link->reach;
}

static void a_fallback_that_came_with_the_data_is_remembered_for_ten_minutes(void)
{
	const uint64_t minute_us = 60 * US_PER_S;
	struct link link = { 0 };

	CHECK(tested(&link, minute_us) == REACH_MPTCP);
	/* Every turn of a plain connection says so. */
	link_worked(&link, true, minute_us);
	link_worked(&link, true, 5 * minute_us);
	CHECK(tested(&link, 10 * minute_us) == REACH_PLAIN_TCP);
	CHECK(tested(&link, 12 * minute_us) == REACH_MPTCP);

	link_worked(&link, true, 12 * minute_us);
	link_worked(&link, false, 13 * minute_us);
	CHECK(tested(&link, 13 * minute_us) == REACH_MPTCP);
}

int main(void)
{
	CHECK(loop_start());
	an_upload_does_not_starve_the_device();
	a_hub_that_has_lost_its_socket_listens_anew();
	a_fallback_that_came_with_the_data_is_remembered_for_ten_minutes();
	puts("daemon_test: passed");
}
