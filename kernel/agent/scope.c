// SPDX-License-Identifier: Apache-2.0
#include "scope.h"

bool scope_is_loopback(const struct address *address)
{
	return address_family(address) == AF_INET ? ntohl(address->words[3]) >> 24 == IN_LOOPBACKNET :
						    !memcmp(address, &in6addr_loopback, sizeof(*address));
}

bool scope_is_private(const struct address *address)
{
	uint32_t ipv4 = ntohl(address->words[3]), top = ntohl(address->words[0]);

	if (address_family(address) == AF_INET6)
		return top >> 25 == 0xfc00 >> 9 || top >> 22 == 0xfec0 >> 6;
	return ipv4 >> 24 == 10 || ipv4 >> 20 == 0xac1 || ipv4 >> 16 == 0xc0a8 || ipv4 >> 22 == 0x6440 >> 6;
}

bool scope_may_announce(const struct tuple *first, const struct address *local)
{
	return !scope_is_private(local) || (scope_is_private(&first->local) && scope_is_private(&first->remote));
}

/* A peer must not be able to point our SYNs at this host's loopback services, or at a group. */
static bool is_unicast_peer(const struct address *address)
{
	struct in6_addr ipv6;

	if (scope_is_loopback(address))
		return false;
	if (address_family(address) == AF_INET) {
		uint32_t top = ntohl(address->words[3]) >> 24;

		return top != 0 && top < 224 && ntohl(address->words[3]) >> 16 != 0xa9fe;
	}
	memcpy(&ipv6, address, sizeof(ipv6));
	return !IN6_IS_ADDR_UNSPECIFIED(&ipv6) && !IN6_IS_ADDR_MULTICAST(&ipv6) && !IN6_IS_ADDR_LINKLOCAL(&ipv6);
}

bool scope_may_follow(const struct tuple *first, const struct address *remote)
{
	return is_unicast_peer(remote) && address_family(remote) == address_family(&first->remote) &&
	       (!scope_is_private(remote) || scope_is_private(&first->remote));
}

/* Private and public meet where the first subflow shows that they can, and from IPv4 outwards, where NAT is the rule. */
bool scope_may_join(const struct tuple *first, const struct address *local, const struct address *remote)
{
	bool private = scope_is_private(local);

	return private == scope_is_private(remote) || (private && address_family(local) == AF_INET) ||
	       (private == scope_is_private(&first->local) && private != scope_is_private(&first->remote));
}
