// SPDX-License-Identifier: Apache-2.0
#include "association.h"

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "log.h"
#include "wire.h"

#define CIPHER "ECDHE-PSK-CHACHA20-POLY1305"
#define EXPORT_LABEL "EXPERIMENTAL scmptcp-tunnel lane"
#define IDENTITY "lane"
#define HANDSHAKE_BYTES 500 /* any link takes them */
#define COOKIE_BYTES 16
#define TERMINAL_RETRY_US 1000000
#define HUB_RETRY_US 200000 /* a hub has no timer: this only says how soon a repeated message is answered again */

static SSL_CTX *context;
static BIO_METHOD *method;
static uint8_t cookie_secret[32];

static int give_datagram(BIO *bio, char *bytes, int room)
{
	struct association *association = BIO_get_data(bio);
	size_t count = association->unread_bytes;

	BIO_clear_retry_flags(bio);
	association->unread_bytes = 0;
	if (!count || count > (size_t)room) {
		BIO_set_retry_read(bio);
		return -1;
	}
	memcpy(bytes, association->unread, count);
	return count;
}

static int send_datagram(BIO *bio, const char *bytes, int count)
{
	struct association *association = BIO_get_data(bio);
	struct iovec parts[] = { { (void *)association->ticket->name, TICKET_NAME_BYTES },
				 { &association->attempt, 1 },
				 { (void *)bytes, count } };

	datagram_send(&association->way, parts, sizeof(parts) / sizeof(*parts));
	return count;
}

static long control(BIO *bio __attribute__((unused)), int command, long number __attribute__((unused)),
		    void *pointer __attribute__((unused)))
{
	return command == BIO_CTRL_FLUSH;
}

static int make_cookie(SSL *tls, uint8_t *cookie, unsigned *bytes)
{
	const struct association *association = SSL_get_app_data(tls);
	uint8_t facts[sizeof(association->way.remote) + TAG_BYTES], digest[EVP_MAX_MD_SIZE];

	memcpy(mempcpy(facts, &association->way.remote, sizeof(association->way.remote)), association->ticket->name,
	       TICKET_NAME_BYTES);
	facts[sizeof(facts) - 1] = association->attempt;
	if (!HMAC(EVP_sha256(), cookie_secret, sizeof(cookie_secret), facts, sizeof(facts), digest, NULL))
		return false;
	memcpy(cookie, digest, *bytes = COOKIE_BYTES);
	return true;
}

static int check_cookie(SSL *tls, const uint8_t *cookie, unsigned bytes)
{
	uint8_t expected[COOKIE_BYTES];

	return bytes == COOKIE_BYTES && make_cookie(tls, expected, &bytes) && !CRYPTO_memcmp(cookie, expected, bytes);
}

static unsigned give_key(SSL *tls, const char *identity __attribute__((unused)), uint8_t *key, unsigned room)
{
	const struct ticket *ticket = ((struct association *)SSL_get_app_data(tls))->ticket;

	if (room < sizeof(ticket->key))
		return 0;
	memcpy(key, ticket->key, sizeof(ticket->key));
	return sizeof(ticket->key);
}

static unsigned name_key(SSL *tls, const char *hint, char *identity, unsigned identity_room, uint8_t *key, unsigned room)
{
	snprintf(identity, identity_room, IDENTITY);
	return give_key(tls, hint, key, room);
}

static unsigned retry_us(SSL *tls, unsigned last_us __attribute__((unused)))
{
	return SSL_is_server(tls) ? HUB_RETRY_US : TERMINAL_RETRY_US;
}

bool associations_start(void)
{
	if (!(context = SSL_CTX_new(DTLS_method())) || !SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION) ||
	    !SSL_CTX_set_max_proto_version(context, DTLS1_2_VERSION) || !SSL_CTX_set_cipher_list(context, CIPHER) ||
	    RAND_bytes(cookie_secret, sizeof(cookie_secret)) != 1 ||
	    !(method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "tagged datagrams")) ||
	    !BIO_meth_set_read(method, give_datagram) || !BIO_meth_set_write(method, send_datagram) ||
	    !BIO_meth_set_ctrl(method, control)) {
		log_notice("there is no lane, since DTLS with " CIPHER " cannot be set up: %s",
			   ERR_reason_error_string(ERR_peek_error()) ?: "no reason given");
		ERR_clear_error();
		return false;
	}
	SSL_CTX_set_options(context, SSL_OP_NO_QUERY_MTU | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_max_cert_list(context, HANDSHAKE_BYTES);
	SSL_CTX_set_cookie_generate_cb(context, make_cookie);
	SSL_CTX_set_cookie_verify_cb(context, check_cookie);
	SSL_CTX_set_psk_server_callback(context, give_key);
	SSL_CTX_set_psk_client_callback(context, name_key);
	return true;
}

void associations_stop(void)
{
	SSL_CTX_free(context);
	BIO_meth_free(method);
}

