// SPDX-License-Identifier: Apache-2.0
/* Which packets take the lane, which flows take a side, and the lane's bookkeeping. */
#include <sys/param.h>

#include "note.h"
#include "placement.h"
#include "realtime.h"
#include "testing.h"

#define MS UINT64_C(1000)
#define S (1000 * MS)

static void only_first_copies_are_admitted(void)
{
	enum { NUMBERS = 3 * RECEIPT_NUMBERS };
	static bool came[NUMBERS];

	FOR_EACH_SEED(10) {
		struct receipts receipts = { 0 };
		struct summary summary;

		memset(came, 0, sizeof(came));
		CHECK(!receipts_admit(&receipts, 0));
		for (uint64_t front = 1; front < NUMBERS; front += roll(3000) ? roll(8) : roll(2 * RECEIPT_NUMBERS)) {
			uint64_t number = front - roll(roll(20) ? MIN(front, 50) : front), probe = 1 + roll(front);
			bool expected = !came[number] && number + RECEIPT_NUMBERS > receipts.newest;

			CHECK(receipts_admit(&receipts, number) == expected);
			came[number] |= expected;
			if (roll(20))
				continue;
			receipts_summarise(&receipts, &summary);
			probe = roll(2) ? probe : front - roll(MIN(front, 1100));
			CHECK(summary_settles(&summary, probe) ==
			      (came[probe] || probe + 8 * MAX_SUMMARY_BYTES <= receipts.newest));
		}
	}
}

static void exactly_the_numbers_that_were_leapt_over_are_missing(void)
{
	FOR_EACH_SEED(40) {
		struct receipts receipts = { 0 };
		uint64_t last = RECEIPT_NUMBERS - roll(seed % 2 ? 20 : RECEIPT_NUMBERS);
		uint64_t next = last + 1 + roll(seed % 4 < 2 ? 40 : RECEIPT_NUMBERS + 9000);

		for (uint64_t number = 1; number <= last; number++)
			CHECK(receipts_admit(&receipts, number));
		CHECK(receipts_admit(&receipts, next));
		for (uint64_t number = 1; number <= next; number++)
			CHECK(receipts_admit(&receipts, number) ==
			      (number > last && number < next && number + RECEIPT_NUMBERS > next));
	}
}

static void damaged_notes_are_read_within_their_bytes(void)
{
	size_t refused = 0;

	FOR_EACH_SEED(5000) {
		struct note note = { roll(65536), roll(65536), roll(UINT32_MAX), roll(UINT32_MAX),
				     { roll(UINT64_MAX), roll(MAX_SUMMARY_BYTES + 1) } }, read;
		uint8_t bytes[MAX_NOTE_BYTES], again[MAX_NOTE_BYTES], *copy;
		size_t length;

		fill(note.summary.missing, note.summary.bytes);
		length = note_write(&note, bytes);
		CHECK(note_read(bytes, length, &read) && note_write(&read, again) == length && !memcmp(bytes, again, length));
		bytes[roll(roll(2) ? 2 : length)] = roll(256);
		length = roll(2) ? length : 1 + roll(length);
		copy = memcpy(malloc(length), bytes, length);
		if (note_read(copy, length, &read))
			summary_settles(&read.summary, read.summary.newest - roll(2000));
		else
			refused++;
		is_numbered_packet(copy, length);
		free(copy);
	}
	CHECK(refused > 1000);
}

struct source {
	uint8_t protocol;
	uint16_t port;
	size_t bytes;
	uint64_t gap_us;
	uint8_t dscp;
	bool ipv6;
	size_t sent, admitted;
};

/* From 10.0.0.1 to 10.0.0.2, or from a00:1:: to a00:2::. */
static const uint8_t *packet_of(const struct source *source)
{
	static uint8_t packet[1500];

	make_flow_packet(packet, source->bytes, source->ipv6, source->protocol, source->port);
	put16(packet, source->ipv6 ? 0x6000 | source->dscp << 6 : 0x4500 | source->dscp << 2);
	return packet;
}

