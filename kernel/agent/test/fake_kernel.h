/* SPDX-License-Identifier: Apache-2.0 */
/* A model of Linux with one connection. It checks the policy's safety rules on every request. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "counters.h"
#include "policy.h"

#define CHECK(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "%s:%d: seed %u: failed: %s\n", __FILE__, __LINE__, fake.seed, #condition); \
			exit(EXIT_FAILURE); \
		} \
	} while (0)

#define FAKE_SOCKETS 4096
#define FAKE_LOCALS (2 * MAX_ADDRESSES)

enum socket_state { SOCKET_NEW, SOCKET_SYN_SENT, SOCKET_ESTABLISHED, SOCKET_DESTROYED, SOCKET_GONE };

struct fake_socket {
	struct tuple tuple;
	enum socket_state state;
	bool broken, backup;
	bool forgotten; /* by a NAT */
	bool held;      /* by the peer */
	int path_id, acks, probes;
	uint64_t heard_ms;
};

extern struct fake {
	struct connection *connection;
	unsigned int seed;
	uint64_t now_ms, due_ms;
	int open_error; /* the answer to every request for a join */
	bool deaf;      /* events are lost */
	uint32_t drain_ms; /* 0 while the subflows are idle */
	bool absent[FAKE_LOCALS];
	int link_of[FAKE_LOCALS]; /* each address's ifindex */
	uint32_t idle_ms;
	bool watched;             /* without it subflows give no signs of life, so that a connection comes to rest */
	bool cut[FAKE_LOCALS + 1], unreachable[MAX_ADDRESSES]; /* by ifindex, and by the peer's address */
	int peer_limit;           /* of the subflows that the peer holds, the dead ones too */
	int open_requests, announcements, withdrawals, announcement_copies;
	bool announced[MAX_ADDRESSES];
	uint16_t counter; /* the controller's */
	int relayed_count;
	struct signed_command relayed[RELAY_COPIES * RELAY_QUEUE];
	bool leased[MAX_PATH_ID + 1];
	int socket_count;
	struct fake_socket sockets[FAKE_SOCKETS]; /* the first subflow, then the joins in order */
} fake;

struct address fake_local(int index);
struct address fake_remote(int index);
#define FAKE_PORT 80

/* The top of the SHA-256 of each end's key. */
#define TOKEN_OF(server) ((server) ? 0xccad45acU : 0x66840ddaU)

extern const struct kernel fake_kernel;

struct fake_socket *fake_add_socket(struct tuple tuple, enum socket_state state);
/* Whether the network carries its packets. */
bool fake_passes(const struct fake_socket *socket);
bool fake_works(const struct fake_socket *socket);
int fake_live(void);
int fake_carrying_on(int ifindex);
int fake_live_on(int local, int remote);
