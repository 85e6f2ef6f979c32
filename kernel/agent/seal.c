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

static void sign(const struct seal *seal, uint8_t to_server, struct signed_command *option)
{
	struct hmac_sha256_ctx hmac;

	hmac_sha256_set_key(&hmac, sizeof(seal->keys), (const uint8_t *)&seal->keys);
	hmac_sha256_update(&hmac, offsetof(struct signed_command, tag), (const uint8_t *)option);
	hmac_sha256_update(&hmac, sizeof(to_server), &to_server);
	hmac_sha256_digest(&hmac, sizeof(option->tag), option->tag);
	explicit_bzero(&hmac, sizeof(hmac));
}

static bool is_signed_for(const struct seal *seal, bool server, const struct signed_command *option)
{
	struct signed_command expected = *option;

	sign(seal, server, &expected);
	return memeql_sec(expected.tag, option->tag, sizeof(option->tag));
}

bool seal_accept(struct seal *seal, bool server, const struct signed_command *option)
{
	uint16_t *last = option->flags & SIGNED_RELAYED ? &seal->last_relayed : &seal->last_direct;

	if (!seal->has_keys) {
		counters.commands_without_keys++;
	} else if (!is_signed_for(seal, server, option)) {
		if (is_signed_for(seal, !server, option))
			counters.commands_reflected++;
		else
			counters.commands_forged++;
	} else if (ntohs(option->counter) <= *last) {
		counters.commands_replayed++;
	} else {
		/* Even if it cannot be obeyed: played again later, it could hit the next holder of its path id. */
		*last = ntohs(option->counter);
		return true;
	}
	return false;
}

bool seal_relayed(struct seal *seal, bool server, uint8_t command, struct signed_command *option)
{
	if (!seal->has_keys || seal->last_sent == UINT16_MAX)
		return false;
	*option = (struct signed_command){
		.kind = OPTION_MPTCP,
		.length = sizeof(*option),
		.subtype = SIGNED_SUBTYPE,
		.command = command,
		.flags = SIGNED_RELAYED,
		.counter = htons(++seal->last_sent),
	};
	sign(seal, !server, option);
	return true;
}
