// SPDX-License-Identifier: Apache-2.0
#include "session.h"

#include <sys/param.h>
#include <sys/random.h>

#define RECORDS_PER_TURN 16 /* in each direction, so that one peer cannot keep the others waiting */
#define BUSY_FOR_US US_PER_S /* after a packet */
#define BUSY_MEASURE_US (20 * US_PER_MS)
#define IDLE_MEASURE_US (250 * US_PER_MS)
#define BUSY_REPORT_US (200 * US_PER_MS)
#define IDLE_REPORT_US US_PER_S
#define MIN_FULLNESS_MEMORY_US (500 * US_PER_MS)
#define LATENESS_MEMORY_US US_PER_S
#define MAX_LATENESS_US (40 * US_PER_MS)
#define FULL 0.6

struct session *session_open(const struct settings *settings, struct channel *channel, uint64_t now_us)
{
	struct session *session = calloc(1, sizeof(*session));
	uint64_t seed = 0;

	if (!session || getrandom(&seed, sizeof(seed), 0) < 0) {
		free(session);
		channel_close(channel);
		return NULL;
	}
	session->settings = settings;
	session->channel = channel;
	session->subflows.fd = channel->watch.fd;
	session->subflows.at_hub = settings->hub;
	session->uses_bbr = socket_uses_bbr(channel->watch.fd);
	session->heard_us = session->peer_read_us = session->rest.stirred_us = now_us;
	queue_init(&session->queue, seed);
	subflows_measure(&session->subflows, now_us);
	session->measured_us = now_us;
	return session;
}

void session_close(struct session *session)
{
	socket_discard_on_close(session->channel->watch.fd);
	channel_close(session->channel);
	queue_clear(&session->queue);
	free(session);
}

static void expect_packet(struct session *session, uint64_t now_us)
{
	if (!session->queue.packets)
		session->batch_due_us = now_us + session->settings->batch_delay_ms * US_PER_MS;
	session->packet_us = now_us;
	session->has_news = true;
}

void session_send(struct session *session, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	expect_packet(session, now_us);
	queue_add(&session->queue, packet, bytes, now_us);
}

void session_take(struct session *session, struct queued *packet, uint64_t now_us)
{
	expect_packet(session, now_us);
	queue_put(&session->queue, packet, now_us);
}

void session_signal(struct session *session, enum signal signal, bool set)
{
	uint8_t signals = set ? session->signals | signal : session->signals & ~signal;

	session->has_news |= signals != session->signals;
	session->signals = signals;
}

bool session_is_full(const struct session *session)
{
	return session->fullness > FULL;
}

static void take_report(struct session *session, const uint8_t *bytes, size_t length, uint64_t now_us)
{
	struct report report;

	if (!report_read(bytes, length, &report) || report.bytes_read > session->bytes_written + session->out_bytes) {
		channel_fail(session->channel, "corrupt stream: a malformed report");
		return;
	}
	if (report.bytes_read > session->heard.bytes_read)
		session->peer_read_us = now_us;
	if (!report.link_count) {
		report.link_count = session->heard.link_count;
		memcpy(report.links, session->heard.links, sizeof(report.links));
	}
	session->heard = report;
	session->greeted = true;
}

static void fail_on(struct session *session, const uint8_t *start)
{
	unsigned version = start[0] >> 4;

	channel_fail(session->channel, "corrupt stream: %s, in what begins %02x %02x %02x %02x %02x %02x",
		     version == 4 || version == 6 || start[0] == REPORT_TYPE ? "an impossible length" : "no IP packet",
		     start[0], start[1], start[2], start[3], start[4], start[5]);
}

static void receive(struct session *session, packet_handler deliver, void *owner, uint64_t now_us)
{
	for (int i = 0; i < RECORDS_PER_TURN; i++) {
		size_t bytes = channel_read(session->channel, stream_room(&session->in), RECORD_BYTES);
		enum piece kind;
		uint8_t *piece;

		if (!bytes)
			return;
		stream_add(&session->in, bytes);
		session->bytes_read += bytes;
		session->heard_us = now_us;
		while ((kind = stream_next(&session->in, &piece, &bytes)) != PIECE_NONE) {
			if (kind == PIECE_PACKET) {
				session->packet_us = now_us;
				if (!session->next_number || receipts_admit(&session->receipts, session->next_number))
					deliver(owner, piece, bytes, now_us);
				session->next_number = 0;
			} else if (kind == PIECE_NUMBER) {
				session->next_number = number_read(piece);
			} else if (kind == PIECE_REPORT) {
				take_report(session, piece, bytes, now_us);
			} else {
				fail_on(session, piece);
			}
			if (*session->channel->error)
				return;
		}
	}
}

