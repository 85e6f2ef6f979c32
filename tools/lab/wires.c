// SPDX-License-Identifier: Apache-2.0
/*
 * The lab's wires. Each joins two taps, which this process creates, and has a rate and a delay each way.
 *
 * A tap is read only at the wire's rate, so its queue is the link's queue, and its drops show in OpenFlow's port
 * counters. Shaping with tc does not work on Open vSwitch's userspace datapath: one overloaded port loses packets on all
 * the others, unseen. All wires move together, because that datapath visits every port whenever it wakes.
 *
 * Commands come on standard input, one a line, and each is answered by one line of JSON:
 *
 *   add TAP TAP BITS_PER_S DELAY_US   {"wire": N}
 *   fork N TAP                        {"wire": M}
 *   set N BITS_PER_S DELAY_US         {}
 *   shape N WAY BITS_PER_S DELAY_US LOSS_PPM SEED   {}, for lane 2N + WAY alone
 *   load FILE                         {"series": S}, for a file of 32-bit numbers
 *   vary N WAY CHANCES DELAYS STEP_US JITTER_US SEED   {}, from now on; each series is an S, or -1: see variation.h
 *   down N, up N                      {}
 *   stats                             {"lanes": [[packets, bytes, lost], ...], "lateness": [frames, ...]}
 *
 * Wire N has lanes 2N, which leaves its first tap, and 2N + 1. A failure is {"error": "..."}. The process ends with
 * its input.
 *
 * A fork is a wire like N, at first down, from the same first tap to a new second one. Of the wires that share a tap,
 * one is up at a time. That is how an antenna changes its switch without any change to the switches' ports.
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
#define MAX_SERIES 64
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
static struct series series[MAX_SERIES];
static int series_count;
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

static bool is_sound(int64_t bits_per_s, int64_t delay_us)
{
	return bits_per_s > 0 && delay_us >= 0 && delay_us <= MAX_DELAY_US;
}

static void join(struct lane *pair, int first, int second, int64_t bits_per_s, int64_t delay_ns)
{
	pair[0] = pair[1] = (struct lane){ .bits_per_s = bits_per_s, .delay_ns = delay_ns };
	pair[0].from_fd = pair[1].to_fd = first;
	pair[1].from_fd = pair[0].to_fd = second;
	printf("{\"wire\": %d}\n", lane_count / 2);
	lane_count += 2;
}

static void add_wire(const char *first_tap, const char *second_tap, int64_t bits_per_s, int64_t delay_us)
{
	if (lane_count == MAX_LANES)
		return refuse("too many wires", ENOSPC);
	if (!is_sound(bits_per_s, delay_us))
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
	join(pair, first, second, bits_per_s, delay_us * 1000);
}

static void fork_wire(const struct lane *original, const char *second_tap)
{
	if (lane_count == MAX_LANES)
		return refuse("too many wires", ENOSPC);

	struct lane *pair = &lanes[lane_count];
	int second = open_tap(second_tap, &pair[1]);

	if (second < 0)
		return refuse("cannot create a tap", -second);
	if (ioctl(second, TUNSETCARRIER, &(int){ 0 }) < 0) {
		refuse("cannot set the carrier", errno);
		close(second);
		return;
	}
	join(pair, original->from_fd, second, original->bits_per_s, original->delay_ns);
	pair[0].down = pair[1].down = true;
}

static void set_figures(struct lane *pair, int64_t bits_per_s, int64_t delay_us)
{
	if (!is_sound(bits_per_s, delay_us))
		return refuse("bad rate or delay", ERANGE);
	pair[0].bits_per_s = pair[1].bits_per_s = bits_per_s;
	pair[0].delay_ns = pair[1].delay_ns = delay_us * 1000;
	puts("{}");
}

static void shape_lane(struct lane *pair, int way, int64_t bits_per_s, int64_t delay_us, int loss_ppm, uint32_t seed)
{
	if (way < 0 || way > 1 || !is_sound(bits_per_s, delay_us) || loss_ppm < 0 || loss_ppm > MILLION)
		return refuse("bad way, rate, delay or loss", ERANGE);
	pair[way].bits_per_s = bits_per_s;
	pair[way].delay_ns = delay_us * 1000;
	lane_set_loss(&pair[way], loss_ppm, seed);
	puts("{}");
}

static void load_series(const char *path)
{
	int error = series_count < MAX_SERIES ? series_load(&series[series_count], path) : ENOSPC;

	if (error)
		return refuse("cannot load a series", error);
	printf("{\"series\": %d}\n", series_count++);
}

static void vary_lane(struct lane *pair, int way, int chances, int delays, int step_us, int jitter_us, uint32_t seed)
{
	if (chances >= series_count || delays >= series_count || (chances >= 0 && !series[chances].is_schedule))
		return refuse("no such series, or it is no rate trace", EINVAL);
	if (way < 0 || way > 1 || step_us < 1 || jitter_us < 0 || jitter_us > MAX_DELAY_US)
		return refuse("bad way, step or jitter", ERANGE);
	pair[way].variation = (struct variation){
		.chances = chances < 0 ? NULL : &series[chances],
		.delays = delays < 0 ? NULL : &series[delays],
		.step_ns = step_us * INT64_C(1000),
		.jitter_ns = jitter_us * INT64_C(1000),
		.began_ns = now_ns(),
	};
	dice_seed(pair[way].variation.dice, seed);
	puts("{}");
}

/* Makes this lane the one that reads its tap. Returns 0 or an error. */
static int take_tap(struct lane *lane)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.ptr = lane };

	for (struct lane *other = lanes; other < lanes + lane_count; other += 2) {
		if (other == lane || other->from_fd != lane->from_fd)
			continue;
		if (!other->down)
			return EBUSY;
		other->readable = false;
	}
	return epoll_ctl(epoll_fd, EPOLL_CTL_MOD, lane->from_fd, &event) < 0 ? errno : 0;
}

