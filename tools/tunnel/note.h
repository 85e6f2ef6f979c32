/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What the lane's DTLS records hold: a packet behind its number, or a note. While the lane is in use, a terminal sends ten
 * notes a second on each link, and the hub answers each with one. In network order:
 *
 *   1, 7     NUMBER_TYPE and the number. The IP packet follows. The stream may have the same before a packet.
 *
 *   1, 1     NOTE_TYPE; the length of the summary
 *   2, 2     `packet_bytes`, `rtt_ms`
 *   4, 4     `stamp`, `echo`
 *   8        the summary's newest number. Its bits follow.
 */
#pragma once

#include "receipts.h"

#define NUMBER_TYPE 0x02
#define NUMBER_BYTES 8
#define NOTE_TYPE 0x03
#define NOTE_HEADER_BYTES 22
#define MAX_NOTE_BYTES (NOTE_HEADER_BYTES + MAX_SUMMARY_BYTES)

struct note {
	uint16_t packet_bytes, rtt_ms; /* from a terminal: the largest packet that the link takes, and its round trip */
	uint32_t stamp, echo;          /* the sender's clock in ms, and the last stamp that it got on this link, or 0 */
	struct summary summary;
};

void number_write(uint64_t number, uint8_t bytes[NUMBER_BYTES]);
uint64_t number_read(const uint8_t bytes[NUMBER_BYTES]);
/* Whether it is a number and exactly one IP packet. */
bool is_numbered_packet(const uint8_t *bytes, size_t length);
/* Returns its length. */
size_t note_write(const struct note *note, uint8_t bytes[MAX_NOTE_BYTES]);
/* False if it is none. Bytes beyond the known fields are left to later versions. */
bool note_read(const uint8_t *bytes, size_t length, struct note *note);
