// SPDX-License-Identifier: Apache-2.0
/* The parsers, on sound streams and on damaged ones. */
#include <sys/param.h>

#include "report.h"
#include "stream.h"
#include "testing.h"

#define PIECES 24

struct sample {
	uint8_t bytes[PIECES * MAX_PACKET_BYTES];
	size_t starts[PIECES + 1];
};

static struct report random_report(void)
{
	struct report report;

	memset(&report, 0, sizeof(report));
	report.bytes_read = roll(UINT64_MAX);
	report.full = roll(2);
	report.subflow_count = roll(MAX_SUBFLOWS + 1);
	report.link_count = roll(MAX_UPLINKS + 1);
	for (size_t i = 0; i < report.subflow_count; i++) {
		report.subflows[i].address_id = roll(256);
		report.subflows[i].backup = roll(2);
		report.subflows[i].delay_ms = roll(65536);
	}
	for (struct link_view *link = report.links; link < report.links + report.link_count; link++) {
		for (int i = roll(LINK_NAME_BYTES); i--;)
			link->name[i] = 'a' + roll(26);
		link->role = roll(ROLES);
		link->state = roll(LINK_STATES);
		link->subflows = roll(256);
		link->demotions = roll(UINT32_MAX);
		link->rtt_us = roll(UINT32_MAX);
		fill((uint8_t *)link->bytes, sizeof(link->bytes));
		fill((uint8_t *)link->bytes_per_s, sizeof(link->bytes_per_s));
	}
	return report;
}

static void make_sample(struct sample *sample)
{
	for (int i = 0; i < PIECES; i++) {
		size_t bytes = !roll(20) ? MAX_PACKET_BYTES : 40 + roll(roll(2) ? 30 : 1500);
		uint8_t *at = sample->bytes + sample->starts[i];
		struct report report = random_report();

		if (roll(5))
			make_packet(at, bytes, roll(2));
		else
			bytes = report_write(&report, at);
		sample->starts[i + 1] = sample->starts[i] + bytes;
	}
}

/* As a gateway would, on a copy of exactly its size, so that ASan sees any byte that is read beyond it. */
static void use(enum piece kind, const uint8_t *piece, size_t bytes)
{
	uint8_t *copy = memcpy(malloc(bytes), piece, bytes);
	struct report report;

	if (kind == PIECE_PACKET) {
		CHECK(packet_source(copy).ipv6 == packet_destination(copy).ipv6);
		packet_is_link_local(copy);
		packet_flow(copy, bytes, seed);
		packet_mark(copy);
		CHECK(packet_length(copy) == bytes);
	} else if (kind == PIECE_REPORT && report_read(copy, bytes, &report)) {
		for (const struct link_view *link = report.links; link < report.links + report.link_count; link++)
			CHECK(*role_name(link->role) && *link_state_name(link->state) && !strpbrk(link->name, "\033\n\x80"));
	}
	free(copy);
}

/* Feeds it in reads of random sizes. Returns the number of pieces, whose ends go into `ends` for as long as they fit. */
static size_t parse(const uint8_t *bytes, size_t count, size_t ends[PIECES], bool *corrupt)
{
	struct stream *stream = calloc(1, sizeof(*stream));
	size_t fed = 0, taken = 0, pieces = 0, longest_read = roll(3) ? RECORD_BYTES : 1 + roll(40);

	for (*corrupt = false; fed < count && !*corrupt;) {
		size_t more = roll(4) ? 1 + roll(longest_read) : longest_read, length;
		enum piece kind;
		uint8_t *piece;

		more = MIN(more, count - fed);
		memcpy(stream_room(stream), bytes + fed, more);
		stream_add(stream, more);
		CHECK(stream->end <= sizeof(stream->bytes));
		fed += more;
		while ((kind = stream_next(stream, &piece, &length)) != PIECE_NONE && !(*corrupt = kind == PIECE_CORRUPT)) {
			CHECK(length && taken + length <= fed && !memcmp(piece, bytes + taken, length));
			use(kind, piece, length);
			taken += length;
			if (pieces < PIECES)
				ends[pieces] = taken;
			pieces++;
		}
	}
	free(stream);
	return pieces;
}

