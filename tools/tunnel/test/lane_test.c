// SPDX-License-Identifier: Apache-2.0
/*
 * A hub's lane and a terminal's, with real DTLS, over links in memory that lose, damage and replay datagrams. And the moves of
 * flows to a side. The Makefile has the linker send the calls of each __wrap_NAME's NAME to it, so nothing here sends a packet.
 */
#include <sys/eventfd.h>
#include <sys/param.h>

#include "lane_ends.h"
#include "sides.h"
#include "testing.h"

#define UNUSED __attribute__((unused))
#define LINKS 3
#define STEP_US (20 * US_PER_MS)
#define MAX_PACKETS 4000
#define MAX_FLYING 256
#define CALL_BYTES 200

enum { TERMINAL, HUB, ENDS };

static struct end {
	struct settings settings;
	struct channel channel;
	struct session session;
	struct lane *lane;
	struct lane_counters counters;
	unsigned sent, delivered[MAX_PACKETS];
} ends[ENDS];

static struct datagram {
	int to, link;
	uint16_t port; /* the terminal's, outside its NAT */
	size_t bytes;
	uint8_t data[2 * MAX_DATAGRAM_BYTES];
} flying[MAX_FLYING], recorded[MAX_FLYING];

static struct {
	size_t flying, recorded, sent[LINKS];
	int loss_percent[LINKS];
	uint16_t ports[LINKS];
	int mutants; /* that come before each datagram */
} net;

static struct links links;
static uint64_t now_us;

bool __wrap_ticket_export(SSL *stream UNUSED, uint8_t position, struct ticket *ticket)
{
	/* Names that differ, since both ends share one table here. They are made alike in `start`. */
	memset(ticket, position + (ends[TERMINAL].lane ? 0 : MAX_UPLINKS), sizeof(*ticket));
	return true;
}

int __wrap_datagram_dial(const struct place *to UNUSED, int ifindex UNUSED, const struct address *source UNUSED)
{
	return eventfd(0, 0);
}

void __wrap_datagram_send(const struct way *way, struct iovec *parts, size_t count)
{
	struct datagram *datagram = &flying[net.flying++];

	CHECK(net.flying <= MAX_FLYING);
	datagram->to = way->remote_bytes ? TERMINAL : HUB;
	datagram->link = *(uint8_t *)parts->iov_base;
	datagram->port = way->remote_bytes ? way->remote.sin6_port : net.ports[datagram->link];
	for (datagram->bytes = 0; count--; datagram->bytes += parts++->iov_len)
		memcpy(datagram->data + datagram->bytes, parts->iov_base, parts->iov_len);
	net.sent[datagram->link]++;
}

uint64_t __wrap_session_advance(struct session *session UNUSED, packet_handler deliver UNUSED, void *owner UNUSED,
				uint64_t at_us UNUSED)
{
	return NEVER;
}

void __wrap_session_close(struct session *session UNUSED)
{
}

static unsigned serial_of(const uint8_t *packet)
{
	return packet[30] << 8 | packet[31];
}

static void make_serial(uint8_t *packet, size_t bytes, uint8_t protocol, uint16_t port, unsigned serial)
{
	make_flow_packet(packet, bytes, false, protocol, port);
	put16(packet + 30, serial);
}

static void deliver(void *owner, const uint8_t *packet, size_t bytes, uint64_t at_us UNUSED)
{
	uint8_t expected[CALL_BYTES];

	make_serial(expected, CALL_BYTES, IPPROTO_UDP, 5004, serial_of(packet));
	CHECK(bytes == CALL_BYTES && !memcmp(packet, expected, bytes));
	((struct end *)owner)->delivered[serial_of(packet)]++;
}

/* In a copy of exactly its size, so that ASan sees any byte that is read beyond it. */
static void arrive(const struct datagram *datagram)
{
	size_t stored = MIN(datagram->bytes, MAX_DATAGRAM_BYTES);
	uint8_t *copy = memcpy(malloc(stored), datagram->data, stored);
	struct track *track = &ends[datagram->to].lane->tracks[datagram->link];
	struct way from = { 0 };

	if (datagram->to == HUB)
		from = (struct way){ .remote_bytes = sizeof(from.remote), .remote.sin6_port = datagram->port };
	if (datagram->to == HUB || datagram->port == net.ports[datagram->link])
		track_receive(track, copy, datagram->bytes, &from, now_us);
	free(copy);
}