static bool is_busy(const struct session *session, uint64_t now_us)
{
	return now_us - session->packet_us < BUSY_FOR_US;
}

uint64_t session_silent_since_us(const struct session *session)
{
	return MAX(session->heard_us, session->rest.excused_us);
}

/* Each subflow is tested once after traffic, and until it answers or ends. */
static bool has_untested_subflow(const struct session *session, uint64_t now_us)
{
	FOR_EACH_SUBFLOW(subflow, &session->subflows)
		if (subflow->reading.probed && session->keepalive == KEEPALIVE_WATCHFUL)
			return true;
	return now_us <= session->rest.stirred_us + (KEEPALIVE_IDLE_S + 1) * US_PER_S;
}

/* A hub must soon find a subflow that the terminal has given up, or such ones would fill its limit of joins. */
static enum keepalive keepalive_of(const struct session *session, uint64_t now_us)
{
	size_t known = 0;

	if (!session->rest.resting || has_untested_subflow(session, now_us))
		return KEEPALIVE_WATCHFUL;
	if (!session->settings->hub)
		return KEEPALIVE_FOR_NAT;
	for (size_t i = 0; i < session->heard.link_count; i++)
		known += session->heard.links[i].subflows;
	return session->subflows.count > known ? KEEPALIVE_WATCHFUL : KEEPALIVE_RARE;
}

static void follow_rest(struct session *session, uint64_t now_us)
{
	/* An operator who has shortened the timeout wants to know of a dead peer at once, also while idle. */
	bool may_rest = session->settings->peer_timeout_s >= DEFAULT_PEER_TIMEOUT_S;
	struct rest *rest = &session->rest;
	enum keepalive keepalive;

	rest->stirred_us = session->links_changed ? now_us : MAX(rest->stirred_us, session->packet_us);
	rest->stirred_us = MAX(rest->stirred_us, session->lane_packet_us);
	session_signal(session, SIGNAL_QUIET, may_rest && rest_is_quiet(rest, now_us));
	if (rest->resting)
		session->peer_read_us = now_us;
	rest_follow(rest, session->signals & session->told_signals & session->heard.signals & SIGNAL_QUIET,
		    session->heard_us, now_us);
	if ((keepalive = keepalive_of(session, now_us)) != session->keepalive)
		socket_keep_alive(session->subflows.fd, session->keepalive = keepalive);
}

/* Since we send at least a report each second, or else rest, a peer's count of what it has read must keep growing. */
static void check_peer(struct session *session, uint64_t now_us)
{
	int timeout_s = session->settings->peer_timeout_s;

	if (!session->subflows.count)
		channel_fail(session->channel, "the connection has lost all its subflows");
	else if (now_us - session_silent_since_us(session) > timeout_s * US_PER_S)
		channel_fail(session->channel, "it has been silent for %d s", timeout_s);
	else if (session->heard_us > session->peer_read_us + timeout_s * US_PER_S)
		channel_fail(session->channel, "it has stopped reading: it took nothing for %d s", timeout_s);
}

static void measure(struct session *session, uint64_t now_us)
{
	bool waiting = session->queue.packets && (session->out_bytes || !session->credit_bytes);
	struct path path;

	subflows_measure(&session->subflows, now_us);
	path = subflows_path(&session->subflows);
	path.backlogged |= waiting;
	path.has_calls = now_us - session->lane_packet_us < BUSY_FOR_US;
	if (session->uses_bbr && meter_wants_restart(&session->restarts, &path, now_us))
		socket_restart_bbr(session->subflows.fd);
	queue_fit(&session->queue, path.rtt_us, path.delay_us);
	/* Every 10 s BBR all but stops, to measure the round trip. What piles up meanwhile is no sender's fault. */
	if (session->uses_bbr && path.pausing)
		queue_excuse(&session->queue, now_us);
	queue_expire(&session->queue, now_us);
	session->fullness = smooth(session->fullness, waiting, now_us - session->measured_us,
				   MAX(MIN_FULLNESS_MEMORY_US, 2 * path.rtt_us));
	session->late_us = smooth(session->late_us, 0, now_us - session->measured_us, LATENESS_MEMORY_US);
	session->measured_us = now_us;
	check_peer(session, now_us);
}

