// SPDX-License-Identifier: Apache-2.0
#include "lane.h"

#include <search.h>
#include <sys/param.h>

#define COPIES 2
#define LINGER_US (5 * US_PER_S)
#define DOUBT_US (9 * NOTE_INTERVAL_US / 2)
#define MAX_RTT_MS 3000
#define RESEND_SLACK_US (5 * NOTE_INTERVAL_US / 2) /* so one note may be lost too */
#define RTT_MEMORY_US (300 * US_PER_MS)
#define COST_MEMORY_US (2 * US_PER_S)
#define CHOSEN_COST 0.9 /* so that links which are alike do not take turns */
#define QUICKER_US (100 * US_PER_MS)
#define MAX_UNSETTLED 4096
#define USUAL_DATAGRAMS_PER_S (2 * MAX_LANE_PACKETS_PER_S)
#define STRANGE_DATAGRAMS_PER_S 100

static void *tracks_by_name;

_Static_assert(!offsetof(struct track, ticket.name), "a track, like a datagram, begins with its name");

static int compare_names(const void *a, const void *b)
{
	return memcmp(a, b, TICKET_NAME_BYTES);
}

struct track *track_find(const uint8_t *datagram, size_t bytes)
{
	struct track **found = bytes < TAG_BYTES ? NULL : tfind(datagram, &tracks_by_name, compare_names);

	return found ? *found : NULL;
}

struct lane *lane_open(struct session *session)
{
	struct lane *lane = calloc(1, sizeof(*lane));

	if (!lane)
		return NULL;
	lane->session = session;
	lane->realtime.seed = session->queue.seed;
	STAILQ_INIT(&lane->unsettled);
	FOR_EACH_TRACK(track, lane) {
		struct track **entry;

		if (!ticket_export(session->channel->tls, track - lane->tracks, &track->ticket) ||
		    !(entry = tsearch(track, &tracks_by_name, compare_names)) || *entry != track) {
			lane_close(lane);
			return NULL;
		}
		track->lane = lane;
	}
	session_signal(session, SIGNAL_HAS_LANE, true);
	return lane;
}

void track_clear(struct track *track)
{
	association_close(track->current);
	association_close(track->pending);
	track->current = track->pending = NULL;
	track->answered_us = track->asking_since_us = 0;
	watch_close(&track->socket);
}

static void drop_oldest(struct lane *lane)
{
	struct queued *oldest = STAILQ_FIRST(&lane->unsettled);

	STAILQ_REMOVE_HEAD(&lane->unsettled, next);
	lane->unsettled_count--;
	free(oldest);
}

void lane_close(struct lane *lane)
{
	if (!lane)
		return;
	FOR_EACH_TRACK(track, lane) {
		track_clear(track);
		if (track->lane)
			tdelete(track, &tracks_by_name, compare_names);
	}
	while (lane->unsettled_count)
		drop_oldest(lane);
	OPENSSL_cleanse(lane->tracks, sizeof(lane->tracks));
	free(lane);
}

bool lane_is_wanted(const struct lane *lane, uint64_t now_us)
{
	return now_us < lane->wanted_until_us || lane->session->heard.signals & SIGNAL_WANTS_LANE;
}

bool track_works(const struct track *track, uint64_t now_us)
{
	return track->answered_us && now_us - track->answered_us < DOUBT_US && association_is_open(track->current);
}

static double cost_us(const struct track *track)
{
	return track->cost_us * (track->chosen ? CHOSEN_COST : 1);
}

/* Returns how many there are, the best first. */
static size_t choose(struct lane *lane, size_t bytes, struct track *best[COPIES], uint64_t now_us)
{
	size_t count = 0;

	FOR_EACH_TRACK(track, lane) {
		size_t place = count;

		if (!track_works(track, now_us) || bytes > track->packet_bytes)
			continue;
		for (; place && cost_us(track) < cost_us(best[place - 1]); place--)
			if (place < COPIES)
				best[place] = best[place - 1];
		if (place < COPIES)
			best[place] = track;
		count = MIN(count + 1, COPIES);
	}
	return count;
}