/* Plays them for ten seconds, and returns the bytes that took the lane. */
static size_t play(const struct lane_settings *settings, struct source *sources, size_t count)
{
	struct realtime *realtime = calloc(1, sizeof(*realtime));
	size_t bytes = 0;

	realtime->seed = seed;
	for (uint64_t now_us = 10 * S; now_us < 20 * S; now_us += MS / 2) {
		for (struct source *source = sources; source < sources + count; source++) {
			struct talker *talker;

			if (now_us % source->gap_us)
				continue;
			source->sent++;
			talker = realtime_choose(realtime, settings, packet_of(source), source->bytes, now_us);
			if (talker && realtime_admit(realtime, settings, talker, source->bytes, now_us)) {
				source->admitted++;
				bytes += source->bytes;
			}
			source->port += source->port >= 40000;
		}
	}
	free(realtime);
	return bytes;
}

static void calls_are_recognised_and_nothing_else(void)
{
	struct source sources[] = {
		{ IPPROTO_UDP, 5004, 200, 20 * MS },
		{ IPPROTO_UDP, 5005, 100, 100 * MS, 0, true },
		{ IPPROTO_UDP, 5006, 800, 20 * MS, 46 },
		{ IPPROTO_UDP, 443, 100, 20 * MS, 46, true },
		/* Large, sparse, TCP, QUIC's acknowledgements, a flood, and queries from ever new ports. */
		{ IPPROTO_UDP, 6000, 1200, 20 * MS },
		{ IPPROTO_UDP, 123, 76, S, 46 },
		{ IPPROTO_TCP, 22, 100, 20 * MS, 46 },
		{ IPPROTO_UDP, 443, 80, 10 * MS },
		{ IPPROTO_UDP, 6001, 80, MS },
		{ IPPROTO_UDP, 40000, 80, MS },
	};

	play(&(struct lane_settings){ .automatic = true, .kbps = 1000 }, sources, 10);
	for (size_t i = 0; i < 10; i++)
		CHECK(i < 4 ? sources[i].admitted + 12 >= sources[i].sent : !sources[i].admitted);
}

static void rules_choose_from_the_first_packet(void)
{
	struct lane_settings settings = { .kbps = 1000, .dscps = UINT64_C(1) << 34, 1, 1, { { 7000, 7002 } } };
	struct source sources[] = {
		{ IPPROTO_TCP, 7002, 900, S },     { IPPROTO_UDP, 1, 900, S, 34 },     { IPPROTO_ICMPV6, 1, 100, S, 0, true },
		{ IPPROTO_UDP, 7003, 100, 20 * MS }, { IPPROTO_ICMP, 7001, 100, S, 46 },
	};

	CHECK(prefix_parse("a00:2::/32", &settings.prefixes[0]));
	play(&settings, sources, 5);
	for (size_t i = 0; i < 5; i++)
		CHECK(sources[i].admitted == (i < 3 ? sources[i].sent : 0));
}

static void a_flood_is_bounded_and_displaces_no_call(void)
{
	FOR_EACH_SEED(6) {
		struct lane_settings settings = { .automatic = true, .kbps = 1000, .dscps = 1 << 8 };
		struct source sources[] = { { IPPROTO_UDP, 5004, 200, 20 * MS },
					    { IPPROTO_UDP, seed % 2 ? 6000 : 40000, 200 + roll(900), MS, 8 } };

		CHECK(play(&settings, sources, 2) <= (10 + BUCKET_S) * 125 * settings.kbps);
		CHECK(sources[1].admitted && sources[1].admitted < sources[1].sent);
		CHECK(sources[0].admitted + 12 >= sources[0].sent);
	}
}

