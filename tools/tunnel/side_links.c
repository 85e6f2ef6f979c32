// SPDX-License-Identifier: Apache-2.0
#include "side_links.h"

#define HANDSHAKE_US (HANDSHAKE_TIMEOUT_S * US_PER_S)
#define RETRY_US (20 * US_PER_S)
#define LINGER_US (30 * US_PER_S)
#define DRAINED_US (3 * US_PER_S) /* after its last packet */
#define MAX_DRAIN_US (15 * US_PER_S)

/* An overflow or backup link is held in reserve by the operator, and one that keeps failing would lose what it is given. */
static bool is_only_slow(const struct link *link, const struct standing *standing)
{
	return link->works && link->view.role == ROLE_BOND && link->view.state == LINK_DEMOTED && !standing->flapping &&
	       !standing->on_probation;
}

static bool has_use_for_sides(const struct sides *sides)
{
	const struct session *stream = sides->carriers[MAIN];

	return stream->heard.signals & SIGNAL_HAS_SIDES && (stream->signals | stream->heard.signals) & SIGNAL_WANTS_SIDE;
}

static void begin(struct side_dial *dial, const struct link *link, const struct settings *settings, uint64_t now_us)
{
	int fd = socket_dial(&settings->place, link->ifindex, &link->address, settings->congestion_control, SOCKET_TCP);

	*dial = (struct side_dial){ .due_us = now_us + RETRY_US, .wanted_us = now_us };
	if (fd >= 0 && (dial->handshake = channel_open(fd, false))) {
		channel_make_side(dial->handshake);
		dial->due_us = now_us + HANDSHAKE_US;
	}
}

static void abandon(struct side_dial *dial, uint64_t now_us)
{
	if (!dial->handshake)
		return;
	socket_discard_on_close(dial->handshake->watch.fd);
	channel_close(dial->handshake);
	dial->handshake = NULL;
	dial->due_us = now_us + RETRY_US;
}

void side_links_shake_hands(struct sides *sides, uint64_t now_us)
{
	for (int i = 0; sides && i < MAX_UPLINKS; i++) {
		struct side_dial *dial = &sides->dials[i];
		struct channel *channel = dial->handshake;

		if (!channel)
			continue;
		if (watch_take(&channel->watch) && channel_handshake(channel)) {
			if (memcmp(&channel->peer_key, &sides->carriers[MAIN]->channel->peer_key, sizeof(channel->peer_key))) {
				abandon(dial, now_us);
				continue;
			}
			dial->handshake = NULL;
			sides_add(sides, 1 + i, channel, now_us);
		} else if (*channel->error || now_us >= dial->due_us) {
			abandon(dial, now_us);
		}
	}
}

static void show(struct side_dial *dial, const struct session *side, struct link_view *view)
{
	FOR_EACH_SUBFLOW(subflow, &side->subflows) {
		uint64_t bytes[DIRECTIONS] = { subflow->reading.acked_bytes, subflow->reading.received_bytes };

		view->bytes_per_s[UP] += subflow->meter.sent_bytes_per_s;
		view->bytes_per_s[DOWN] += subflow->meter.received_bytes_per_s;
		for (int way = 0; way < DIRECTIONS; way++) {
			view->bytes[way] += bytes[way] - dial->counted_bytes[way];
			dial->counted_bytes[way] = bytes[way];
		}
	}
}

/* Both ends first move their flows back, so that none is reordered. */
static bool has_drained(const struct sides *sides, int carrier, uint64_t now_us)
{
	uint64_t unwanted_us = now_us - sides->dials[carrier - 1].wanted_us;

	return unwanted_us >= MAX_DRAIN_US || (unwanted_us >= DRAINED_US && !placement_count(&sides->placement, carrier) &&
					       now_us - sides->carriers[carrier]->packet_us >= DRAINED_US);
}

void side_links_steer(struct sides *sides, struct steering *steering, uint64_t now_us)
{
	if (!sides)
		return;
	if (has_use_for_sides(sides))
		sides->crowded_us = now_us;
	FOR_EACH_LINK(link, &steering->links) {
		int i = link - steering->links.all;
		struct side_dial *dial = &sides->dials[i];
		struct session *side = sides->carriers[1 + i];
		bool fit = is_only_slow(link, &steering->roles.links[i]), wanted;

		if (link->absence) {
			abandon(dial, now_us);
			sides_remove(sides, 1 + i, now_us);
		} else if (side) {
			wanted = fit && (now_us - sides->crowded_us < LINGER_US || now_us - side->packet_us < DRAINED_US);
			session_signal(side, SIGNAL_WANTS_SIDE, wanted);
			show(dial, side, &link->view);
			sides->carriers[MAIN]->links[i] = link->view;
			if (wanted)
				dial->wanted_us = now_us;
			else if (has_drained(sides, 1 + i, now_us))
				sides_remove(sides, 1 + i, now_us);
		} else if (fit && has_use_for_sides(sides) && !dial->handshake && now_us >= dial->due_us) {
			begin(dial, link, steering->settings, now_us);
		}
	}
}
