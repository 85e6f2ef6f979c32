/* SPDX-License-Identifier: Apache-2.0 */
/* Signs and checks a connection's commands, as docs/protocol.md says. `server` is always this host's side. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wire.h"

#define ADD_ADDR_TAG_BYTES 8

struct seal {
	struct keys keys;
	bool has_keys;
	uint32_t last_direct, last_relayed, last_sent; /* counters, of which the wire has the low half */
};

/* Keeps the keys only if ours among them gives the connection's token. */
void seal_learn(struct seal *seal, bool server, uint32_t token, const struct keys *keys);
/* True once for each authentic command. Counts the others by their fault. */
bool seal_accept(struct seal *seal, bool server, const struct signed_command *option);
/* Makes the next relayed command for the peer. False without keys, or when the counter is used up. */
bool seal_relayed(struct seal *seal, bool server, uint8_t command, struct signed_command *option);
/* The tag of a server's ADD_ADDR without a port, for its id and address. False without keys. */
bool seal_address(const struct seal *seal, const uint8_t *id_and_address, size_t bytes, uint8_t *tag);