static void mutate(struct datagram *datagram)
{
	size_t at = roll(roll(2) ? MIN(datagram->bytes, TAG_BYTES + 30) : datagram->bytes);

	switch (roll(6)) {
	case 0:
		datagram->bytes = roll(datagram->bytes);
		break;
	case 1: /* with a length that fits */
		datagram->bytes = TAG_BYTES + DTLS1_RT_HEADER_LENGTH + roll(MIN(datagram->bytes - TAG_BYTES - 13, 30));
		put16(datagram->data + TAG_BYTES + 11, datagram->bytes - TAG_BYTES - DTLS1_RT_HEADER_LENGTH);
		break;
	case 2:
		at = 1 + roll(roll(2) ? 20 : MAX_DATAGRAM_BYTES);
		fill(datagram->data + datagram->bytes, at);
		datagram->bytes += at;
		break;
	case 3: /* a fatal alert in the clear */
		memcpy(datagram->data + TAG_BYTES, (uint8_t[]){ 21, 0xfe, 0xfd, 0, roll(2), 0, 0, 1, 0, 0, 0, 0, 2, 2, 40 }, 15);
		datagram->bytes = TAG_BYTES + 15;
		break;
	default:
		datagram->data[at] ^= roll(2) ? 1u << roll(8) : 1 + roll(255);
	}
	datagram->port += datagram->to == HUB && roll(2);
}

static void fly(void)
{
	for (size_t i = 0; i < net.flying; i++) {
		if ((int)roll(100) < net.loss_percent[flying[i].link])
			continue;
		for (int n = 0; n < net.mutants; n++) {
			struct datagram mutant = flying[i];

			mutate(&mutant);
			arrive(&mutant);
		}
		arrive(&flying[i]);
		if (net.recorded < MAX_FLYING)
			recorded[net.recorded++] = flying[i];
	}
	net.flying = 0;
}

/* The stream loses nothing. */
static void stream(struct end *from, struct end *to)
{
	for (struct queued *next; (next = queue_take(&from->session.queue, now_us)); free(next))
		if (!next->number || receipts_admit(&to->session.receipts, next->number))
			deliver(to, next->packet, next->bytes, now_us);
	to->session.heard.signals = from->session.signals;
}

/* `talking` has a bit for each end that sends 50 packets a second. */
static void run(double seconds, int talking)
{
	for (int steps = seconds * US_PER_S / STEP_US; steps--; now_us += STEP_US) {
		for (struct end *end = ends; end < ends + ENDS; end++) {
			uint8_t packet[CALL_BYTES];

			make_serial(packet, CALL_BYTES, IPPROTO_UDP, 5004, end->sent);
			if (talking >> (end - ends) & 1 && ++end->sent && !lane_send(end->lane, packet, CALL_BYTES, now_us))
				session_send(&end->session, packet, CALL_BYTES, now_us);
			lane_advance(end->lane, now_us);
			stream(end, &ends[end == ends]);
		}
		lane_tend(ends[TERMINAL].lane, &links, now_us);
		fly();
	}
}

static void start(void)
{
	memset(ends, 0, sizeof(ends));
	memset(&net, 0, sizeof(net));
	now_us = (roll(2) ? 1000 : UINT32_MAX / 1000 - roll(5)) * US_PER_S; /* where the stamps wrap */
	for (struct end *end = ends; end < ends + ENDS; end++) {
		end->settings = (struct settings){ .hub = end - ends, .lane = { .automatic = true, .kbps = 1000 } };
		end->session.settings = &end->settings;
		end->session.channel = &end->channel;
		queue_init(&end->session.queue, seed);
		CHECK((end->lane = lane_open(&end->session)));
		end->lane->deliver = deliver;
		end->lane->owner = end;
		end->lane->counters = &end->counters;
	}
	links = (struct links){ .count = LINKS };
	for (int i = 0; i < LINKS; i++) {
		links.all[i].works = links.all[i].copies = true;
		ends[TERMINAL].lane->tracks[i].ticket = ends[HUB].lane->tracks[i].ticket;
	}
}