static void streams(void)
{
	static struct sample sample;
	size_t ends[PIECES], refused = 0;
	bool corrupt;

	FOR_EACH_SEED(1500) {
		size_t victim = roll(PIECES);

		make_sample(&sample);
		CHECK(parse(sample.bytes, sample.starts[PIECES], ends, &corrupt) == PIECES && !corrupt);
		CHECK(!memcmp(ends, sample.starts + 1, sizeof(ends)));

		/* Damage, mostly to headers, costs nothing that came before it. */
		for (int hits = 1 + roll(4); hits--;) {
			size_t at = sample.starts[victim] + roll(roll(2) ? 6 : roll(2) ? 14 : 600);

			sample.bytes[at] = roll(2) ? roll(256) : sample.bytes[at] ^ 1u << roll(8);
		}
		CHECK(parse(sample.bytes, sample.starts[PIECES], ends, &corrupt) >= victim);
		CHECK(!memcmp(ends, sample.starts + 1, victim * sizeof(*ends)));
		refused += corrupt;
	}
	CHECK(refused > 500);
}

static void impossible_lengths(void)
{
	static const uint8_t headers[][PACKET_LENGTH_BYTES] = {
		{ 0x45, 0, 0, 0 },    { 0x45, 0, 0, 19 },          { 0x4f, 0, 0, 59 },        { 0x44, 0, 0, 100 },
		{ 0x45, 0, 0x24, 1 }, { 0x60, 0, 0, 0, 0x23, 0xd9 }, { 0x55, 0, 0, 100 },       { 0 },
		{ REPORT_TYPE, 0, 0, 13 }, { REPORT_TYPE, 0, 4, 1 },
	};
	size_t ends[PIECES];
	bool corrupt;

	for (size_t i = 0; i < sizeof(headers) / sizeof(*headers); i++)
		CHECK(!parse(headers[i], PACKET_LENGTH_BYTES, ends, &corrupt) && corrupt);
	CHECK(packet_length((uint8_t[]){ 0x45, 0, 0, 20, 0, 0 }) == 20 &&
	      packet_length((uint8_t[]){ 0x60, 0, 0, 0, 0, 0 }) == 40);
}

static void reports(void)
{
	FOR_EACH_SEED(3000) {
		uint8_t bytes[MAX_REPORT_BYTES] = { 0 }, again[MAX_REPORT_BYTES];
		struct report report = random_report(), read;
		size_t length = report_write(&report, bytes);

		CHECK(report_length(bytes) == length && report_read(bytes, length + roll(8), &read));
		CHECK(report_write(&read, again) == length && !memcmp(bytes, again, length) &&
		      read.bytes_read == report.bytes_read);
		CHECK(!report_read(bytes, roll(length), &read));
		for (int hits = 0; hits < 8; hits++) {
			bytes[roll(length)] = roll(256);
			use(PIECE_REPORT, bytes, length);
		}
	}
}

static unsigned checksum(const uint8_t *header)
{
	unsigned sum = 0;

	for (int i = 0; i < (header[0] & 15) * 4; i += 2)
		sum += header[i] << 8 | header[i + 1];
	return (0xffff - sum % 0xffff) % 0xffff;
}

static void marks(void)
{
	FOR_EACH_SEED(100000) {
		uint8_t packet[40], before[40];
		bool ipv6 = roll(2);
		int shift = ipv6 ? 4 : 0;

		make_packet(packet, sizeof(packet), ipv6);
		put16(packet + 10, 0);
		put16(packet + 10, ipv6 ? 0 : checksum(packet));
		memcpy(before, packet, sizeof(packet));
		CHECK(packet_mark(packet) == !!(before[1] >> shift & 3));
		CHECK(packet[1] == (before[1] >> shift & 3 ? before[1] | 3 << shift : before[1]));
		CHECK(ipv6 || !checksum(packet));
		CHECK(!memcmp(packet + 2, before + 2, 8) && !memcmp(packet + 12, before + 12, 28));
	}
}

static unsigned sum16(const uint8_t *bytes, size_t count)
{
	unsigned sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += bytes[i] << (i % 2 ? 0 : 8);
	return sum % 0xffff;
}