/* Like pulling a cable: both ends lose their carrier, but keep their addresses and routes. */
static void set_carrier(struct lane *pair, int carrier)
{
	bool changes = pair->down == carrier;
	int error = changes && carrier ? take_tap(pair) : 0;

	if (error)
		return refuse("cannot take the first tap", error);
	for (struct lane *lane = pair; changes && lane < pair + 2; lane++) {
		lane_set_down(lane, !carrier);
		if (ioctl(lane->from_fd, TUNSETCARRIER, &carrier) < 0)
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
	int wire = 0, way, loss_ppm, chances, delays, step_us, jitter_us;
	uint32_t seed;

	if (sscanf(command, "add %15s %15s %" SCNd64 " %" SCNd64, first_tap, second_tap, &bits_per_s, &delay_us) == 4)
		add_wire(first_tap, second_tap, bits_per_s, delay_us);
	else if (strncmp(command, "load ", 5) == 0)
		load_series(command + 5);
	else if (sscanf(command, "%*s %d", &wire) == 1 && (wire < 0 || wire >= lane_count / 2))
		refuse("no such wire", ENOENT);
	else if (sscanf(command, "fork %d %15s", &wire, second_tap) == 2)
		fork_wire(&lanes[2 * wire], second_tap);
	else if (sscanf(command, "set %d %" SCNd64 " %" SCNd64, &wire, &bits_per_s, &delay_us) == 3)
		set_figures(&lanes[2 * wire], bits_per_s, delay_us);
	else if (sscanf(command, "shape %d %d %" SCNd64 " %" SCNd64 " %d %" SCNu32, &wire, &way, &bits_per_s, &delay_us,
			&loss_ppm, &seed) == 6)
		shape_lane(&lanes[2 * wire], way, bits_per_s, delay_us, loss_ppm, seed);
	else if (sscanf(command, "vary %d %d %d %d %d %d %" SCNu32, &wire, &way, &chances, &delays, &step_us, &jitter_us,
			&seed) == 7)
		vary_lane(&lanes[2 * wire], way, chances, delays, step_us, jitter_us, seed);
	else if (sscanf(command, "up %d", &wire) == 1)
		set_carrier(&lanes[2 * wire], 1);
	else if (sscanf(command, "down %d", &wire) == 1)
		set_carrier(&lanes[2 * wire], 0);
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
		bool commanded = false;

		for (int i = 0; i < count; i++) {
			if (events[i].data.ptr)
				lane_wake(events[i].data.ptr, busy ? due_ns - TICK_NS : tick_ns);
			else
				commanded = true;
		}
		/* Last, since a command may give a tap to another lane than its event names. */
		if (commanded && !read_commands())
			return 0;
		busy = false;
		for (int i = 0; i < lane_count; i++)
			busy |= lane_advance(&lanes[i], tick_ns, lateness);
		due_ns = tick_ns - tick_ns % TICK_NS + TICK_NS;
		if (busy)
			sleep_until(due_ns);
	}
}
