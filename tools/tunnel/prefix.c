// SPDX-License-Identifier: Apache-2.0
#include "prefix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct prefix prefix_of_address(bool ipv6, const void *bytes)
{
	struct prefix prefix = { .ipv6 = ipv6, .bits = ipv6 ? 128 : 32 };

	memcpy(prefix.bytes, bytes, prefix.bits / 8);
	return prefix;
}

bool prefix_parse(const char *text, struct prefix *prefix)
{
	size_t length = strcspn(text, "/");
	const char *digits = text + length + (text[length] == '/');
	bool ipv6 = strchr(text, ':');
	char address[INET6_ADDRSTRLEN];
	uint8_t bytes[16];

	if (length >= sizeof(address))
		return false;
	snprintf(address, sizeof(address), "%.*s", (int)length, text);
	if (inet_pton(ipv6 ? AF_INET6 : AF_INET, address, bytes) != 1)
		return false;
	*prefix = prefix_of_address(ipv6, bytes);
	if (!text[length])
		return true;
	if (!*digits || strlen(digits) > 3 || digits[strspn(digits, "0123456789")] || atoi(digits) > prefix->bits)
		return false;
	prefix->bits = atoi(digits);
	return true;
}

const char *prefix_text(const struct prefix *prefix, char text[PREFIX_TEXT_BYTES])
{
	inet_ntop(prefix->ipv6 ? AF_INET6 : AF_INET, prefix->bytes, text, INET6_ADDRSTRLEN);
	if (prefix->bits < (prefix->ipv6 ? 128 : 32))
		sprintf(text + strlen(text), "/%u", prefix->bits);
	return text;
}

struct prefix prefix_network(const struct prefix *prefix)
{
	struct prefix network = { .ipv6 = prefix->ipv6, .bits = prefix->bits };
	int whole = prefix->bits / 8;

	memcpy(network.bytes, prefix->bytes, whole);
	if (prefix->bits % 8)
		network.bytes[whole] = prefix->bytes[whole] & 0xff00 >> prefix->bits % 8;
	return network;
}

static int compare(const void *left, const void *right)
{
	const struct prefix *a = left, *b = right;

	return a->ipv6 - b->ipv6 ?: memcmp(a->bytes, b->bytes, sizeof(a->bytes)) ?: a->bits - b->bits;
}

bool prefix_equal(const struct prefix *a, const struct prefix *b)
{
	return !compare(a, b);
}

bool prefix_contains(const struct prefix *outer, const struct prefix *inner)
{
	int whole = outer->bits / 8, rest = outer->bits % 8;

	return outer->ipv6 == inner->ipv6 && outer->bits <= inner->bits && !memcmp(outer->bytes, inner->bytes, whole) &&
	       (!rest || !((outer->bytes[whole] ^ inner->bytes[whole]) >> (8 - rest)));
}

int claims_sort(struct claim *claims, size_t count)
{
	qsort(claims, count, sizeof(*claims), compare);
	for (size_t i = 0; i + 1 < count; i++)
		if (prefix_contains(&claims[i].prefix, &claims[i + 1].prefix))
			return i;
	return -1;
}

static int locate(const void *address, const void *claim)
{
	return prefix_contains(claim, address) ? 0 : compare(address, claim);
}

const struct claim *claims_find(const struct claim *claims, size_t count, const struct prefix *address)
{
	return bsearch(address, claims, count, sizeof(*claims), locate);
}
