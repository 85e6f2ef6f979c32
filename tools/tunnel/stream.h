/* SPDX-License-Identifier: Apache-2.0 */
/* Cuts the stream into packets, by their IP lengths, and reports. It does not matter where reads end. */
#pragma once

#include "packet.h"

#define RECORD_BYTES 16384 /* the most that a TLS record holds */

struct stream {
	size_t start, end;
	uint8_t bytes[RECORD_BYTES + MAX_PACKET_BYTES];
};

enum piece {
	PIECE_NONE, /* more must be read */
	PIECE_PACKET,
	PIECE_REPORT,
	PIECE_NUMBER, /* of the next packet, which was first sent in the lane */
	PIECE_CORRUPT, /* for good, since nothing tells where the next piece begins */
};

/* Where the next RECORD_BYTES may be put. Call it only once stream_next has said PIECE_NONE. */
uint8_t *stream_room(struct stream *stream);
void stream_add(struct stream *stream, size_t bytes);
/* The piece stays valid until stream_room. Of a corrupt one, there are the first PACKET_LENGTH_BYTES. */
enum piece stream_next(struct stream *stream, uint8_t **piece, size_t *bytes);
