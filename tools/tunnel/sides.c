// SPDX-License-Identifier: Apache-2.0
#include "sides.h"

#include <sys/param.h>

#include "log.h"

struct sides *sides_open(struct session *stream)
{
	struct sides *sides = calloc(1, sizeof(*sides));

	if (!sides)
		return NULL;
	sides->carriers[MAIN] = stream;
	sides->placement.seed = stream->queue.seed;
	for (int i = 0; i < TRANSFERS; i++)
		STAILQ_INIT(&sides->holds[i].packets);
	session_signal(stream, SIGNAL_HAS_SIDES, true);
	return sides;
}

static struct hold *hold_of(struct sides *sides, const struct transfer *transfer)
{
	return &sides->holds[transfer - sides->placement.transfers];
}

static void begin_move(struct sides *sides, const struct transfer *transfer)
{
	struct session *old = sides->carriers[transfer->present];
	struct hold *hold = hold_of(sides, transfer);

	if (hold->begun || transfer->carrier == transfer->present)
		return;
	hold->begun = true;
	hold->until_read = old->last_packet_end;
	sides->held_bytes += queue_withdraw(&old->queue, transfer->flow, sides->placement.seed, &hold->packets);
	sides->hold_count++;
}

static void end_move(struct sides *sides, struct transfer *transfer, uint64_t now_us)
{
	struct hold *hold = hold_of(sides, transfer);
	struct queued *first;

	if (!hold->begun)
		return;
	sides->counters->flows_moved += transfer->present != transfer->carrier;
	transfer->present = transfer->carrier;
	while ((first = STAILQ_FIRST(&hold->packets))) {
		STAILQ_REMOVE_HEAD(&hold->packets, next);
		sides->held_bytes -= first->bytes;
		session_take(sides->carriers[transfer->present], first, now_us);
	}
	hold->begun = false;
	sides->hold_count--;
}

/* The counters outlast the side. */
static void collect(struct sides *sides, struct session *side)
{
	sides->counters->packets_sent += side->packets_sent;
	sides->counters->bytes_sent += side->bytes_sent;
	sides->counters->packets_dropped += side->queue.dropped;
	sides->counters->packets_marked += side->queue.marked;
	side->packets_sent = side->bytes_sent = side->queue.dropped = side->queue.marked = 0;
}

void sides_remove(struct sides *sides, int carrier, uint64_t now_us)
{
	struct session *side = sides->carriers[carrier];

	if (!side)
		return;
	FOR_EACH_TRANSFER(transfer, &sides->placement) {
		if (transfer->carrier != carrier && transfer->present != carrier)
			continue;
		transfer->carrier = MAIN;
		begin_move(sides, transfer);
		if (transfer->present == carrier || transfer->present == MAIN)
			end_move(sides, transfer, now_us);
	}
	queue_clear(&side->queue);
	collect(sides, side);
	session_close(side);
	sides->carriers[carrier] = NULL;
}

void sides_close(struct sides *sides)
{
	if (!sides)
		return;
	for (int i = 0; i < MAX_UPLINKS; i++) {
		sides_remove(sides, 1 + i, 0);
		if (sides->dials[i].handshake)
			channel_close(sides->dials[i].handshake);
	}
	FOR_EACH_TRANSFER(transfer, &sides->placement)
		end_move(sides, transfer, 0);
	free(sides);
}

void sides_add(struct sides *sides, int carrier, struct channel *channel, uint64_t now_us)
{
	while (carrier < CARRIERS && sides->carriers[carrier])
		carrier++;
	if (carrier == CARRIERS)
		channel_close(channel);
	else
		sides->carriers[carrier] = session_open(sides->carriers[MAIN]->settings, channel, now_us);
}

void sides_send(struct sides *sides, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	struct transfer *transfer = placement_see(&sides->placement, packet, bytes, now_us);
	struct queued *held;

	if (!transfer || !hold_of(sides, transfer)->begun) {
		session_send(sides->carriers[transfer ? transfer->present : MAIN], packet, bytes, now_us);
	} else if (sides->held_bytes < MAX_QUEUE_BYTES && (held = queued_make(packet, bytes, now_us))) {
		STAILQ_INSERT_TAIL(&hold_of(sides, transfer)->packets, held, next);
		sides->held_bytes += bytes;
	} else {
		sides->counters->packets_dropped++;
	}
}

/* The terminal says whether a side may be used, since only it knows the link. */
static bool is_usable(const struct session *side)
{
	return side && side->greeted && (side->settings->hub ? side->heard.signals : side->signals) & SIGNAL_WANTS_SIDE;
}

static void review(struct sides *sides, uint64_t now_us)
{
	struct session *stream = sides->carriers[MAIN];
	struct carrier_facts facts[CARRIERS] = { 0 };

	for (int i = 0; i < CARRIERS; i++) {
		const struct session *carrier = sides->carriers[i];

		if (carrier)
			facts[i] = (struct carrier_facts){ is_usable(carrier), session_is_full(carrier),
							   subflows_path(&carrier->subflows).rtt_us };
	}
	placement_review(&sides->placement, facts, now_us);
	FOR_EACH_TRANSFER(transfer, &sides->placement)
		begin_move(sides, transfer);
	session_signal(stream, SIGNAL_WANTS_SIDE, placement_is_crowded(&sides->placement, now_us));
}

/* Its flows have a better place to go than to wait for the peer's timeout. */
static void check_side(struct session *side)
{
	FOR_EACH_SUBFLOW(subflow, &side->subflows)
		if (meter_is_silent(&subflow->meter))
			channel_fail(side->channel, "nothing gets through");
}

/* The stream's own timer wakes us often enough for the reviews. */
uint64_t sides_advance(struct sides *sides, packet_handler deliver, void *owner, uint64_t now_us)
{
	uint64_t due_us = NEVER;

	if (now_us - sides->placement.reviewed_us >= REVIEW_US)
		review(sides, now_us);
	for (int i = 0; sides->hold_count && i < TRANSFERS; i++) {
		struct transfer *transfer = &sides->placement.transfers[i];

		if (sides->holds[i].begun && sides->carriers[transfer->present]->heard.bytes_read >= sides->holds[i].until_read)
			end_move(sides, transfer, now_us);
	}
	for (int carrier = MAIN + 1; carrier < CARRIERS; carrier++) {
		struct session *side = sides->carriers[carrier];
		uint64_t next_us;

		if (!side)
			continue;
		next_us = session_advance(side, deliver, owner, now_us);
		due_us = MIN(due_us, next_us);
		collect(sides, side);
		check_side(side);
		if (*side->channel->error) {
			if (log_verbose)
				log_notice("a side has ended: %s", side->channel->error);
			sides_remove(sides, carrier, now_us);
		}
	}
	return due_us;
}
