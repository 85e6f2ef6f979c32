/* SPDX-License-Identifier: Apache-2.0 */
/* Addresses and tuples. */
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>
#include <string.h>

#include "tuple.h"

/* `bytes` holds 4 bytes for AF_INET and 16 for AF_INET6. */
static inline struct address address_from(int family, const void *bytes)
{
	struct address address = { { 0, 0, htonl(0xffff), 0 } };

	if (family == AF_INET)
		memcpy(&address.words[3], bytes, sizeof(struct in_addr));
	else
		memcpy(&address, bytes, sizeof(address));
	return address;
}

static inline int address_family(const struct address *address)
{
	return !address->words[0] && !address->words[1] && address->words[2] == htonl(0xffff) ? AF_INET : AF_INET6;
}

static inline size_t address_bytes(int family)
{
	return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static inline const void *address_start(const struct address *address, int family)
{
	return &address->words[family == AF_INET ? 3 : 0];
}

/* False if it is all zeros, which IPv4's 0.0.0.0 is not. */
static inline bool address_is_set(const struct address *address)
{
	return address->words[0] || address->words[1] || address->words[2] || address->words[3];
}

static inline const char *address_text(const struct address *address, char text[INET6_ADDRSTRLEN])
{
	int family = address_family(address);

	return inet_ntop(family, address_start(address, family), text, INET6_ADDRSTRLEN);
}

static inline bool address_parse(const char *text, struct address *address)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	struct in6_addr bytes;

	if (inet_pton(family, text, &bytes) != 1)
		return false;
	*address = address_from(family, &bytes);
	return true;
}

static inline bool same_address(const struct address *a, const struct address *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* True if the two differ at most in their local port. */
static inline bool same_pair(const struct tuple *a, const struct tuple *b)
{
	return same_address(&a->local, &b->local) && same_address(&a->remote, &b->remote) &&
	       a->remote_port == b->remote_port;
}

static inline bool same_tuple(const struct tuple *a, const struct tuple *b)
{
	return same_pair(a, b) && a->local_port == b->local_port;
}
