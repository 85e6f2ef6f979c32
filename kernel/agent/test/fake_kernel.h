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
#define NO_COMMAND (-1)
#define OPEN(count) (0x80 | (count) << 4)
#define REFUSE COMMAND_REFUSE(0)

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

void fake_start(int limit, int local_addresses, bool server);
/* Frees the connection and checks that every path id came back. */
void fake_end(void);

void fake_advance(void);
void fake_wait(uint64_t duration_ms);
void fake_established(int command);
void fake_add_address(int index);
void fake_set_local(int index, bool present);
/* The command under a tag for the client, or for the server. It is made without the product's code. */
struct signed_command fake_sign(uint8_t command, uint16_t counter, uint8_t flags, uint8_t address_id, bool to_server);
/* Sends the controller's next command. */
void fake_command(uint8_t command, uint8_t flags, uint8_t address_id);
void fake_send_syn(struct fake_socket *socket);
void fake_answer(struct fake_socket *socket, int command);
void fake_close(struct fake_socket *socket);
/* Takes a socket that is opening or closing to its next state. */
void fake_step(struct fake_socket *socket, int command);
void fake_reset(struct fake_socket *socket);
void fake_peer_joins(void);
void fake_peer_joins_from(int remote);
void fake_audit(void);
/* Lets a friendly peer accept every join, until nothing more is due. */
void fake_settle(void);
/* Lets time pass on a network with the cuts and the peer's limit that `fake` describes. */
void fake_run(uint64_t duration_ms);

bool fake_works(const struct fake_socket *socket);
int fake_live(void);
int fake_carrying_on(int ifindex);
int fake_live_on(int local, int remote);
