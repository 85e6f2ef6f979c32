// SPDX-License-Identifier: Apache-2.0
#include "bypass.h"

#include <sys/param.h>

static struct prefix destination_of(const struct fib_route *route)
{
	struct prefix prefix = prefix_of_address(route->family == AF_INET6, address_start(&route->to, route->family));

	prefix.bits = route->bits;
	return prefix;
}

/* The length of the most specific route that covers all of it, or -1. */
static int covering_bits(const struct prefix *bypass, const struct fib_routes *ordinary)
{
	int bits = -1;

	for (size_t i = 0; i < ordinary->count; i++) {
		struct prefix to = destination_of(&ordinary->all[i]);

		if (prefix_contains(&to, bypass))
			bits = MAX(bits, to.bits);
	}
	return bits;
}

void bypass_visit(const struct settings *settings, const struct fib_routes *ordinary,
		  void (*visit)(struct fib_route route, void *context), void *context)
{
	for (const struct prefix *bypass = settings->bypass; bypass < settings->bypass + settings->bypass_count; bypass++) {
		int bits = covering_bits(bypass, ordinary);

		for (size_t i = 0; i < ordinary->count; i++) {
			struct fib_route route = ordinary->all[i];
			struct prefix to = destination_of(&route);

			if (to.bits == bits && prefix_contains(&to, bypass)) {
				route.to = address_from(route.family, bypass->bytes);
				route.bits = bypass->bits;
				visit(route, context);
			} else if (prefix_contains(bypass, &to)) {
				visit(route, context);
			}
		}
	}
}
