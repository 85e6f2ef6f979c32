// SPDX-License-Identifier: Apache-2.0
#include "peers.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "device.h"
#include "guard.h"
#include "lane_ends.h"
#include "log.h"
#include "own_mptcp.h"

#define PACKETS_PER_TURN 128
#define MESSAGES_AT_ONCE 10

struct gateway gateway;
static struct watch device;
static size_t delivered; /* in the last turn */

static void deliver(void *owner, const uint8_t *packet, size_t bytes, uint64_t now_us);

bool muffler_allows(struct muffler *muffler, uint64_t now_us)
{
	if (muffler->quiet_at_us >= now_us + MESSAGES_AT_ONCE * US_PER_S)
		return false;
	muffler->quiet_at_us = MAX(muffler->quiet_at_us, now_us) + US_PER_S;
	return true;
}

static struct peer *make_peers(const struct config *config)
{
	struct peer *peers = calloc(config->peer_count + 1, sizeof(*peers));

	if (!peers)
		log_error("out of memory");
	for (size_t i = 0; peers && i < config->peer_count; i++)
		peers[i].settings = &config->peers[i];
	return peers;
}

/* Call it whenever the peer has moved. */
static void own_parts(struct peer *peer)
{
	if (peer->lane) {
		peer->lane->deliver = deliver;
		peer->lane->owner = peer;
		peer->lane->counters = &peer->counters.lane;
	}
	if (peer->sides)
		peer->sides->counters = &peer->counters;
}

static void close_session(struct peer *peer)
{
	lane_close(peer->lane);
	sides_close(peer->sides);
	queue_clear(&peer->session->queue);
	peer->counters = peer_counters(peer);
	session_close(peer->session);
	peer->lane = NULL;
	peer->sides = NULL;
}

bool peers_start(struct config *config)
{
	gateway.config = config;
	gateway.settings = config->settings;
	return (gateway.peers = make_peers(config)) && watch_open(&device, device_open(&config->settings), false) &&
	       device_route(NULL, config) && guard_set(config);
}

void peers_reload(struct config *config, uint64_t now_us)
{
	struct peer *peers = make_peers(config);

	if (!peers) {
		free(config);
		return;
	}
	config->settings = gateway.settings;
	for (struct peer *old = gateway.peers; old->settings; old++) {
		/* A backup hub may have another key than its peer's. */
		int position = config_find_peer(config, old->session ? &old->session->channel->peer_key : &old->settings->key);

		if (position >= 0) {
			peers[position] = *old;
			peers[position].settings = &config->peers[position];
			own_parts(&peers[position]);
		} else if (old->session) {
			peer_drop(old, "its key is no longer in the configuration", now_us);
		}
	}
	guard_add(config);
	device_route(gateway.config, config);
	guard_set(config);
	free(gateway.peers);
	free(gateway.config);
	gateway.peers = peers;
	gateway.config = config;
}

void peers_stop(void)
{
	for (struct peer *peer = gateway.peers; peer && peer->settings; peer++)
		if (peer->session)
			close_session(peer);
	if (device.open) {
		watch_close(&device);
		/* Its rules are other ones without the device. */
		guard_add(gateway.config);
	}
	free(gateway.peers);
	free(gateway.config);
}

bool peers_know(const struct public_key *key)
{
	return config_find_peer(gateway.config, key) >= 0;
}

bool peer_is_connected(const struct peer *peer)
{
	return peer->session && peer->session->greeted;
}

struct peer_counters peer_counters(const struct peer *peer)
{
	struct peer_counters counters = peer->counters;

	if (peer->session) {
		counters.packets_sent += peer->session->packets_sent;
		counters.bytes_sent += peer->session->bytes_sent;
		counters.packets_dropped += peer->session->queue.dropped;
		counters.packets_marked += peer->session->queue.marked;
	}
	return counters;
}

static const char *kind(void)
{
	return gateway.settings.hub ? "terminal " : "";
}

void peer_drop(struct peer *peer, const char *cause, uint64_t now_us)
{
	snprintf(peer->last_error, sizeof(peer->last_error), "%s", cause);
	if (muffler_allows(&peer->connecting, now_us))
		log_notice("%s%s: %s: %s", kind(), peer->settings->name, peer->announced ? "disconnected" : "not connected",
			   cause);
	if (peer->session)
		close_session(peer);
	peer->session = NULL;
	peer->announced = false;
}