/* The stream may have a quick link that the lane has not: one that is metered, or bars UDP. */
static bool stream_is_quicker(const struct lane *lane, const struct track *best)
{
	return best->rtt_us > 2 * subflows_path(&lane->session->subflows).delay_us + QUICKER_US;
}

bool lane_send(struct lane *lane, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	const struct lane_settings *settings = &lane->session->settings->lane;
	struct talker *talker = realtime_choose(&lane->realtime, settings, packet, bytes, now_us);
	uint8_t message[NUMBER_BYTES + MAX_LANE_PACKET_BYTES];
	struct track *best[COPIES];
	struct queued *kept;
	size_t count;
	bool by_stream;

	if (!talker || bytes > MAX_LANE_PACKET_BYTES)
		return false;
	lane->wanted_until_us = now_us + LINGER_US;
	if (!(count = choose(lane, bytes, best, now_us)))
		return false;
	if (lane->unsettled_count == MAX_UNSETTLED || !realtime_admit(&lane->realtime, settings, talker, bytes, now_us)) {
		lane->counters->over_rate++;
		return false;
	}
	if (!(kept = queued_make(packet, bytes, 0)))
		return false;
	by_stream = stream_is_quicker(lane, best[0]);
	count = MIN(count, (size_t)COPIES - by_stream);
	number_write(kept->number = ++lane->last_number, message);
	memcpy(message + NUMBER_BYTES, packet, bytes);
	FOR_EACH_TRACK(track, lane)
		track->chosen = false;
	for (size_t i = 0; i < count; i++) {
		association_write(best[i]->current, message, NUMBER_BYTES + bytes);
		best[i]->chosen = true;
		best[i]->packets_sent++;
		kept->since_us = MAX(kept->since_us, now_us + best[i]->rtt_us + RESEND_SLACK_US);
	}
	if (by_stream) {
		session_take(lane->session, kept, now_us);
	} else {
		STAILQ_INSERT_TAIL(&lane->unsettled, kept, next);
		lane->unsettled_count++;
	}
	lane->counters->sent++;
	lane->session->lane_packet_us = now_us;
	return true;
}

uint64_t lane_advance(struct lane *lane, uint64_t now_us)
{
	struct queued *oldest;

	while ((oldest = STAILQ_FIRST(&lane->unsettled)) && now_us >= oldest->since_us) {
		STAILQ_REMOVE_HEAD(&lane->unsettled, next);
		lane->unsettled_count--;
		lane->counters->resent++;
		session_take(lane->session, oldest, now_us);
	}
	/* Only a terminal can open a NAT again, so a hub asks it to. */
	if (lane->session->settings->hub)
		session_signal(lane->session, SIGNAL_WANTS_LANE, now_us < lane->wanted_until_us);
	return MIN(oldest ? oldest->since_us : NEVER, now_us < lane->wanted_until_us ? lane->wanted_until_us : NEVER);
}

static void settle(struct lane *lane, const struct summary *summary)
{
	for (size_t left = lane->unsettled_count; left; left--) {
		struct queued *oldest = STAILQ_FIRST(&lane->unsettled);

		if (summary_settles(summary, oldest->number)) {
			drop_oldest(lane);
		} else {
			STAILQ_REMOVE_HEAD(&lane->unsettled, next);
			STAILQ_INSERT_TAIL(&lane->unsettled, oldest, next);
		}
	}
}

void track_send_note(struct track *track, uint64_t now_us)
{
	struct note note = { .packet_bytes = track->packet_bytes, .rtt_ms = track->rtt_us / US_PER_MS,
			     .stamp = now_us / US_PER_MS, .echo = track->heard_stamp };
	uint8_t message[MAX_NOTE_BYTES];

	receipts_summarise(&track->lane->session->receipts, &note.summary);
	association_write(track->current, message, note_write(&note, message));
	track->noted_us = now_us;
}

