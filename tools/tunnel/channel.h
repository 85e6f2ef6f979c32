/* SPDX-License-Identifier: Apache-2.0 */
/* TLS 1.3 on a socket that never blocks. Each end knows the other's public key, so there are no authorities or dates. */
#pragma once

#include <openssl/ssl.h>

#include "keys.h"
#include "loop.h"

#define ERROR_BYTES 256
#define HANDSHAKE_TIMEOUT_S 10

struct channel {
	struct watch watch;
	SSL *tls;
	struct public_key peer_key;
	uint32_t records;        /* sent under the present key; 0 during the handshake */
	char error[ERROR_BYTES]; /* empty until it fails */
};

/* Says what is wrong when it returns false. */
bool channels_start(EVP_PKEY *own_key, bool (*is_known)(const struct public_key *key));
void channels_stop(void);

/* Takes the descriptor, and closes it on failure. */
struct channel *channel_open(int fd, bool server);
void channel_close(struct channel *channel);
/* Keeps the first cause. Returns false. */
bool channel_fail(struct channel *channel, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* True once the peer has proved that it holds a known key. */
bool channel_handshake(struct channel *channel);
/* Before the handshake: the connection is to stand beside the present one, and not to replace it. */
void channel_make_side(struct channel *channel);
bool channel_is_side(const struct channel *channel);
bool channel_has_heard(const struct channel *channel);
/* 0 if there is nothing now, or it has failed. */
size_t channel_read(struct channel *channel, void *bytes, size_t room);
/* If it returns false and has not failed, call it with the same bytes again once the watch is ready. */
bool channel_write(struct channel *channel, const void *bytes, size_t count);