void peers_connect(struct channel *channel, uint64_t now_us)
{
	int position = config_find_peer(gateway.config, &channel->peer_key);
	struct peer *peer = position < 0 ? NULL : &gateway.peers[position];

	/* The file may have been read again since the key was checked. */
	if (!peer || (channel_is_side(channel) && !peer->sides)) {
		channel_close(channel);
		return;
	}
	if (channel_is_side(channel)) {
		sides_add(peer->sides, MAIN, channel, now_us);
		return;
	}
	if (peer->session)
		peer_drop(peer, "a new connection has come with its key", now_us);
	if (!(peer->session = session_open(&gateway.settings, channel, now_us)))
		return;
	peer->lane = lanes_are_possible() ? lane_open(peer->session) : NULL;
	peer->sides = gateway.settings.whole_flows ? sides_open(peer->session) : NULL;
	own_parts(peer);
}

static struct peer *owner_of(struct prefix address)
{
	const struct claim *claim = claims_find(gateway.config->claims, gateway.config->claim_count, &address);

	return claim ? &gateway.peers[claim->owner] : NULL;
}

static void deliver(void *owner, const uint8_t *packet, size_t bytes, uint64_t now_us)
{
	struct prefix source = packet_source(packet);
	char text[PREFIX_TEXT_BYTES];
	struct peer *peer = owner;

	delivered++;
	peer->session->rest.stirred_us = now_us;
	if (owner_of(source) != peer) {
		peer->counters.packets_spoofed++;
		if (muffler_allows(&peer->spoofing, now_us))
			log_notice("%s%s: dropped a packet with a spoofed source: %s is not in its prefixes", kind(),
				   peer->settings->name, prefix_text(&source, text));
	} else if (packet_is_link_local(packet) || write(device.fd, packet, bytes) < 0) {
		peer->counters.packets_dropped++;
	} else {
		peer->counters.packets_received++;
		peer->counters.bytes_received += bytes;
	}
}

static void send_to_peer(uint8_t *packet, size_t bytes, uint64_t now_us)
{
	struct peer *peer = owner_of(packet_destination(packet));

	if (!peer || !peer->session) {
		gateway.packets_without_peer++;
		return;
	}
	peer->session->rest.stirred_us = now_us;
	own_mptcp_decline(packet, bytes, gateway.settings.device);
	if (peer->lane && lane_send(peer->lane, packet, bytes, now_us)) {
		peer->counters.packets_sent++;
		peer->counters.bytes_sent += bytes;
	} else if (peer->sides) {
		sides_send(peer->sides, packet, bytes, now_us);
	} else {
		session_send(peer->session, packet, bytes, now_us);
	}
}

/* False if the device is gone. */
static bool read_device(uint64_t now_us)
{
	static uint8_t packet[MAX_PACKET_BYTES + 1];

	/* So that on a busy gateway, what one peer sends cannot starve what all the others are to get. */
	for (size_t i = 0; i < PACKETS_PER_TURN + delivered; i++) {
		ssize_t bytes = read(device.fd, packet, sizeof(packet));

		if (bytes < 0)
			return errno == EAGAIN || log_error("cannot read the device %s: %m", gateway.settings.device);
		/* One packet whose header lies about its length would corrupt the stream. */
		if (bytes < PACKET_LENGTH_BYTES || packet_length(packet) != (size_t)bytes)
			gateway.packets_malformed++;
		else if (packet_is_link_local(packet))
			continue;
		else
			send_to_peer(packet, bytes, now_us);
	}
	return true;
}

static void announce(struct peer *peer, uint64_t now_us)
{
	peer->announced = true;
	peer->connections++;
	if (muffler_allows(&peer->connecting, now_us))
		log_notice("%s%s: connected%s", kind(), peer->settings->name,
			   peer->session->subflows.plain_tcp ? ", but by plain TCP, which uses only one link" : "");
}

/* The stream comes last, since the others give it packets and signals. */
static uint64_t advance(struct peer *peer, uint64_t now_us)
{
	uint64_t lane_us = peer->lane ? lane_advance(peer->lane, now_us) : NEVER;
	uint64_t sides_us = peer->sides ? sides_advance(peer->sides, deliver, peer, now_us) : NEVER;
	uint64_t stream_us = session_advance(peer->session, deliver, peer, now_us);

	return MIN(stream_us, MIN(lane_us, sides_us));
}

uint64_t peers_advance(uint64_t now_us)
{
	uint64_t due_us = NEVER;

	if (watch_take(&device) && !read_device(now_us))
		return 0;
	delivered = 0;
	for (struct peer *peer = gateway.peers; peer->settings; peer++) {
		uint64_t next_us;

		if (!peer->session)
			continue;
		next_us = advance(peer, now_us);
		due_us = MIN(due_us, MAX(next_us, now_us));
		if (peer->session->greeted && !peer->announced)
			announce(peer, now_us);
		if (*peer->session->channel->error)
			peer_drop(peer, peer->session->channel->error, now_us);
	}
	return due_us;
}
