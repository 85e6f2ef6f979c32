// SPDX-License-Identifier: Apache-2.0
/*
 * Plays one lane on a clock of its own, for tests/unit/test_link_traces.py.
 *
 *   play CHANCES DELAYS BITS_PER_S DELAY_NS STEP_MS JITTER_MS SEED
 *
 * The first two are files for series_load, or "-". Each line of input offers a frame: "MILLISECOND BYTES", in the order
 * of time. Each line of output tells of an arrival: "NUMBER MILLISECOND".
 */
#include "../lane.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static const struct series *load(struct series *series, const char *path)
{
	if (strcmp(path, "-") == 0)
		return NULL;
	if (series_load(series, path))
		errx(2, "cannot load %s", path);
	return series;
}

int main(int argc, char **argv)
{
	static uint64_t lateness[LATENESS_BUCKETS];
	static int frame[1024];
	struct series chances, delays;
	int in[2], out[2], offered = 0, at_ms, bytes;

	if (argc != 8 || socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, in) < 0 ||
	    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, out) < 0)
		errx(2, "cannot start");

	struct lane lane = {
		.from_fd = in[1],
		.to_fd = out[0],
		.bits_per_s = atoll(argv[3]),
		.delay_ns = atoll(argv[4]),
		.variation = { .chances = load(&chances, argv[1]),
			       .delays = load(&delays, argv[2]),
			       .step_ns = atoll(argv[5]) * NS_PER_MS,
			       .jitter_ns = atoll(argv[6]) * NS_PER_MS },
	};
	bool more = scanf("%d %d", &at_ms, &bytes) == 2, busy = false;

	dice_seed(lane.variation.dice, (uint32_t)atoll(argv[7]));
	for (int now_ms = 0; more || busy; now_ms++) {
		/* What the socket has no room for waits here. */
		for (; more && at_ms <= now_ms; more = scanf("%d %d", &at_ms, &bytes) == 2) {
			frame[0] = offered;
			if (send(in[0], frame, (size_t)bytes, 0) < 0)
				break;
			offered++;
			lane_wake(&lane, now_ms * NS_PER_MS);
		}
		busy = lane_advance(&lane, now_ms * NS_PER_MS, lateness);
		while (recv(out[1], frame, sizeof(frame), 0) > 0)
			printf("%d %d\n", frame[0], now_ms);
	}
	return lane.lost > 0;
}
