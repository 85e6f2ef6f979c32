// SPDX-License-Identifier: Apache-2.0
#include "queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "packet.h"

#define QUANTUM_BYTES 1500
#define MIN_TARGET_US 5000
#define MAX_TARGET_US 150000
#define MIN_INTERVAL_US 100000
#define STALL_US 300000        /* with a round trip, more than a subflow pauses for a timeout or for BBR's measurement */
#define DROPS_PER_OVERFLOW 32 /* so that a flood does not cost a search for each packet */

void queue_init(struct queue *queue, uint64_t seed)
{
	memset(queue, 0, sizeof(*queue));
	queue->seed = seed;
	STAILQ_INIT(&queue->sparse);
	STAILQ_INIT(&queue->busy);
	for (int i = 0; i < QUEUE_FLOWS; i++)
		STAILQ_INIT(&queue->flows[i].packets);
	queue_fit(queue, 0, 0);
}

/* The target is above CoDel's usual 5%, so that one TCP flow still fills the links after it has cut its window. */
void queue_fit(struct queue *queue, uint64_t rtt_us, uint64_t delay_us)
{
	queue->target_us = MIN(MAX(MIN_TARGET_US, rtt_us / 2), MAX_TARGET_US);
	queue->interval_us = MAX(MIN_INTERVAL_US, 2 * MAX(rtt_us, delay_us));
	queue->max_wait_us = STALL_US + rtt_us;
}

void queue_excuse(struct queue *queue, uint64_t now_us)
{
	queue->excused_until_us = now_us + queue->interval_us;
}

static struct queued *pop(struct queue *queue, struct flow *flow)
{
	struct queued *first = STAILQ_FIRST(&flow->packets);

	if (first) {
		STAILQ_REMOVE_HEAD(&flow->packets, next);
		flow->bytes -= first->bytes;
		queue->bytes -= first->bytes;
		queue->packets--;
	}
	return first;
}

static void drop(struct queue *queue, struct queued *packet)
{
	queue->dropped++;
	free(packet);
}

void queue_clear(struct queue *queue)
{
	for (struct flow *flow = queue->flows; flow < queue->flows + QUEUE_FLOWS; flow++)
		while (flow->bytes)
			drop(queue, pop(queue, flow));
}

static void expire(struct queue *queue, struct flow *flow, uint64_t now_us)
{
	while (flow->bytes && now_us - STAILQ_FIRST(&flow->packets)->since_us > queue->max_wait_us)
		drop(queue, pop(queue, flow));
}

void queue_expire(struct queue *queue, uint64_t now_us)
{
	for (int i = 0; queue->packets && i < QUEUE_FLOWS; i++)
		expire(queue, &queue->flows[i], now_us);
}

static void shorten_longest(struct queue *queue)
{
	struct flow *longest = queue->flows;
	size_t half;

	for (struct flow *flow = queue->flows; flow < queue->flows + QUEUE_FLOWS; flow++)
		if (flow->bytes > longest->bytes)
			longest = flow;
	half = longest->bytes / 2;
	for (int i = 0; i < DROPS_PER_OVERFLOW && longest->bytes > half; i++)
		drop(queue, pop(queue, longest));
}

struct queued *queued_make(const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	struct queued *made = malloc(sizeof(*made) + bytes);

	if (made) {
		*made = (struct queued){ .since_us = now_us, .bytes = bytes };
		memcpy(made->packet, packet, bytes);
	}
	return made;
}

void queue_add(struct queue *queue, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	struct queued *added = queued_make(packet, bytes, now_us);

	if (added)
		queue_put(queue, added, now_us);
	else
		queue->dropped++;
}

static void push(struct queue *queue, struct flow *flow, struct queued *added)
{
	STAILQ_INSERT_TAIL(&flow->packets, added, next);
	flow->bytes += added->bytes;
	queue->bytes += added->bytes;
	queue->packets++;
}

