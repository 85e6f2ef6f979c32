/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What the gateways tell each other between packets. It is also their keepalive.
 *
 * In the stream, IP packets follow each other with nothing between them, and a first byte of 1 begins a report. The hub
 * sends the first, to say that it has accepted the key. Then each end sends five a second, or fewer while idle. A report's
 * bytes, in network order:
 *
 *   1, 1, 2  REPORT_TYPE; flags, of which bit 0 is `full`, and the signals; the length, from 14 to MAX_REPORT_BYTES
 *   8        `bytes_read`
 *   1, 1     the numbers of subflows and links that follow
 *   4 each   a subflow: address id, backup, delay in ms (2)
 *   59 each  a link: name (16), role, state, subflows, demotions (4), round trip in microseconds (4), and for up and
 *            then down, bytes per second (8) and bytes (8)
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "link.h"

#define REPORT_TYPE 0x01 /* no IP header begins with it */
#define MAX_REPORT_BYTES 1024

/* A gateway that does not know one ignores it. A peer is sent nothing that it has not said it has. */
enum signal {
	SIGNAL_HAS_LANE = 0x02,
	SIGNAL_WANTS_LANE = 0x04, /* from a hub that has real-time packets */
	SIGNAL_HAS_SIDES = 0x08,
	SIGNAL_QUIET = 0x10,      /* see rest.h */
	SIGNAL_WANTS_SIDE = 0x80, /* in the stream: many flows fill it. From the terminal in a side: it may be used. */
	SIGNALS = SIGNAL_QUIET | SIGNAL_HAS_LANE | SIGNAL_WANTS_LANE | SIGNAL_HAS_SIDES | SIGNAL_WANTS_SIDE,
};

struct report {
	uint64_t bytes_read; /* of the stream, so far */
	bool full;           /* packets keep waiting in the sender's queue */
	uint8_t signals;
	size_t subflow_count, link_count;
	/* From the hub. NAT changes addresses and ports, but not the id that MPTCP gives the terminal's address. */
	struct {
		uint8_t address_id;
		bool backup; /* at the terminal's request */
		uint16_t delay_ms;
	} subflows[MAX_SUBFLOWS];
	struct link_view links[MAX_UPLINKS]; /* from a terminal, when they have changed */
};

/* The length that the first four bytes give, or 0 if it is impossible. */
size_t report_length(const uint8_t *header);
/* Returns its length. */
size_t report_write(const struct report *report, uint8_t bytes[MAX_REPORT_BYTES]);
/* False if it is malformed. Bytes beyond the known fields are left to later versions. */
bool report_read(const uint8_t *bytes, size_t length, struct report *report);
