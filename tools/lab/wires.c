// SPDX-License-Identifier: Apache-2.0
/*
 * The lab's wires. Each joins two taps, which this process creates, and has a rate and a delay each way.
 *
 * Commands come on standard input, one a line, and each is answered by one line of JSON:
 *
 *   add TAP TAP BITS_PER_S DELAY_US   {"wire": N}
 *   down N, up N                      {}
 *   stats                             {"lanes": [[packets, bytes, lost], ...], "lateness": [frames, ...]}
 *
 * Wire N has lanes 2N, which leaves its first tap, and 2N + 1. A failure is {"error": "..."}. The process ends with
 * its input.
 */
#include "lane.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define MAX_WIRES 2048
#define MAX_LANES (2 * MAX_WIRES)
#define MAX_COMMAND_BYTES 256
#define MAX_DELAY_US INT64_C(10000000)

/*
 * All wires move together, once a tick. Open vSwitch's userspace datapath visits every port of every switch each time
 * that it wakes, so waking it for each frame would take a whole core. A frame counts as sent at the tick before we
 * saw it and is delivered at the tick after it is due, so the delay is right on average and within a tick.
 */
#define TICK_NS (2 * NS_PER_MS)

static struct lane lanes[MAX_LANES];
static int lane_count;
static uint64_t lateness[LATENESS_BUCKETS];
static int epoll_fd;

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static void sleep_until(int64_t time_ns)
{
	struct timespec until = { .tv_sec = time_ns / (1000 * NS_PER_MS), .tv_nsec = time_ns % (1000 * NS_PER_MS) };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void refuse(const char *what, int error)
{
	printf("{\"error\": \"%s: %s\"}\n", what, strerror(error));
}

/* Returns the descriptor, or a negated error. The tap has no offloads: the switch would not finish the checksums. */
static int open_tap(const char *name, struct lane *reader)
{
	struct ifreq request = { .ifr_flags = (short)(IFF_TAP | IFF_NO_PI | IFF_TUN_EXCL) };
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.ptr = reader };
	int fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	snprintf(request.ifr_name, IFNAMSIZ, "%s", name);
	if (ioctl(fd, TUNSETIFF, &request) < 0 || epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event) < 0) {
		int error = errno;

		close(fd);
		return -error;
	}
	return fd;
}

static void add_wire(const char *first_tap, const char *second_tap, int64_t bits_per_s, int64_t delay_us)
{
	if (lane_count == MAX_LANES)
		return refuse("too many wires", ENOSPC);
	if (bits_per_s <= 0 || delay_us < 0 || delay_us > MAX_DELAY_US)
		return refuse("bad rate or delay", ERANGE);

	struct lane *pair = &lanes[lane_count];
	int first = open_tap(first_tap, &pair[0]);

	if (first < 0)
		return refuse("cannot create a tap", -first);

	int second = open_tap(second_tap, &pair[1]);

	if (second < 0) {
		close(first);
		return refuse("cannot create a tap", -second);
	}
	pair[0] = pair[1] = (struct lane){ .bits_per_s = bits_per_s, .delay_ns = delay_us * 1000 };
	pair[0].from_fd = pair[1].to_fd = first;
	pair[1].from_fd = pair[0].to_fd = second;
	printf("{\"wire\": %d}\n", lane_count / 2);
	lane_count += 2;
}

/* Like pulling a cable: both ends lose their carrier, but keep their addresses and routes. */
static void set_carrier(int wire, int carrier)
{
	if (wire < 0 || wire >= lane_count / 2)
		return refuse("no such wire", ENOENT);
	for (int i = 2 * wire; i < 2 * wire + 2; i++) {
		lane_set_down(&lanes[i], !carrier);
		if (ioctl(lanes[i].from_fd, TUNSETCARRIER, &carrier) < 0)
			return refuse("cannot set the carrier", errno);
	}
	puts("{}");
}

static void print_stats(void)
{
	printf("{\"lanes\": [");
	for (int i = 0; i < lane_count; i++)
		printf("%s[%" PRIu64 ", %" PRIu64 ", %" PRIu64 "]", i ? ", " : "", lanes[i].packets, lanes[i].bytes,
		       lanes[i].lost);
	printf("], \"lateness\": [");
	for (int i = 0; i < LATENESS_BUCKETS; i++)
		printf("%s%" PRIu64, i ? ", " : "", lateness[i]);
	puts("]}");
}

static void obey(const char *command)
{
	char first_tap[IFNAMSIZ], second_tap[IFNAMSIZ];
	int64_t bits_per_s, delay_us;
	int wire;

	if (sscanf(command, "add %15s %15s %" SCNd64 " %" SCNd64, first_tap, second_tap, &bits_per_s, &delay_us) == 4)
		add_wire(first_tap, second_tap, bits_per_s, delay_us);
	else if (sscanf(command, "up %d", &wire) == 1)
		set_carrier(wire, 1);
	else if (sscanf(command, "down %d", &wire) == 1)
		set_carrier(wire, 0);
	else if (strcmp(command, "stats") == 0)
		print_stats();
	else
		refuse("unknown command", EINVAL);
	fflush(stdout);
}

/* Returns false at the end of the input. */
static bool read_commands(void)
{
	static char pending[MAX_COMMAND_BYTES];
	static size_t used;
	ssize_t length = read(STDIN_FILENO, pending + used, sizeof(pending) - used);
	char *end;

	if (length <= 0)
		return false;
	used += (size_t)length;
	while ((end = memchr(pending, '\n', used))) {
		*end++ = '\0';
		obey(pending);
		used -= (size_t)(end - pending);
		memmove(pending, end, used);
	}
	if (used == sizeof(pending))
		errx(2, "a command is longer than %d bytes", MAX_COMMAND_BYTES);
	return true;
}

int main(void)
{
	static struct epoll_event events[MAX_LANES + 1];
	struct epoll_event input = { .events = EPOLLIN, .data.ptr = NULL };
	bool busy = false;

	epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_fd < 0 || epoll_ctl(epoll_fd, EPOLL_CTL_ADD, STDIN_FILENO, &input) < 0)
		err(2, "standard input must be a pipe or a terminal");
	for (int64_t due_ns = 0;;) {
		int count = epoll_wait(epoll_fd, events, MAX_LANES + 1, busy ? 0 : -1);
		int64_t tick_ns = now_ns();

		for (int i = 0; i < count; i++) {
			if (events[i].data.ptr)
				lane_wake(events[i].data.ptr, busy ? due_ns - TICK_NS : tick_ns);
			else if (!read_commands())
				return 0;
		}
		busy = false;
		for (int i = 0; i < lane_count; i++)
			busy |= lane_advance(&lanes[i], tick_ns, lateness);
		due_ns = tick_ns - tick_ns % TICK_NS + TICK_NS;
		if (busy)
			sleep_until(due_ns);
	}
}