static void add_report(struct session *session, uint64_t now_us)
{
	struct report report = { .bytes_read = session->bytes_read, .full = session_is_full(session) };

	FOR_EACH_SUBFLOW(subflow, &session->subflows) {
		if (session->settings->hub && subflow_works(subflow)) {
			report.subflows[report.subflow_count].address_id = subflow->address_id;
			report.subflows[report.subflow_count].backup = subflow->facts.peer_backup;
			report.subflows[report.subflow_count++].delay_ms = MIN(subflow->meter.delay_us / US_PER_MS, UINT16_MAX);
		}
	}
	if (session->links_changed) {
		report.link_count = session->link_count;
		memcpy(report.links, session->links, sizeof(report.links));
	}
	session->links_changed = false;
	report.signals = session->told_signals = session->signals;
	session->out_bytes += report_write(&report, session->out + session->out_bytes);
	session->reported_us = now_us;
}

/* Returns when the queue may next be served, if that is not now. */
static uint64_t add_packets(struct session *session, uint64_t now_us)
{
	struct queued *next;

	if (!session->queue.packets)
		return NEVER;
	if (!session->out_bytes && session->queue.bytes < (size_t)session->settings->batch_bytes &&
	    now_us < session->batch_due_us)
		return session->batch_due_us;
	if (!session->credit_bytes && now_us >= session->credit_due_us) {
		struct allowance allowance = subflows_allowance(&session->subflows, session->late_us, now_us);

		session->credit_bytes = allowance.bytes;
		session->credit_due_us = allowance.bytes ? 0 : now_us + allowance.wait_us;
	}
	while (session->credit_bytes && session->out_bytes + session->settings->mtu <= RECORD_BYTES &&
	       (next = queue_take(&session->queue, now_us))) {
		if (next->number) {
			number_write(next->number, session->out + session->out_bytes);
			session->out_bytes += NUMBER_BYTES;
		} else {
			session->packets_sent++;
			session->bytes_sent += next->bytes;
		}
		memcpy(session->out + session->out_bytes, next->packet, next->bytes);
		session->out_bytes += next->bytes;
		session->last_packet_end = session->bytes_written + session->out_bytes;
		session->credit_bytes -= MIN(session->credit_bytes, next->bytes);
		free(next);
	}
	return session->credit_due_us;
}

static uint64_t report_due_us(const struct session *session, uint64_t now_us)
{
	if (session->signals != session->told_signals)
		return session->reported_us + BUSY_REPORT_US;
	if (session->rest.resting)
		return session->reported_us + REST_S * US_PER_S;
	return session->reported_us + (is_busy(session, now_us) || session->links_changed ? BUSY_REPORT_US : IDLE_REPORT_US);
}

static uint64_t transmit(struct session *session, uint64_t now_us)
{
	for (int i = 0; i < RECORDS_PER_TURN; i++) {
		uint64_t due_us = NEVER;

		if (!session->out_bytes) {
			if (now_us >= report_due_us(session, now_us))
				add_report(session, now_us);
			due_us = add_packets(session, now_us);
		}
		if (!session->out_bytes)
			return MIN(due_us, report_due_us(session, now_us));
		if (!channel_write(session->channel, session->out, session->out_bytes))
			return NEVER;
		session->bytes_written += session->out_bytes;
		session->out_bytes = 0;
	}
	return now_us;
}

static uint64_t measure_due_us(const struct session *session, uint64_t now_us)
{
	return session->measured_us + (is_busy(session, now_us) ? BUSY_MEASURE_US : IDLE_MEASURE_US);
}

uint64_t session_advance(struct session *session, packet_handler deliver, void *owner, uint64_t now_us)
{
	if (session->due_us && now_us > session->due_us)
		session->late_us = MAX(session->late_us, MIN(now_us - session->due_us, MAX_LATENESS_US));
	if (watch_take(&session->channel->watch))
		receive(session, deliver, owner, now_us);
	else if (now_us < session->due_us && !session->has_news)
		return session->due_us;
	follow_rest(session, now_us);
	session->has_news = false;
	if (now_us >= measure_due_us(session, now_us))
		measure(session, now_us);
	/* A terminal's handshake ends before the hub has judged its key, and a write could hide the verdict behind a reset. */
	session->due_us = session->settings->hub || session->greeted ? transmit(session, now_us) : NEVER;
	return session->due_us = MIN(session->due_us, measure_due_us(session, now_us));
}
