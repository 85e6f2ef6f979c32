/* SPDX-License-Identifier: Apache-2.0 */
/* The other gateways, and the way of packets between them and the device. */
#pragma once

#include "lane.h"
#include "sides.h"

/* Lets a few messages through at once, and then one a second, so that nobody can fill the log. */
struct muffler {
	uint64_t quiet_at_us;
};

struct peer {
	const struct peer_settings *settings;
	struct session *session; /* or NULL */
	struct lane *lane;       /* these two may be NULL even beside a session */
	struct sides *sides;
	uint32_t connections;
	char last_error[ERROR_BYTES];
	struct peer_counters counters; /* see peer_counters() */
	struct muffler spoofing, connecting;
	bool announced;
};

struct gateway {
	struct config *config;
	struct settings settings;
	struct peer *peers; /* in the order of the configuration's */
	uint64_t packets_without_peer, packets_malformed, handshakes_failed, handshakes_evicted;
	uint64_t reloads;
	char reload_error[2 * ERROR_BYTES]; /* of the last one, or empty */
};

extern struct gateway gateway;

bool muffler_allows(struct muffler *muffler, uint64_t now_us);

/* Takes the configuration, and makes the device. Says what is wrong when it returns false. */
bool peers_start(struct config *config);
/* Takes a new configuration's peers and prefixes. Those whose key stays keep their connection. */
void peers_reload(struct config *config, uint64_t now_us);
void peers_stop(void);
/* Moves packets, drops the sessions that have failed, and returns when more is due, or 0 if the device is gone. */
uint64_t peers_advance(uint64_t now_us);

bool peers_know(const struct public_key *key);
/* Gives the channel, whose handshake is done, to the peer that has its key, in place of any that it had, or as a side. */
void peers_connect(struct channel *channel, uint64_t now_us);
/* Ends its session, if it has one, and logs why. */
void peer_drop(struct peer *peer, const char *cause, uint64_t now_us);
bool peer_is_connected(const struct peer *peer);
/* With those of its present session. */
struct peer_counters peer_counters(const struct peer *peer);
