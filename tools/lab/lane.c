// SPDX-License-Identifier: Apache-2.0
/*
 * The tap is read only at the wire's rate, so that its transmit queue is the wire's queue. An overflow is then the
 * kernel's, and shows in the interface's drop counter, where OpenFlow and sFlow find it.
 */
#include "lane.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_FRAME_BYTES 16384

/* How much of a stall of this process is made up for. A longer burst would overrun the switch's socket. */
#define MAX_CATCH_UP_NS (50 * NS_PER_MS)

struct frame {
	struct frame *next;
	int64_t due_ns;
	size_t length;
	unsigned char data[];
};

void lane_wake(struct lane *lane, int64_t since_ns)
{
	if (!lane->readable && lane->free_at_ns < since_ns)
		lane->free_at_ns = since_ns;
	lane->readable = true;
}

static void launch(struct lane *lane, const unsigned char *data, size_t length)
{
	struct frame *frame = malloc(sizeof(*frame) + length);

	if (!frame)
		err(1, "no memory for a frame");
	lane->free_at_ns = variation_departure(&lane->variation, lane->bits_per_s, lane->free_at_ns, length);
	*frame = (struct frame){ .due_ns = lane->free_at_ns, .length = length };
	frame->due_ns += variation_delay(&lane->variation, lane->delay_ns, lane->free_at_ns);
	memcpy(frame->data, data, length);
	/* When the delay shrinks, a frame still cannot overtake. */
	if (lane->first && frame->due_ns < lane->last->due_ns)
		frame->due_ns = lane->last->due_ns;
	if (lane->first)
		lane->last->next = frame;
	else
		lane->first = frame;
	lane->last = frame;
}

static void drop_first(struct lane *lane)
{
	struct frame *frame = lane->first;

	lane->first = frame->next;
	free(frame);
}

static void send_due(struct lane *lane, int64_t now_ns)
{
	static unsigned char data[MAX_FRAME_BYTES];

	if (lane->readable && lane->free_at_ns < now_ns - MAX_CATCH_UP_NS)
		lane->free_at_ns = now_ns - MAX_CATCH_UP_NS;
	while (lane->readable && lane->free_at_ns <= now_ns) {
		ssize_t length = read(lane->from_fd, data, sizeof(data));

		/* The queue is empty, or the tap went away with its host. */
		if (length <= 0)
			lane->readable = false;
		else if (lane->down)
			lane->lost++;
		else
			launch(lane, data, (size_t)length);
	}
}

static bool is_unlucky(struct lane *lane)
{
	return lane->loss_ppm && erand48(lane->dice) * MILLION < lane->loss_ppm;
}

bool lane_advance(struct lane *lane, int64_t now_ns, uint64_t lateness[LATENESS_BUCKETS])
{
	send_due(lane, now_ns);
	while (lane->first && lane->first->due_ns <= now_ns) {
		const struct frame *frame = lane->first;
		int64_t late_ms = (now_ns - frame->due_ns) / NS_PER_MS;

		lateness[late_ms < LATENESS_BUCKETS ? late_ms : LATENESS_BUCKETS - 1]++;
		if (is_unlucky(lane) || write(lane->to_fd, frame->data, frame->length) < 0) {
			lane->lost++;
		} else {
			lane->packets++;
			lane->bytes += frame->length;
		}
		drop_first(lane);
	}
	return lane->readable || lane->first;
}

void lane_set_loss(struct lane *lane, int loss_ppm, uint32_t seed)
{
	lane->loss_ppm = loss_ppm;
	dice_seed(lane->dice, seed);
}

void lane_set_down(struct lane *lane, bool down)
{
	lane->down = down;
	while (down && lane->first) {
		lane->lost++;
		drop_first(lane);
	}
}
