/* SPDX-License-Identifier: Apache-2.0 */
/*
 * DTLS 1.2 over one link. Its pre-shared key is exported from the stream's TLS (RFC 5705), so only the gateway that proved
 * its key there can take part, and only while that connection lasts. DTLS rejects forged and replayed records.
 *
 * OpenSSL has no connection ids. So that a NAT may change a terminal's address, each datagram begins with a tag: a name
 * that is exported with the key, and a byte that counts the link's handshakes. A tag only says which key to try.
 */
#pragma once

#include <openssl/ssl.h>

#include "datagram.h"

#define TICKET_NAME_BYTES 7
#define TAG_BYTES (TICKET_NAME_BYTES + 1)
#define SEAL_BYTES (TAG_BYTES + DTLS1_RT_HEADER_LENGTH + EVP_CHACHAPOLY_TLS_TAG_LEN) /* what a datagram adds to a message */

struct ticket {
	uint8_t name[TICKET_NAME_BYTES], key[32];
};

struct association {
	SSL *tls;
	const struct ticket *ticket;
	uint8_t attempt;
	struct way way;
	bool confirmed; /* a message has come, so the peer's handshake is done too */
	bool failed;
	uint64_t newest_record;
	const uint8_t *unread;
	size_t unread_bytes;
};

/* Says what is wrong when it returns false. */
bool associations_start(void);
void associations_stop(void);
/* Both ends of the stream get the same for the link at that position. */
bool ticket_export(SSL *stream, uint8_t position, struct ticket *ticket);

/* The ticket must outlive the association. NULL if memory has run out. */
struct association *association_dial(const struct ticket *ticket, uint8_t attempt, int fd);
/*
 * NULL unless the datagram is a ClientHello whose cookie shows that its sender receives at that address. One without gets a
 * cookie, in fewer bytes than it had, and leaves no state. Any other datagram is `rejected`.
 */
struct association *association_accept(const struct ticket *ticket, const uint8_t *datagram, size_t bytes,
				       const struct way *from, bool *rejected);
void association_close(struct association *association);
/* Sends the handshake's last messages again, if that is due. */
void association_retry(struct association *association);
bool association_is_open(const struct association *association);
/*
 * Takes a datagram that has its tag. Returns the length of its message, 0 if it was for the handshake, or -1 if it was
 * rejected. Answers go to wherever the newest message came from.
 */
ssize_t association_read(struct association *association, const uint8_t *datagram, size_t bytes, const struct way *from,
			 uint8_t message[MAX_DATAGRAM_BYTES]);
void association_write(struct association *association, const uint8_t *message, size_t bytes);