/* At any place among the options, and in a packet that ends anywhere. */
static void mp_capable(void)
{
	FOR_EACH_SEED(100000) {
		uint8_t packet[100], *tcp = packet + 40, *cut;
		size_t length = roll(2) ? 4 : 12, at = 60 + roll(41 - length), bytes = 40 + roll(61);
		bool ipv6 = roll(2);
		unsigned sum;

		make_packet(packet, sizeof(packet), ipv6);
		packet[0] = ipv6 ? 0x60 : 0x4a;
		put16(packet + 6, 0);
		packet[ipv6 ? 6 : 9] = IPPROTO_TCP;
		tcp[12] = roll(16) << 4;
		cut = memcpy(malloc(bytes), packet, bytes);
		CHECK(packet_find_mp_capable(cut, bytes) + 2 < bytes);
		free(cut);

		tcp[12] = 15 << 4;
		memset(tcp + 20, 1, 40);
		memcpy(packet + at, (uint8_t[]){ 30, length, 0x01, roll(256) }, 4);
		CHECK(packet_find_mp_capable(packet, sizeof(packet)) == (tcp[13] & 2 ? at : 0));
		sum = sum16(tcp, 60);
		packet_blank_option(packet, at);
		CHECK(sum16(tcp, 60) == sum && tcp[20] == 1 && !memcmp(tcp + 20, tcp + 21, 39));
	}
}

static bool has_within(const struct prefix *outer, const struct prefix *inner)
{
	for (int bit = 0; bit < outer->bits; bit++)
		if ((outer->bytes[bit / 8] ^ inner->bytes[bit / 8]) & 0x80 >> bit % 8)
			return false;
	return outer->ipv6 == inner->ipv6 && outer->bits <= inner->bits;
}

static struct prefix random_address(void)
{
	uint8_t bytes[16];

	fill(bytes, sizeof(bytes));
	return prefix_of_address(roll(2), bytes);
}

/* Against a search of every claim, bit by bit. */
static void claims(void)
{
	FOR_EACH_SEED(3000) {
		size_t count = roll(12);
		struct claim all[12];
		bool overlap = false;

		for (size_t i = 0; i < count; i++) {
			char text[PREFIX_TEXT_BYTES];
			struct prefix prefix = random_address();

			prefix.bits = roll(3) ? 3 + roll(8) : roll(prefix.bits + 1);
			prefix = prefix_network(&prefix);
			CHECK(prefix_parse(prefix_text(&prefix, text), &all[i].prefix) &&
			      prefix_equal(&prefix, &all[i].prefix));
			for (size_t j = 0; j < i; j++)
				overlap |= has_within(&prefix, &all[j].prefix) || has_within(&all[j].prefix, &prefix);
		}
		CHECK((claims_sort(all, count) >= 0) == overlap);
		for (int tries = 0; tries < 40 && !overlap; tries++) {
			const struct claim *expected = NULL;
			struct prefix address = random_address();

			for (size_t i = 0; i < count; i++)
				expected = has_within(&all[i].prefix, &address) ? &all[i] : expected;
			CHECK(claims_find(all, count, &address) == expected);
		}
	}
}

static void link_local(void)
{
	static const struct {
		const char *address;
		bool local;
	} cases[] = { { "169.254.3.4", true }, { "224.0.0.22", true }, { "255.255.255.255", true }, { "febf::1", true },
		      { "ff02::16", true }, { "169.253.3.4", false }, { "224.0.1.1", false }, { "10.255.255.255", false },
		      { "fec0::1", false }, { "ff05::2", false }, { "a9fe::1", false } };

	for (size_t i = 0; i < 2 * sizeof(cases) / sizeof(*cases); i++) {
		uint8_t packet[40] = { 0 };
		struct prefix address;
		size_t bytes;

		CHECK(prefix_parse(cases[i / 2].address, &address));
		bytes = address.ipv6 ? 16 : 4;
		packet[0] = address.ipv6 ? 0x60 : 0x45;
		/* As the source, and then as the destination. */
		memcpy(packet + (address.ipv6 ? 8 : 12) + i % 2 * bytes, address.bytes, bytes);
		CHECK(packet_is_link_local(packet) == cases[i / 2].local);
	}
}

int main(void)
{
	streams();
	impossible_lengths();
	reports();
	marks();
	mp_capable();
	claims();
	link_local();
	puts("stream_test: passed");
}