/* A hub's stamp waits at the terminal for the next note, so the hub takes the terminal's word for the round trip. */
static void measure(struct track *track, const struct note *note, bool at_hub, uint64_t now_us)
{
	uint32_t age_ms = (uint32_t)(now_us / US_PER_MS) - note->echo;
	uint64_t rtt_us = MIN(at_hub ? note->rtt_ms : age_ms, MAX_RTT_MS) * US_PER_MS, gap_us = now_us - track->answered_us;

	if (!note->echo || note->echo == track->heard_echo || age_ms > MAX_RTT_MS)
		return;
	if (!track->answered_us || gap_us > LINGER_US) {
		track->rtt_us = rtt_us;
		track->cost_us = rtt_us + NOTE_INTERVAL_US;
	} else {
		track->rtt_us = MAX(rtt_us, smooth(track->rtt_us, rtt_us, gap_us, RTT_MEMORY_US));
		track->cost_us = smooth(track->cost_us, rtt_us + gap_us, gap_us, COST_MEMORY_US);
	}
	track->heard_echo = note->echo;
	track->answered_us = now_us;
	track->asking_since_us = track->setbacks = 0;
}

static void take_note(struct track *track, const struct note *note, uint64_t now_us)
{
	bool at_hub = track->lane->session->settings->hub;

	track->heard_stamp = note->stamp;
	measure(track, note, at_hub, now_us);
	settle(track->lane, &note->summary);
	if (at_hub) {
		track->packet_bytes = note->packet_bytes;
		track_send_note(track, now_us);
	}
}

static bool take_message(struct track *track, const uint8_t *message, size_t bytes, uint64_t now_us)
{
	struct lane *lane = track->lane;
	struct note note;

	if (note_read(message, bytes, &note)) {
		/* Each costs far more than a packet. */
		if (bucket_take(&track->notes, 1, STRANGE_DATAGRAMS_PER_S, now_us))
			take_note(track, &note, now_us);
		else
			lane->counters->flooding++;
	} else if (!is_numbered_packet(message, bytes)) {
		return false;
	} else if (receipts_admit(&lane->session->receipts, number_read(message))) {
		track->packets_first++;
		lane->counters->received++;
		lane->deliver(lane->owner, message + NUMBER_BYTES, bytes - NUMBER_BYTES, now_us);
	}
	return true;
}

static bool is_for(const struct association *association, const uint8_t *datagram)
{
	return association && !association->failed && association->attempt == datagram[TICKET_NAME_BYTES];
}

/* A handshake displaces only another handshake, so that a replayed one does no harm to a link that works. */
static bool begin_handshake(struct track *track, const uint8_t *datagram, size_t bytes, const struct way *from)
{
	bool rejected;
	struct association *accepted = association_accept(&track->ticket, datagram, bytes, from, &rejected);

	if (accepted) {
		association_close(track->pending);
		track->pending = accepted;
	}
	return !rejected;
}

static bool take_datagram(struct track *track, const uint8_t *datagram, size_t bytes, const struct way *from, uint64_t now_us)
{
	struct association *association = is_for(track->current, datagram) ? track->current : track->pending;
	uint8_t message[MAX_DATAGRAM_BYTES];
	ssize_t length;

	if (!is_for(association, datagram))
		return track->lane->session->settings->hub && begin_handshake(track, datagram, bytes, from);
	if ((length = association_read(association, datagram, bytes, from, message)) <= 0)
		return !length;
	if (association == track->pending) {
		association_close(track->current);
		track->current = association;
		track->pending = NULL;
	}
	return take_message(track, message, length, now_us);
}

void track_receive(struct track *track, const uint8_t *datagram, size_t bytes, const struct way *from, uint64_t now_us)
{
	bool named = bytes > TAG_BYTES && bytes <= MAX_DATAGRAM_BYTES && !compare_names(datagram, track->ticket.name);
	bool usual = named && is_for(track->current, datagram) && way_equal(from, &track->current->way);

	if (named && !(usual ? bucket_take(&track->usual, 1, USUAL_DATAGRAMS_PER_S, now_us) :
			       bucket_take(&track->strange, 1, STRANGE_DATAGRAMS_PER_S, now_us)))
		track->lane->counters->flooding++;
	else if (!named || !take_datagram(track, datagram, bytes, from, now_us))
		track->lane->counters->rejected++;
}
