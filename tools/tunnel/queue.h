/* SPDX-License-Identifier: Apache-2.0 */
/* The packets that wait for one peer: flow queuing with CoDel and ECN, after RFC 8290 and RFC 8289. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#define QUEUE_FLOWS 512
#define MAX_QUEUE_BYTES (4 << 20)
#define MAX_QUEUE_PACKETS 10240

struct queued {
	STAILQ_ENTRY(queued) next;
	uint64_t since_us;
	uint64_t number; /* that it had in the lane, or 0 */
	size_t bytes;
	uint8_t packet[];
};

STAILQ_HEAD(packet_list, queued);

struct flow {
	struct packet_list packets;
	STAILQ_ENTRY(flow) next;
	bool listed, dropping;
	size_t bytes;
	int deficit;
	uint32_t drops, earlier_drops;
	uint64_t late_until_us; /* when it will have been above the target for an interval, or 0 */
	uint64_t next_drop_us;
};

struct queue {
	struct flow flows[QUEUE_FLOWS];
	STAILQ_HEAD(flow_list, flow) sparse, busy;
	uint64_t seed, target_us, interval_us, excused_until_us;
	uint64_t max_wait_us; /* CoDel alone would take minutes to rein in a sender that ignores it */
	size_t bytes, packets;
	uint64_t dropped, marked;
};

/* A copy of the packet, or NULL. */
struct queued *queued_make(const uint8_t *packet, size_t bytes, uint64_t now_us);

/* The seed keeps others from knowing which flows share a queue. */
void queue_init(struct queue *queue, uint64_t seed);
void queue_clear(struct queue *queue);
/* Fits CoDel to the path: its bare round trip, and the delay after which senders can have reacted. */
void queue_fit(struct queue *queue, uint64_t rtt_us, uint64_t delay_us);
/* CoDel overlooks the delay until an interval from now. */
void queue_excuse(struct queue *queue, uint64_t now_us);
/* Copies the packet. If there is no room, the longest flow loses its oldest. */
void queue_add(struct queue *queue, const uint8_t *packet, size_t bytes, uint64_t now_us);
/* The same for a copy that is made already, and that the queue will free. */
void queue_put(struct queue *queue, struct queued *added, uint64_t now_us);
/* Moves the packets whose packet_flow with that seed is `hash` to the end of the list. Returns their bytes. */
size_t queue_withdraw(struct queue *queue, uint32_t hash, uint64_t seed, struct packet_list *list);
/* The next packet, which the caller frees, or NULL. */
struct queued *queue_take(struct queue *queue, uint64_t now_us);
/* Frees the packets that have waited too long, for the times when none is taken. */
void queue_expire(struct queue *queue, uint64_t now_us);