/* Greedy flows share each carrier evenly. Returns the mean number on the side. */
static double share_out(struct placement *placement, struct source source, size_t flows, double stream_kbps, double side_kbps,
			uint64_t *now_us)
{
	double total = 0;

	for (int review = 0; review < 120; review++) {
		size_t away = placement_count(placement, 1);
		struct carrier_facts facts[CARRIERS] = { { false, flows > away }, { side_kbps, away, 600 * MS } };

		*now_us += REVIEW_US;
		for (source.port = 1; source.port <= flows; source.port++) {
			struct transfer *transfer = placement_see(placement, packet_of(&source), source.bytes, *now_us);

			if (transfer)
				transfer->bytes += 62 * (transfer->present ? side_kbps / away : stream_kbps / (flows - away));
		}
		placement_review(placement, facts, *now_us);
		FOR_EACH_TRANSFER(transfer, placement)
			transfer->present = transfer->carrier;
		total += away;
	}
	return total / 120;
}

static void a_side_takes_flows_only_while_they_gain(void)
{
	const struct source bulk = { IPPROTO_TCP, 0, 1500 };

	FOR_EACH_SEED(10) {
		struct placement placement = { .seed = seed };
		uint64_t now_us = 10 * S;

		CHECK(!share_out(&placement, bulk, 3, 9000, 2200, &now_us));
		CHECK(share_out(&placement, bulk, 10, 9000, 2200, &now_us) > 1.5 && placement_count(&placement, 1) <= 3);
		/* The side is given up, and then the other flows end. */
		CHECK(share_out(&placement, bulk, 10, 9000, 0, &now_us) < 0.1);
		CHECK(share_out(&placement, bulk, 10, 9000, 2200, &now_us) > 1.5);
		share_out(&placement, bulk, 1, 9000, 2200, &now_us);
		CHECK(!placement_count(&placement, 1) && !placement_is_crowded(&placement, now_us));
		CHECK(!share_out(&placement, (struct source){ IPPROTO_UDP, 0, 1500 }, 10, 9000, 2200, &now_us));
		CHECK(!share_out(&placement, (struct source){ IPPROTO_TCP, 0, 1500, 0, 34 }, 10, 9000, 2200, &now_us));
	}
}

static void one_flow_finds_out_that_a_link_is_too_thin_and_none_follows_for_long(void)
{
	const struct source bulk = { IPPROTO_TCP, 0, 1500 };
	struct placement placement = { 0 };
	uint64_t now_us = 10 * S;

	for (int round = 0; round < 2; round++) {
		double mean = share_out(&placement, bulk, 10, 100000, 300, &now_us);

		CHECK(mean > 0 && mean < 0.2 && !share_out(&placement, bulk, 10, 100000, 300, &now_us));
		/* The side is closed for a minute, and then for ten. */
		share_out(&placement, bulk, 0, 100000, 0, &now_us);
		CHECK(!share_out(&placement, bulk, 10, 100000, 300, &now_us));
		for (int minute = 0; minute < 10; minute++)
			share_out(&placement, bulk, 0, 100000, 0, &now_us);
	}
}

static uint64_t age_at_first_move_us(double stream_kbps)
{
	struct placement placement = { 0 };
	uint64_t now_us = 10 * S, age_us = UINT64_MAX;

	share_out(&placement, (struct source){ IPPROTO_TCP, 0, 1500 }, 10, stream_kbps, stream_kbps / 4, &now_us);
	FOR_EACH_TRANSFER(transfer, &placement)
		if (transfer->moved_us)
			age_us = MIN(age_us, transfer->moved_us - transfer->first_us);
	return age_us;
}

static void a_fast_flow_must_have_lasted_longer_before_it_moves(void)
{
	CHECK(age_at_first_move_us(9000) <= 4 * S);
	CHECK(age_at_first_move_us(100000) == 15 * S);
}

int main(void)
{
	only_first_copies_are_admitted();
	exactly_the_numbers_that_were_leapt_over_are_missing();
	damaged_notes_are_read_within_their_bytes();
	calls_are_recognised_and_nothing_else();
	rules_choose_from_the_first_packet();
	a_flood_is_bounded_and_displaces_no_call();
	a_side_takes_flows_only_while_they_gain();
	one_flow_finds_out_that_a_link_is_too_thin_and_none_follows_for_long();
	a_fast_flow_must_have_lasted_longer_before_it_moves();
	puts("flows_test: passed");
}