size_t queue_withdraw(struct queue *queue, uint32_t hash, uint64_t seed, struct packet_list *list)
{
	size_t before = queue->bytes;

	for (struct flow *flow = queue->flows; flow < queue->flows + QUEUE_FLOWS; flow++) {
		for (size_t left = flow->bytes; left;) {
			struct queued *first = pop(queue, flow);

			left -= first->bytes;
			if (packet_flow(first->packet, first->bytes, seed) == hash)
				STAILQ_INSERT_TAIL(list, first, next);
			else
				push(queue, flow, first);
		}
	}
	return before - queue->bytes;
}

void queue_put(struct queue *queue, struct queued *added, uint64_t now_us)
{
	struct flow *flow = &queue->flows[packet_flow(added->packet, added->bytes, queue->seed) % QUEUE_FLOWS];

	added->since_us = now_us;
	push(queue, flow, added);
	if (!flow->listed) {
		flow->listed = true;
		flow->deficit = QUANTUM_BYTES;
		STAILQ_INSERT_TAIL(&queue->sparse, flow, next);
	}
	while (queue->bytes > MAX_QUEUE_BYTES || queue->packets > MAX_QUEUE_PACKETS)
		shorten_longest(queue);
}

/* Whether the flow's delay has been above the target for a whole interval. */
static bool stands(const struct queue *queue, struct flow *flow, const struct queued *packet, uint64_t now_us)
{
	if (now_us - packet->since_us < queue->target_us || queue->bytes <= QUANTUM_BYTES || now_us < queue->excused_until_us) {
		flow->late_until_us = 0;
		return false;
	}
	if (!flow->late_until_us)
		flow->late_until_us = now_us + queue->interval_us;
	return now_us >= flow->late_until_us;
}

/* CoDel's control law: whether the packet that leaves now must tell its sender of congestion. */
static bool must_signal(const struct queue *queue, struct flow *flow, const struct queued *packet, uint64_t now_us)
{
	if (!stands(queue, flow, packet, now_us))
		return flow->dropping = false;
	if (!flow->dropping) {
		uint32_t last_time = flow->drops - flow->earlier_drops;

		/* The rate that worked a moment ago is a good place to begin. */
		flow->drops = last_time > 1 && now_us < flow->next_drop_us + 16 * queue->interval_us ? last_time : 1;
		flow->earlier_drops = flow->drops;
		flow->next_drop_us = now_us;
		flow->dropping = true;
	} else if (now_us >= flow->next_drop_us) {
		flow->drops += flow->drops < UINT32_MAX;
	} else {
		return false;
	}
	flow->next_drop_us += queue->interval_us / sqrt(flow->drops);
	return true;
}

static struct queued *take_from(struct queue *queue, struct flow *flow, uint64_t now_us)
{
	struct queued *packet;

	expire(queue, flow, now_us);
	while ((packet = pop(queue, flow))) {
		if (!must_signal(queue, flow, packet, now_us))
			return packet;
		if (packet_mark(packet->packet)) {
			queue->marked++;
			return packet;
		}
		drop(queue, packet);
	}
	flow->dropping = false;
	flow->late_until_us = 0;
	return NULL;
}

struct queued *queue_take(struct queue *queue, uint64_t now_us)
{
	for (;;) {
		struct flow_list *list = STAILQ_EMPTY(&queue->sparse) ? &queue->busy : &queue->sparse;
		struct flow *flow = STAILQ_FIRST(list);
		struct queued *packet;

		if (!flow)
			return NULL;
		if (flow->deficit > 0 && (packet = take_from(queue, flow, now_us))) {
			flow->deficit -= packet->bytes;
			return packet;
		}
		STAILQ_REMOVE_HEAD(list, next);
		/* An emptied sparse flow goes round once more, or it could stay ahead of the others for ever. */
		flow->listed = flow->deficit <= 0 || list == &queue->sparse;
		if (flow->deficit <= 0)
			flow->deficit += QUANTUM_BYTES;
		if (flow->listed)
			STAILQ_INSERT_TAIL(&queue->busy, flow, next);
	}
}