bool ticket_export(SSL *stream, uint8_t position, struct ticket *ticket)
{
	return SSL_export_keying_material(stream, (uint8_t *)ticket, sizeof(*ticket), EXPORT_LABEL, strlen(EXPORT_LABEL),
					  &position, sizeof(position), true) == 1;
}

static struct association *make(const struct ticket *ticket, uint8_t attempt, const struct way *way)
{
	struct association *association = calloc(1, sizeof(*association));
	BIO *bio;

	if (!association)
		return NULL;
	*association = (struct association){ .tls = SSL_new(context), .ticket = ticket, .attempt = attempt, .way = *way };
	if (!association->tls || !SSL_set_app_data(association->tls, association) || !(bio = BIO_new(method))) {
		association_close(association);
		return NULL;
	}
	BIO_set_data(bio, association);
	BIO_set_init(bio, true);
	SSL_set_bio(association->tls, bio, bio);
	SSL_set_mtu(association->tls, HANDSHAKE_BYTES);
	DTLS_set_timer_cb(association->tls, retry_us);
	return association;
}

/* OpenSSL's list of errors is the stream's too, and must be left empty. */
void association_close(struct association *association)
{
	if (association)
		SSL_free(association->tls);
	free(association);
	ERR_clear_error();
}

static void note_outcome(struct association *association, int result)
{
	association->failed |= result <= 0 && SSL_get_error(association->tls, result) != SSL_ERROR_WANT_READ;
	association->unread_bytes = 0;
	ERR_clear_error();
}

struct association *association_dial(const struct ticket *ticket, uint8_t attempt, int fd)
{
	struct association *association = make(ticket, attempt, &(struct way){ .fd = fd });

	if (association)
		note_outcome(association, SSL_connect(association->tls));
	return association;
}

struct association *association_accept(const struct ticket *ticket, const uint8_t *datagram, size_t bytes,
				       const struct way *from, bool *rejected)
{
	struct association *association;
	BIO_ADDR *unused;
	bool proven;

	*rejected = true;
	if (bytes <= TAG_BYTES || datagram[TAG_BYTES] != SSL3_RT_HANDSHAKE ||
	    !(association = make(ticket, datagram[TICKET_NAME_BYTES], from)))
		return NULL;
	association->unread = datagram + TAG_BYTES;
	association->unread_bytes = bytes - TAG_BYTES;
	proven = (unused = BIO_ADDR_new()) && DTLSv1_listen(association->tls, unused) > 0;
	BIO_ADDR_free(unused);
	if (proven)
		note_outcome(association, SSL_accept(association->tls));
	*rejected = association->failed || !BIO_number_written(SSL_get_rbio(association->tls));
	if (proven && !*rejected)
		return association;
	association_close(association);
	return NULL;
}

bool association_is_open(const struct association *association)
{
	return association && !association->failed && SSL_is_init_finished(association->tls);
}

void association_retry(struct association *association)
{
	association->failed |= !association_is_open(association) && DTLSv1_handle_timeout(association->tls) < 0;
	ERR_clear_error();
}

/*
 * The number of the datagram's only record if that could hold a message, or else 0. OpenSSL answers some malformed records
 * by ending the association, so it is shown nothing else once the handshake is over.
 */
static uint64_t record_number(const uint8_t *datagram, size_t bytes)
{
	const uint8_t *at = datagram + TAG_BYTES;
	uint64_t number;

	if (bytes <= SEAL_BYTES || take(&at, 1) != SSL3_RT_APPLICATION_DATA || take(&at, 2) != DTLS1_2_VERSION ||
	    take(&at, 2) != 1)
		return 0;
	number = take(&at, 6);
	return take(&at, 2) == bytes - TAG_BYTES - DTLS1_RT_HEADER_LENGTH ? number : 0;
}

ssize_t association_read(struct association *association, const uint8_t *datagram, size_t bytes, const struct way *from,
			 uint8_t message[MAX_DATAGRAM_BYTES])
{
	uint64_t number = record_number(datagram, bytes);
	bool open = association_is_open(association);
	/* Until it hears from the terminal, a hub cannot know whether its own last message arrived. */
	bool shaking = !open || (SSL_is_server(association->tls) && !association->confirmed);
	int length;

	if (association->failed || bytes <= TAG_BYTES ||
	    (number ? !open : !shaking || datagram[TAG_BYTES] == SSL3_RT_APPLICATION_DATA))
		return -1;
	association->unread = datagram + TAG_BYTES;
	association->unread_bytes = bytes - TAG_BYTES;
	note_outcome(association, length = SSL_read(association->tls, message, MAX_DATAGRAM_BYTES));
	if (!number || length <= 0)
		return number || association->failed ? -1 : 0;
	association->confirmed = true;
	if (number > association->newest_record) {
		association->newest_record = number;
		association->way = *from;
	}
	return length;
}

void association_write(struct association *association, const uint8_t *message, size_t bytes)
{
	if (association_is_open(association))
		note_outcome(association, SSL_write(association->tls, message, bytes));
}
