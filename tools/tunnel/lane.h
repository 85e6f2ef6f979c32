/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The way of real-time packets beside one session's stream. Each gets a number, and goes in a datagram over the two best
 * links. The first copy is delivered. A packet whose copies are all lost is sent again in the stream.
 *
 * A link is used only while notes show that it works both ways, and notes are sent only while there are such packets. At all
 * other times these take the stream.
 */
#pragma once

#include "association.h"
#include "counters.h"
#include "session.h"

#define NOTE_INTERVAL_US (100 * US_PER_MS)
#define LANE_HEADER_BYTES (40 + 8 + SEAL_BYTES + NUMBER_BYTES) /* with IPv6's and UDP's */
#define MAX_LANE_PACKET_BYTES (1280 - LANE_HEADER_BYTES)

/* The lane on one link. */
struct track {
	struct ticket ticket;
	struct lane *lane;
	struct association *current; /* or NULL */
	struct association *pending; /* at a hub, one that will replace it once it is confirmed */
	struct bucket usual, strange; /* of datagrams from the peer's last address, and of all others */
	struct bucket notes;
	uint32_t heard_stamp, heard_echo;
	uint64_t answered_us; /* when a note last showed that ours arrive */
	uint64_t rtt_us;
	double cost_us; /* the round trip, and more for lost notes */
	uint16_t packet_bytes;
	bool chosen;
	uint64_t packets_sent, packets_first;

	/* A terminal's. */
	struct watch socket;
	struct address address;
	int ifindex;
	uint8_t attempts, setbacks;
	bool link_worked;
	uint64_t dialled_us, began_us, noted_us, asking_since_us;
};

struct lane {
	struct session *session;
	packet_handler deliver;
	void *owner;
	struct lane_counters *counters;
	struct realtime realtime;
	uint64_t last_number, wanted_until_us;
	struct packet_list unsettled; /* each one's `since_us` is when it is to be sent again */
	size_t unsettled_count;
	struct track tracks[MAX_UPLINKS];
};

#define FOR_EACH_TRACK(track, lane) \
	for (typeof(&(lane)->tracks[0]) track = (lane)->tracks; track < (lane)->tracks + MAX_UPLINKS; track++)

/* The caller sets `deliver`, `owner` and `counters`, and closes it before the session. NULL on failure. */
struct lane *lane_open(struct session *session);
void lane_close(struct lane *lane);
/* False if the packet must take the stream. */
bool lane_send(struct lane *lane, const uint8_t *packet, size_t bytes, uint64_t now_us);
/* Does what is due, and returns when more will be. */
uint64_t lane_advance(struct lane *lane, uint64_t now_us);
/* Whether either end has had real-time packets lately. */
bool lane_is_wanted(const struct lane *lane, uint64_t now_us);

/* The one that the datagram's tag names, in any lane, or NULL. */
struct track *track_find(const uint8_t *datagram, size_t bytes);
/* Takes a datagram of any length and content, and counts it if it is bad. */
void track_receive(struct track *track, const uint8_t *datagram, size_t bytes, const struct way *from, uint64_t now_us);
void track_send_note(struct track *track, uint64_t now_us);
bool track_works(const struct track *track, uint64_t now_us);
/* Ends its associations, and closes its socket. */
void track_clear(struct track *track);
