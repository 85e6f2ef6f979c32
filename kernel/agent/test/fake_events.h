/* SPDX-License-Identifier: Apache-2.0 */
/* What tests make happen to the fake kernel's connection: time passes, and the peer, the host and the controller act. */
#pragma once

#include "fake_kernel.h"

#define NO_COMMAND (-1)
#define OPEN(count) (0x80 | (count) << 4)
#define REFUSE COMMAND_REFUSE(0)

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
