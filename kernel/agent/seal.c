// SPDX-License-Identifier: Apache-2.0
#include "seal.h"

#include <netinet/in.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <stddef.h>
#include <string.h>

#include "counters.h"

void seal_learn(struct seal *seal, bool server, uint32_t token, const struct keys *keys)
{
	struct sha256_ctx hash;
	uint32_t top;

	sha256_init(&hash);
	sha256_update(&hash, sizeof(keys->client), server ? keys->server : keys->client);
	sha256_digest(&hash, sizeof(top), (uint8_t *)&top);
	explicit_bzero(&hash, sizeof(hash));
	if (seal->has_keys || ntohl(top) != token)
		return;
	seal->keys = *keys;
	seal->has_keys = true;
}

/* The counter's high half is signed but not sent. It is left out while it is 0, as hosts that know none expect. */
static void sign(const struct seal *seal, uint8_t to_server, uint16_t high, struct signed_command *option)
{
	uint8_t unsent[] = { to_server, high >> 8, high };
	struct hmac_sha256_ctx hmac;

	hmac_sha256_set_key(&hmac, sizeof(seal->keys), (const uint8_t *)&seal->keys);
	hmac_sha256_update(&hmac, offsetof(struct signed_command, tag), (const uint8_t *)option);
	hmac_sha256_update(&hmac, high ? sizeof(unsent) : sizeof(to_server), unsent);
	hmac_sha256_digest(&hmac, sizeof(option->tag), option->tag);
	explicit_bzero(&hmac, sizeof(hmac));
}

static bool is_signed_for(const struct seal *seal, bool server, uint32_t counter, const struct signed_command *option)
{
	struct signed_command expected = *option;

	sign(seal, server, counter >> 16, &expected);
	return memeql_sec(expected.tag, option->tag, sizeof(option->tag));
}

bool seal_accept(struct seal *seal, bool server, const struct signed_command *option)
{
	uint32_t *last = option->flags & SIGNED_RELAYED ? &seal->last_relayed : &seal->last_direct;
	/* The first counter after the last that has this low half, and the one before that. */
	uint32_t next = *last + 1 + (uint16_t)(ntohs(option->counter) - *last - 1), past = next - (1 << 16);

	if (!seal->has_keys) {
		counters.commands_without_keys++;
	} else if (next > *last && is_signed_for(seal, server, next, option)) {
		/* Even if it cannot be obeyed: played again later, it could hit the next holder of its path id. */
		*last = next;
		return true;
	} else if (is_signed_for(seal, server, past, option)) {
		counters.commands_replayed++;
	} else if (is_signed_for(seal, !server, next, option) || is_signed_for(seal, !server, past, option)) {
		counters.commands_reflected++;
	} else {
		counters.commands_forged++;
	}
	return false;
}

bool seal_relayed(struct seal *seal, bool server, uint8_t command, struct signed_command *option)
{
	if (!seal->has_keys || seal->last_sent == UINT32_MAX)
		return false;
	*option = (struct signed_command){
		.kind = OPTION_MPTCP,
		.length = sizeof(*option),
		.subtype = SIGNED_SUBTYPE,
		.command = command,
		.flags = SIGNED_RELAYED,
		.counter = htons((uint16_t)++seal->last_sent),
	};
	sign(seal, !server, seal->last_sent >> 16, option);
	return true;
}

bool seal_address(const struct seal *seal, const uint8_t *id_and_address, size_t bytes, uint8_t *tag)
{
	uint8_t digest[SHA256_DIGEST_SIZE], no_port[2] = { 0 };
	struct hmac_sha256_ctx hmac;
	struct keys ours_first;

	memcpy(ours_first.client, seal->keys.server, sizeof(ours_first.client));
	memcpy(ours_first.server, seal->keys.client, sizeof(ours_first.server));
	hmac_sha256_set_key(&hmac, sizeof(ours_first), (const uint8_t *)&ours_first);
	hmac_sha256_update(&hmac, bytes, id_and_address);
	hmac_sha256_update(&hmac, sizeof(no_port), no_port);
	hmac_sha256_digest(&hmac, sizeof(digest), digest);
	memcpy(tag, digest + sizeof(digest) - ADD_ADDR_TAG_BYTES, ADD_ADDR_TAG_BYTES);
	explicit_bzero(&hmac, sizeof(hmac));
	explicit_bzero(&ours_first, sizeof(ours_first));
	return seal->has_keys;
}
