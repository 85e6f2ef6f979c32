/* SPDX-License-Identifier: Apache-2.0 */
/* One authenticated connection: packets to stream, and stream to packets. It is over once its channel has an error. */
#pragma once

#include "channel.h"
#include "config.h"
#include "note.h"
#include "queue.h"
#include "report.h"
#include "rest.h"
#include "stream.h"
#include "subflows.h"

/* Gets each packet that arrives. */
typedef void (*packet_handler)(void *owner, const uint8_t *packet, size_t bytes, uint64_t now_us);

struct session {
	const struct settings *settings;
	struct channel *channel;
	struct subflows subflows;
	struct queue queue;
	struct stream in;

	bool greeted;        /* a report has come, so the peer has accepted us too */
	struct report heard; /* the latest, with the last links that any had */
	size_t link_count;   /* a terminal's own, for its reports */
	struct link_view links[MAX_UPLINKS];
	bool links_changed;
	uint8_t signals, told_signals;
	struct rest rest;
	enum keepalive keepalive;

	struct receipts receipts; /* of the lane's packets, whichever way they came */
	uint64_t next_number;     /* of the packet that comes next, or 0 */
	uint64_t lane_packet_us;  /* when we last sent one there */
	uint64_t last_packet_end; /* in the stream that we send */

	uint64_t packets_sent, bytes_sent, bytes_read, bytes_written;
	double fullness; /* the share of the time in which packets wait for the links */
	bool has_news; /* a packet has been queued since the last turn */
	bool uses_bbr;
	struct restarts restarts;
	double late_us;  /* the most by which the machine has lately kept us waiting */
	size_t credit_bytes;
	uint64_t heard_us, peer_read_us, packet_us, measured_us, reported_us, batch_due_us, credit_due_us, due_us;
	size_t out_bytes; /* that TLS has yet to take */
	uint8_t out[MAX_REPORT_BYTES + RECORD_BYTES + MAX_PACKET_BYTES];
};

/* Takes the channel, and closes it on failure. */
struct session *session_open(const struct settings *settings, struct channel *channel, uint64_t now_us);
void session_close(struct session *session);
void session_send(struct session *session, const uint8_t *packet, size_t bytes, uint64_t now_us);
/* The same for a copy, which the session will free. */
void session_take(struct session *session, struct queued *packet, uint64_t now_us);
/* Sets or clears it in the reports. The peer is soon told of a change. */
void session_signal(struct session *session, enum signal signal, bool set);
/* Does what is due, and returns when more will be. */
uint64_t session_advance(struct session *session, packet_handler deliver, void *owner, uint64_t now_us);
bool session_is_full(const struct session *session);
/* Since when the peer has said nothing although it should have. */
uint64_t session_silent_since_us(const struct session *session);
