// SPDX-License-Identifier: Apache-2.0
#include "lane_ends.h"

#include <sys/param.h>

#include "log.h"

#define DATAGRAMS_PER_TURN 128
#define HANDSHAKE_US (12 * US_PER_S) /* four round trips of the longest */
#define NEW_PORT_US (4 * US_PER_S)
#define NEW_HANDSHAKE_US (60 * US_PER_S)
#define MAX_SETBACKS 9 /* so while nothing needs the lane, a link that bars UDP is tried every 100 minutes */

static bool possible;
static struct watch listener;
static uint64_t unknown_datagrams;

void lanes_start(const struct settings *settings)
{
	char text[PLACE_TEXT_BYTES];

	possible = settings->lane.enabled && (settings->hub || settings->link_count) && associations_start();
	if (possible && settings->hub) {
		place_text(&settings->place, text);
		if (!(possible = watch_open(&listener, datagram_listen(&settings->place), false)))
			log_notice("there is no lane, since UDP cannot be received on %s: %m", text);
	}
}

void lanes_stop(void)
{
	watch_close(&listener);
	associations_stop();
}

bool lanes_are_possible(void)
{
	return possible;
}

uint64_t lanes_unknown_datagrams(void)
{
	return unknown_datagrams;
}

uint64_t lanes_overflowed_datagrams(void)
{
	return listener.open ? datagram_drops(listener.fd) : 0;
}

/* `own` is the track whose socket it is, or NULL. */
static void receive(struct watch *socket, struct track *own, uint64_t now_us)
{
	uint8_t datagram[MAX_DATAGRAM_BYTES];
	struct way from;
	ssize_t bytes;

	if (!watch_take(socket))
		return;
	for (int i = 0; i < DATAGRAMS_PER_TURN && (bytes = datagram_receive(socket->fd, datagram, &from)) >= 0; i++) {
		struct track *track = own ?: track_find(datagram, bytes);

		if (track)
			track_receive(track, datagram, bytes, &from, now_us);
		else
			unknown_datagrams++;
	}
}

void lanes_receive_at_hub(uint64_t now_us)
{
	receive(&listener, NULL, now_us);
}

/* The hub follows to any address and port, so the association stays. */
static void open_socket(struct track *track, const struct link *link, uint64_t now_us)
{
	watch_close(&track->socket);
	track->address = link->address;
	track->ifindex = link->ifindex;
	track->dialled_us = now_us;
	if (!watch_open(&track->socket, datagram_dial(&track->lane->session->settings->place, link->ifindex, &link->address),
			false))
		track_clear(track);
	else if (track->current)
		track->current->way.fd = track->socket.fd;
}

static void begin(struct track *track, const struct link *link, uint64_t now_us)
{
	track->began_us = now_us;
	track->setbacks = MIN(track->setbacks + 1, MAX_SETBACKS + 1);
	open_socket(track, link, now_us);
	if (track->socket.open)
		track->current = association_dial(&track->ticket, ++track->attempts, track->socket.fd);
}

static bool may_begin(const struct track *track, bool wanted, uint64_t now_us)
{
	return !track->setbacks || now_us - track->began_us >= HANDSHAKE_US << (wanted ? 0 : track->setbacks - 1);
}

static bool is_lost(const struct track *track, uint64_t now_us)
{
	if (!track->current->confirmed)
		return track->current->failed || now_us - track->began_us >= HANDSHAKE_US;
	return track->current->failed || (track->asking_since_us && now_us - track->asking_since_us >= NEW_HANDSHAKE_US);
}

/* Returns when the next note is due. */
static uint64_t ask(struct track *track, const struct link *link, uint64_t now_us)
{
	uint32_t mtu = link->narrowing.mtu;

	if (now_us - track->noted_us < NOTE_INTERVAL_US)
		return track->noted_us + NOTE_INTERVAL_US;
	track->asking_since_us = track->asking_since_us ?: now_us;
	track->packet_bytes = mtu ? MIN(mtu - LANE_HEADER_BYTES, MAX_LANE_PACKET_BYTES) : MAX_LANE_PACKET_BYTES;
	/* A NAT or a firewall may be stuck on the old port. */
	if (now_us - MAX(track->asking_since_us, track->dialled_us) >= NEW_PORT_US)
		open_socket(track, link, now_us);
	if (track->current)
		track_send_note(track, now_us);
	return now_us + NOTE_INTERVAL_US;
}

static uint64_t tend(struct track *track, const struct link *link, bool wanted, uint64_t now_us)
{
	bool moved = track->ifindex != link->ifindex || !same_address(&track->address, &link->address);

	if (link->absence || !link->copies) {
		if (track->current)
			track_clear(track);
		track->setbacks = 0;
		return NEVER;
	}
	if (link->works && !track->link_worked && !track->current)
		track->setbacks = 0;
	track->link_worked = link->works;
	receive(&track->socket, track, now_us);
	if (track->current && is_lost(track, now_us))
		track_clear(track);
	if (track->current && moved)
		open_socket(track, link, now_us);
	if (!track->current && (link->works || wanted) && may_begin(track, wanted, now_us))
		begin(track, link, now_us);
	if (!track->current)
		return NEVER;
	if (!association_is_open(track->current)) {
		association_retry(track->current);
		return now_us + NOTE_INTERVAL_US;
	}
	if (wanted || !track->current->confirmed)
		return ask(track, link, now_us);
	track->asking_since_us = 0;
	return NEVER;
}

uint64_t lane_tend(struct lane *lane, const struct links *links, uint64_t now_us)
{
	uint64_t due_us = NEVER;

	if (!lane || !(lane->session->heard.signals & SIGNAL_HAS_LANE))
		return NEVER;
	FOR_EACH_LINK(link, links) {
		uint64_t next_us = tend(&lane->tracks[link - links->all], link, lane_is_wanted(lane, now_us), now_us);

		due_us = MIN(due_us, next_us);
	}
	return due_us;
}