/* Every packet must have come exactly once. */
static void finish(void)
{
	run(1, 0);
	for (int end = 0; end < ENDS; end++)
		for (unsigned serial = 0; serial < MAX_PACKETS; serial++)
			CHECK(ends[end].delivered[serial] == (serial < ends[!end].sent));
	for (int i = 0; i < LINKS; i++)
		memset(&ends[TERMINAL].lane->tracks[i].ticket, i + MAX_UPLINKS, sizeof(struct ticket));
	for (int end = 0; end < ENDS; end++)
		lane_close(ends[end].lane);
}

/* Whether the next second's packets all come by the lane, at the first try. */
static bool carries_all(void)
{
	struct lane_counters before[ENDS] = { ends[0].counters, ends[1].counters };

	run(1, 3);
	return ends[0].counters.received == before[0].received + 50 && ends[1].counters.received == before[1].received + 50;
}

static void any_link_may_die_or_change_its_port(void)
{
	FOR_EACH_SEED(6) {
		start();
		run(1, 3);
		for (int round = 0; round < 6; round++) {
			int link = roll(LINKS);
			uint64_t copies = 0;

			net.loss_percent[link] = 100;
			CHECK(carries_all());
			net.loss_percent[link] = 0;
			run(0.3, 3);
			FOR_EACH_TRACK(track, ends[HUB].lane)
				copies += track->packets_sent;
			CHECK(copies <= 2 * ends[HUB].counters.sent);
		}
		for (int link = 0; link < LINKS; link++)
			net.ports[link]++;
		run(0.2, 3);
		CHECK(carries_all() && ends[TERMINAL].lane->tracks[0].attempts == 1);
		finish();
	}
}

static void what_the_lane_loses_takes_the_stream(void)
{
	FOR_EACH_SEED(6) {
		start();
		run(1, 3);
		for (int round = 0; round < 8; round++) {
			for (int link = 0; link < LINKS; link++)
				net.loss_percent[link] = round % 4 ? roll(90) : 100;
			run(1, 3);
		}
		CHECK(ends[HUB].counters.resent && ends[TERMINAL].counters.resent);
		finish();
	}
}

static void an_idle_lane_is_silent_and_the_hub_can_wake_it(void)
{
	size_t sent;

	start();
	links.all[2].copies = false;
	run(1, 3);
	run(6, 0);
	sent = net.sent[0] + net.sent[1];
	net.ports[0]++;
	net.ports[1]++;
	run(100, 0);
	CHECK(net.sent[0] + net.sent[1] == sent);
	sent = ends[TERMINAL].counters.received;
	run(1, 1 << HUB);
	CHECK(ends[TERMINAL].counters.received > sent + 25 && !ends[HUB].counters.resent && !net.sent[2]);
	finish();
}

static void a_stream_that_is_far_quicker_takes_the_first_copy(void)
{
	uint64_t received;

	start();
	run(1, 3);
	received = ends[HUB].counters.received;
	for (int step = 0; step < 50; step++) {
		FOR_EACH_TRACK(track, ends[TERMINAL].lane)
			track->rtt_us = 600 * US_PER_MS;
		run(0.02, 1 << TERMINAL);
		CHECK(ends[HUB].delivered[ends[TERMINAL].sent - 1]);
	}
	CHECK(ends[HUB].counters.received == received);
	finish();
}

static void a_wrong_key_gets_no_lane(void)
{
	start();
	FOR_EACH_TRACK(track, ends[TERMINAL].lane)
		track->ticket.key[31] ^= 1;
	run(3, 3);
	CHECK(!ends[HUB].counters.received && !ends[TERMINAL].counters.received && !ends[HUB].lane->tracks[0].current);
	finish();
}

static uint64_t refused(void)
{
	return ends[0].counters.rejected + ends[0].counters.flooding + ends[1].counters.rejected + ends[1].counters.flooding;
}

static void forgeries_and_replays_are_counted_and_do_no_harm(void)
{
	FOR_EACH_SEED(12) {
		uint64_t before;
		size_t sent;

		start();
		run(1, 3);
		before = refused();
		sent = net.sent[0] + net.sent[1] + net.sent[2];
		net.mutants = 3;
		CHECK(carries_all());
		CHECK(refused() - before == 3 * (net.sent[0] + net.sent[1] + net.sent[2] - sent));
		net.mutants = 0;

		/* The handshakes too, from the true address and from another. */
		before = refused();
		for (size_t i = 0; i < net.recorded; i++) {
			recorded[i].port += recorded[i].to == HUB && seed % 2;
			arrive(&recorded[i]);
		}
		CHECK(refused() - before == net.recorded && !net.flying && carries_all());
		finish();
	}
}

