// SPDX-License-Identifier: Apache-2.0
#include "channel.h"

#include <errno.h>
#include <openssl/err.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

#define PROTOCOL "\x10scmptcp-tunnel/1" /* for ALPN, after its length */
#define SIDE_PROTOCOL "\x0escmptcp-side/1"
#define MAX_CERTIFICATE_BYTES 4096
#define RECORDS_PER_KEY (1 << 22) /* RFC 8446 allows AES-GCM 2^24.5, and OpenSSL does not count */

static SSL_CTX *context;
static bool (*knows)(const struct public_key *key);

/* Only the key counts. TLS itself goes on to check that the peer holds its private half. */
static int verify(X509_STORE_CTX *store, void *unused __attribute__((unused)))
{
	struct channel *channel = SSL_get_app_data(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
	char text[KEY_TEXT_BYTES];

	if (!key_public(X509_get0_pubkey(X509_STORE_CTX_get0_cert(store)), &channel->peer_key))
		channel_fail(channel, "its key is not an Ed25519 key");
	else if (!knows(&channel->peer_key))
		channel_fail(channel, "wrong key: %s is not in the configuration", key_text(channel->peer_key.bytes, text));
	else
		return true;
	X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
	return false;
}

static int choose_protocol(SSL *tls __attribute__((unused)), const uint8_t **chosen, uint8_t *length, const uint8_t *offered,
			   unsigned offered_bytes, void *unused __attribute__((unused)))
{
	int result = SSL_select_next_proto((uint8_t **)chosen, length, (const uint8_t *)PROTOCOL SIDE_PROTOCOL,
					   strlen(PROTOCOL SIDE_PROTOCOL), offered, offered_bytes);

	return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

/* TLS wants a certificate, so the key signs one for itself. */
static bool use_key(EVP_PKEY *key)
{
	X509 *certificate = X509_new();
	X509_NAME *name = X509_NAME_new();
	bool used = certificate && name &&
		    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)PROGRAM, -1, -1, 0) &&
		    X509_set_subject_name(certificate, name) && X509_set_issuer_name(certificate, name) &&
		    ASN1_TIME_set(X509_getm_notBefore(certificate), 0) &&
		    ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") &&
		    X509_set_pubkey(certificate, key) && X509_sign(certificate, key, NULL) &&
		    SSL_CTX_use_cert_and_key(context, certificate, key, NULL, true);

	X509_NAME_free(name);
	X509_free(certificate);
	return used;
}

bool channels_start(EVP_PKEY *own_key, bool (*is_known)(const struct public_key *key))
{
	knows = is_known;
	if (!(context = SSL_CTX_new(TLS_method())) || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
	    !use_key(own_key) || SSL_CTX_set_alpn_protos(context, (const uint8_t *)PROTOCOL, strlen(PROTOCOL)))
		return log_error("cannot set TLS up: %s", ERR_reason_error_string(ERR_get_error()) ?: "no reason given");
	SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
	SSL_CTX_set_cert_verify_callback(context, verify, NULL);
	SSL_CTX_set_max_cert_list(context, MAX_CERTIFICATE_BYTES);
	/* Without resumption, every connection proves its key afresh. */
	SSL_CTX_set_num_tickets(context, 0);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	/* A stream that is cut short loses packets and no more. */
	SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
	/* Or else a peer could hold us in SSL_read with records that carry no data. */
	SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
	return true;
}

void channels_stop(void)
{
	SSL_CTX_free(context);
}

struct channel *channel_open(int fd, bool server)
{
	struct channel *channel = calloc(1, sizeof(*channel));

	if (!channel) {
		close(fd);
		return NULL;
	}
	if (!watch_open(&channel->watch, fd, false) || !(channel->tls = SSL_new(context)) || !SSL_set_fd(channel->tls, fd) ||
	    !SSL_set_app_data(channel->tls, channel)) {
		channel_close(channel);
		return NULL;
	}
	(server ? SSL_set_accept_state : SSL_set_connect_state)(channel->tls);
	channel->watch.ready = true;
	return channel;
}

void channel_close(struct channel *channel)
{
	SSL_free(channel->tls);
	watch_close(&channel->watch);
	free(channel);
}

bool channel_fail(struct channel *channel, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!*channel->error)
		vsnprintf(channel->error, sizeof(channel->error), format, arguments);
	va_end(arguments);
	return false;
}

static void fail_in_tls(struct channel *channel)
{
	unsigned long error = ERR_peek_error();
	const char *reason = ERR_reason_error_string(error) ?: "no reason given";

	if (ERR_GET_REASON(error) == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE)
		channel_fail(channel, "wrong key: it does not accept ours");
	else if (ERR_GET_REASON(error) > SSL_AD_REASON_OFFSET)
		channel_fail(channel, "it gave up: %s", reason);
	else
		channel_fail(channel, "%s: %s", channel->records ? "corrupt stream" : "no TLS 1.3 handshake of a gateway",
			     reason);
}

/* Looks at what OpenSSL returned, and says whether that was success. */
static bool went_well(struct channel *channel, int result)
{
	int cause = SSL_get_error(channel->tls, result);

	if (cause == SSL_ERROR_WANT_WRITE)
		watch_for_writing(&channel->watch, true);
	else if (cause == SSL_ERROR_ZERO_RETURN ||
		 (cause == SSL_ERROR_SYSCALL && (errno == ECONNRESET || errno == EPIPE || !errno)))
		channel_fail(channel, "it closed the connection");
	else if (cause == SSL_ERROR_SYSCALL)
		channel_fail(channel, "%m");
	else if (cause == SSL_ERROR_SSL)
		fail_in_tls(channel);
	if (cause != SSL_ERROR_NONE)
		ERR_clear_error();
	return cause == SSL_ERROR_NONE;
}

bool channel_handshake(struct channel *channel)
{
	watch_for_writing(&channel->watch, false);
	if (*channel->error || !went_well(channel, SSL_do_handshake(channel->tls)))
		return false;
	channel->records = 1;
	return true;
}

void channel_make_side(struct channel *channel)
{
	if (SSL_set_alpn_protos(channel->tls, (const uint8_t *)SIDE_PROTOCOL, strlen(SIDE_PROTOCOL)))
		channel_fail(channel, "out of memory");
}

bool channel_is_side(const struct channel *channel)
{
	const uint8_t *chosen;
	unsigned bytes;

	SSL_get0_alpn_selected(channel->tls, &chosen, &bytes);
	return bytes == strlen(SIDE_PROTOCOL) - 1 && !memcmp(chosen, &SIDE_PROTOCOL[1], bytes);
}

bool channel_has_heard(const struct channel *channel)
{
	return BIO_number_read(SSL_get_rbio(channel->tls));
}

size_t channel_read(struct channel *channel, void *bytes, size_t room)
{
	size_t count = 0;

	return !*channel->error && went_well(channel, SSL_read_ex(channel->tls, bytes, room, &count)) ? count : 0;
}

bool channel_write(struct channel *channel, const void *bytes, size_t count)
{
	if (*channel->error || !went_well(channel, SSL_write(channel->tls, bytes, count)))
		return false;
	watch_for_writing(&channel->watch, false);
	if (++channel->records == RECORDS_PER_KEY) {
		channel->records = 1;
		SSL_key_update(channel->tls, SSL_KEY_UPDATE_NOT_REQUESTED);
	}
	return true;
}
