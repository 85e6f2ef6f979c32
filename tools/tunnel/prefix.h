/* SPDX-License-Identifier: Apache-2.0 */
/* IP prefixes, and the table that says whose an address is. */
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PREFIX_TEXT_BYTES (INET6_ADDRSTRLEN + 4)

/* The family is kept apart, so that a v4-mapped source in an IPv6 packet cannot pass for an IPv4 one. */
struct prefix {
	bool ipv6;
	uint8_t bits;
	uint8_t bytes[16];
};

struct claim {
	struct prefix prefix;
	int owner;
};

static inline int prefix_family(const struct prefix *prefix)
{
	return prefix->ipv6 ? AF_INET6 : AF_INET;
}

struct prefix prefix_of_address(bool ipv6, const void *bytes);
/* A bare address has all its bits. Bits beyond the length are kept. */
bool prefix_parse(const char *text, struct prefix *prefix);
const char *prefix_text(const struct prefix *prefix, char text[PREFIX_TEXT_BYTES]);
struct prefix prefix_network(const struct prefix *prefix);
bool prefix_equal(const struct prefix *a, const struct prefix *b);
bool prefix_contains(const struct prefix *outer, const struct prefix *inner);

/* Returns the position of a claim that contains the next one, or -1 if none overlap. */
int claims_sort(struct claim *claims, size_t count);
/* The one that contains an address, among sorted claims that do not overlap, or NULL. O(log count). */
const struct claim *claims_find(const struct claim *claims, size_t count, const struct prefix *address);
