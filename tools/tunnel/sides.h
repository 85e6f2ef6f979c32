/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A peer's stream and its sides: further sessions, each by plain TCP over one link that is too slow for the bond. They carry
 * whole flows, so nothing else waits for that link. A flow that moves is held until the peer has read all its earlier packets.
 */
#pragma once

#include "counters.h"
#include "placement.h"
#include "session.h"

struct sides {
	struct session *carriers[CARRIERS]; /* at a terminal, each link's side is at 1 + its position */
	struct placement placement;
	struct hold {
		bool begun;
		uint64_t until_read; /* of the old carrier's stream */
		struct packet_list packets;
	} holds[TRANSFERS];
	size_t hold_count, held_bytes;
	struct peer_counters *counters;

	struct side_dial {
		struct channel *handshake; /* or NULL */
		uint64_t due_us;           /* the end of that, or of the pause before the next */
		uint64_t wanted_us;
		uint64_t counted_bytes[DIRECTIONS];
	} dials[MAX_UPLINKS]; /* these, and the next, are a terminal's */
	uint64_t crowded_us;
};

/* The caller sets `counters`, and closes it before the session. NULL if memory has run out. */
struct sides *sides_open(struct session *stream);
void sides_close(struct sides *sides);
/* Takes the channel, whose handshake is done. At a hub, `carrier` is MAIN, and any free one is taken. */
void sides_add(struct sides *sides, int carrier, struct channel *channel, uint64_t now_us);
/* Ends that side at once. Its flows go back to the stream. */
void sides_remove(struct sides *sides, int carrier, uint64_t now_us);
/* Gives the packet to the stream, or to its flow's side. */
void sides_send(struct sides *sides, const uint8_t *packet, size_t bytes, uint64_t now_us);
/* Does what is due, except in the stream itself, and returns when more will be. */
uint64_t sides_advance(struct sides *sides, packet_handler deliver, void *owner, uint64_t now_us);
