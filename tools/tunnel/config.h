/* SPDX-License-Identifier: Apache-2.0 */
/* The configuration file. */
#pragma once

#include <limits.h>

#include "ini_file.h"
#include "keys.h"
#include "link.h"
#include "prefix.h"
#include "realtime.h"
#include "sockets.h"

#define DEFAULT_CONFIG "/etc/scmptcp/tunnel.conf"
#define DEFAULT_DEVICE "sctun0"
#define MAX_TERMINALS 1024
#define MAX_PREFIXES 16384
#define MAX_DEVICE_ADDRESSES 8
#define PEER_NAME_BYTES 33
#define MAX_HUBS 2
#define MAX_NAME_SERVERS 3
#define MAX_BYPASSES 256
#define HOST_NAME_BYTES 255
#define DNS_PORT 53
#define DEFAULT_METRICS_PORT 7401
#define DEFAULT_PEER_TIMEOUT_S 15
#define DEFAULT_STATE_FOLDER "/var/lib/" PROGRAM

struct peer_settings {
	char name[PEER_NAME_BYTES];
	struct public_key key;
	int line;
	bool has_key, has_prefixes;
};

struct link_settings {
	char name[LINK_NAME_BYTES];
	enum role role;
	bool metered; /* it is paid for by the byte: by default, if it has a quota or is no bond link */
	bool copies;  /* it may carry second copies of packets: by default, unless it is metered */
	bool has_section, has_metered, has_copies;
	uint64_t quota_bytes; /* for a month, or 0 */
	int quota_day;
};

struct hub_settings {
	char name[HOST_NAME_BYTES]; /* or empty, if the place has an address */
	struct place place;
};

/* What holds until the gateway is restarted. */
struct settings {
	bool hub;
	char key_path[PATH_MAX];
	struct place place; /* the hub's, which a terminal changes between connections. The port is 0 while unknown. */
	struct place metrics; /* the port is 0 if there are none */
	char state_folder[PATH_MAX];
	size_t hub_count, name_server_count, bypass_count;
	struct hub_settings hubs[MAX_HUBS]; /* a terminal's, the backup last */
	struct place name_servers[MAX_NAME_SERVERS];
	struct prefix bypass[MAX_BYPASSES];
	char device[LINK_NAME_BYTES];
	char congestion_control[16]; /* or empty */
	bool routes, verbose, whole_flows;
	struct lane_settings lane;
	int mtu, batch_bytes, batch_delay_ms, peer_timeout_s, retry_s;
	size_t address_count, link_count;
	struct prefix addresses[MAX_DEVICE_ADDRESSES];
	struct link_settings links[MAX_UPLINKS];
};

struct config {
	struct settings settings;
	size_t peer_count, claim_count;
	int backup_line; /* of [backup-hub], or 0. It is the same peer as the hub, but may have its own key. */
	bool has_backup_key;
	struct public_key backup_key;
	size_t section_link; /* while a [link] section is read, its position */
	struct peer_settings peers[MAX_TERMINALS];
	struct claim claims[MAX_PREFIXES]; /* sorted; the owner is a position in `peers` */
};

/* The caller frees it. NULL after errors, each of which is logged with its line and cause. It looks at nothing else. */
struct config *config_read(const char *path);
/* The same, but after errors it has what could be read, in no order, and is not `sound`. NULL if memory has run out. */
struct config *config_salvage(const char *path, bool *sound);
/* Sorts the claims, and tells whether the sections fit together. Logs the error if not. */
bool config_is_whole(const char *path, struct config *config);
/* Whether its prefixes can be routed under these settings. Logs the error if not. */
bool config_is_routable(const char *path, const struct config *config, const struct settings *settings);
/* Whether packets for a hub in that place would be routed into the tunnel. */
bool config_swallows(const struct config *config, const struct settings *settings, const struct place *hub);
/* The position of the peer with that key, or -1. */
int config_find_peer(const struct config *config, const struct public_key *key);
/* Reads a prefix that has no bits beyond its length, or reports the error. */
bool config_read_network(struct ini_file *file, const char *text, struct prefix *prefix);
bool config_is_name(const char *name);