static void damaged_handshakes_are_tried_again(void)
{
	FOR_EACH_SEED(60) {
		start();
		net.mutants = 1 + roll(2);
		run(0.2, 3);
		net.mutants = 0;
		run(12, 0);
		run(1, 3);
		CHECK(carries_all());
		finish();
	}
}

static void a_flood_of_hellos_gets_few_and_shorter_answers(void)
{
	struct datagram hello;

	start();
	run(1, 3);
	hello = recorded[0];
	hello.data[TICKET_NAME_BYTES]++;
	for (hello.port = 1; hello.port <= 5000; hello.port++)
		arrive(&hello);
	CHECK(net.flying && net.flying + ends[HUB].counters.flooding == 5000 && net.flying <= 25);
	CHECK(flying[0].bytes < hello.bytes && !ends[HUB].lane->tracks[0].pending && carries_all());
	finish();
}

/* Two carriers, each of which takes packets and delivers them at its own pace. */
static void a_flow_that_moves_keeps_its_order(void)
{
	enum { FLOWS = 8, BYTES = 1000, SERIALS = 1500 };
	static struct settings settings;
	static struct channel channel;
	static struct session sessions[2];

	FOR_EACH_SEED(5) {
		struct peer_counters counters = { 0 };
		struct packet_list ways[2];
		unsigned sent[FLOWS] = { 0 }, came[FLOWS] = { 0 }, total = 0;
		struct sides *sides;

		for (int i = 0; i < 2; i++) {
			sessions[i] = (struct session){ .settings = &settings, .channel = &channel, .greeted = true };
			sessions[i].fullness = 1;
			queue_init(&sessions[i].queue, seed + i);
			sessions[i].queue.max_wait_us = sessions[i].queue.excused_until_us = NEVER;
			STAILQ_INIT(&ways[i]);
		}
		sides = sides_open(&sessions[MAIN]);
		sides->counters = &counters;
		sides->carriers[1] = &sessions[1];
		for (now_us = US_PER_S; total < FLOWS * SERIALS; now_us += 5 * US_PER_MS) {
			unsigned flow = roll(FLOWS);
			uint8_t packet[BYTES];
			struct queued *next;

			session_signal(&sessions[1], SIGNAL_WANTS_SIDE, now_us / US_PER_S % 6);
			make_serial(packet, BYTES, IPPROTO_TCP, flow, sent[flow]);
			if (sent[flow] < SERIALS && ++sent[flow])
				sides_send(sides, packet, BYTES, now_us);
			sides_advance(sides, NULL, NULL, now_us);
			for (int i = 0; i < 2; i++) {
				while (roll(2) && (next = queue_take(&sessions[i].queue, now_us))) {
					STAILQ_INSERT_TAIL(&ways[i], next, next);
					sessions[i].last_packet_end += BYTES;
				}
				for (bool due = !roll(i ? 100 : 30); due && (next = STAILQ_FIRST(&ways[i])); total++) {
					STAILQ_REMOVE_HEAD(&ways[i], next);
					CHECK(serial_of(next->packet) == came[next->packet[21]]++);
					sessions[i].heard.bytes_read += BYTES;
					free(next);
				}
			}
			CHECK(now_us < 200 * US_PER_S);
		}
		CHECK(counters.flows_moved >= 6);
		sides_close(sides);
	}
}

int main(void)
{
	CHECK(loop_start() && associations_start());
	any_link_may_die_or_change_its_port();
	what_the_lane_loses_takes_the_stream();
	an_idle_lane_is_silent_and_the_hub_can_wake_it();
	a_stream_that_is_far_quicker_takes_the_first_copy();
	a_wrong_key_gets_no_lane();
	forgeries_and_replays_are_counted_and_do_no_harm();
	damaged_handshakes_are_tried_again();
	a_flood_of_hellos_gets_few_and_shorter_answers();
	a_flow_that_moves_keeps_its_order();
	associations_stop();
	puts("lane_test: passed");
}
