// SPDX-License-Identifier: Apache-2.0
/* The queue, on random histories and in front of a simulated link. */
#include "queue.h"
#include "testing.h"

#define RTT_US 50000
#define PACKET_BYTES 1500
#define SLOT_US 1200 /* a packet's time at 10 Mbit/s */
#define SLOTS 25000

static struct queue queue;

struct label {
	uint32_t flow, number;
};

static void offer(struct label label, size_t bytes, bool ecn, uint64_t now_us)
{
	static uint8_t packet[MAX_PACKET_BYTES] = { 0x45, [9] = IPPROTO_UDP };

	packet[1] = ecn ? 2 : 0;
	put16(packet + 2, bytes);
	put16(packet + 20, label.flow);
	memcpy(packet + 24, &label, sizeof(label));
	queue_add(&queue, packet, bytes, now_us);
}

static struct label label_of(const struct queued *packet)
{
	struct label label;

	return *(struct label *)memcpy(&label, packet->packet + 24, sizeof(label));
}

/* Each packet leaves once, in its flow's order and in time, or is counted as dropped. The limits always hold. */
static void histories(void)
{
	FOR_EACH_SEED(40) {
		uint32_t flows = 1 + roll(roll(2) ? 5 : 2000), last[2001] = { 0 }, offered = 0, taken = 0;
		uint64_t now_us = 1, longest_step_us = 1 + roll(roll(2) ? 5 : 3000), offers_in_10 = 3 + roll(8);
		size_t longest = roll(2) ? 100 : MAX_PACKET_BYTES - 40;
		struct queued *packet;

		queue_init(&queue, seed);
		queue_fit(&queue, roll(600000), roll(600000));
		for (int step = 0; step < 12000; step++) {
			now_us += roll(longest_step_us);
			if (roll(10) < offers_in_10) {
				offer((struct label){ roll(flows), ++offered }, 40 + roll(longest), roll(2), now_us);
			} else if ((packet = queue_take(&queue, now_us))) {
				CHECK(label_of(packet).number > last[label_of(packet).flow]);
				CHECK(now_us - packet->since_us <= queue.max_wait_us);
				last[label_of(packet).flow] = label_of(packet).number;
				taken++;
				free(packet);
			} else {
				CHECK(!queue.packets);
			}
			CHECK(queue.bytes <= MAX_QUEUE_BYTES && queue.packets <= MAX_QUEUE_PACKETS);
			CHECK(offered == taken + queue.dropped + queue.packets);
		}
		queue_expire(&queue, now_us + queue.max_wait_us + 1);
		CHECK(!queue.packets && !queue.bytes && offered == taken + queue.dropped);
	}
}

/* A flood gets what is left, and a flow that sends little neither waits nor loses. */
static void flood(void)
{
	uint32_t answered = 0;

	queue_init(&queue, 1);
	queue_fit(&queue, RTT_US, RTT_US);
	for (uint64_t slot = 0; slot < SLOTS; slot++) {
		struct queued *packet;

		for (int i = 0; i < 40; i++)
			offer((struct label){ 1, 0 }, PACKET_BYTES, false, slot * SLOT_US);
		if (slot % 10 == 0)
			offer((struct label){ 2, 0 }, 100, false, slot * SLOT_US);
		CHECK(packet = queue_take(&queue, slot * SLOT_US));
		if (label_of(packet).flow == 2)
			answered += slot * SLOT_US - packet->since_us <= SLOT_US;
		free(packet);
	}
	CHECK(answered == SLOTS / 10);
	queue_clear(&queue);
}

/* A sender that halves its window at each loss or mark must fill the link, with a short queue. */
static void reno(bool ecn)
{
	enum { RTT_SLOTS = RTT_US / SLOT_US };
	struct {
		uint32_t number;
		bool marked;
	} returning[RTT_SLOTS] = { 0 };
	uint32_t sent = 0, acked = 0, recovered_at = 0, carried = 0;
	double window = 10, waited_us = 0;

	queue_init(&queue, 1);
	queue_fit(&queue, RTT_US, RTT_US);
	for (uint64_t slot = 0; slot < SLOTS; slot++) {
		typeof(&returning[0]) ack = &returning[slot % RTT_SLOTS];
		struct queued *packet;

		if (ack->number && (ack->marked || ack->number != acked + 1) && ack->number > recovered_at) {
			window /= 2;
			recovered_at = sent;
		}
		window += ack->number ? 1 / window : 0;
		acked = ack->number ?: acked;
		while (sent - acked < window)
			offer((struct label){ 1, ++sent }, PACKET_BYTES, ecn, slot * SLOT_US);
		ack->number = 0;
		if ((packet = queue_take(&queue, slot * SLOT_US))) {
			ack->number = label_of(packet).number;
			ack->marked = (packet->packet[1] & 3) == 3;
			waited_us += slot * SLOT_US - packet->since_us;
			carried++;
			free(packet);
		}
	}
	CHECK(carried > 0.9 * SLOTS && waited_us / carried < RTT_US / 2);
	CHECK(ecn ? queue.marked > 5 && !queue.dropped : queue.dropped > 5 && !queue.marked);
	queue_clear(&queue);
}

static void excuses(void)
{
	for (int excused = false; excused <= true; excused++) {
		queue_init(&queue, 1);
		for (int i = 0; i < 100; i++)
			offer((struct label){ 1, 0 }, PACKET_BYTES, false, 1);
		for (uint64_t now_us = 1; now_us < 250000; now_us += 10000) {
			if (excused)
				queue_excuse(&queue, now_us);
			free(queue_take(&queue, now_us));
		}
		CHECK((queue.dropped == 0) == excused);
		queue_clear(&queue);
	}
}

/* By bytes, whatever their packets' sizes. */
static void fairness(void)
{
	size_t bytes[2] = { 0 };

	queue_init(&queue, 1);
	for (int i = 0; i < 2000; i++)
		for (uint32_t flow = 0; flow < 2; flow++)
			offer((struct label){ flow, 0 }, flow ? PACKET_BYTES : 200, false, 1);
	for (int i = 0; i < 1500; i++) {
		struct queued *packet = queue_take(&queue, 1);

		bytes[label_of(packet).flow] += packet->bytes;
		free(packet);
	}
	CHECK(labs((long)bytes[0] - (long)bytes[1]) <= 2 * PACKET_BYTES);
	queue_clear(&queue);
}

int main(void)
{
	histories();
	flood();
	reno(false);
	reno(true);
	excuses();
	fairness();
	puts("queue_test: passed");
}
