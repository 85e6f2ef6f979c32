/* SPDX-License-Identifier: Apache-2.0 */
/* Which routes a terminal has from others, who may use them to draw packets out of the tunnel. */
#pragma once

#include "config.h"
#include "fib.h"

#define MAX_MODEMS 64

/*
 * A modem is whatever configures an interface from outside. One is taken to be behind each link, and behind any interface
 * with a default route, a route from DHCP or a router advertisement, or an address that expires.
 */
struct modems {
	size_t count;
	struct modem {
		int ifindex;
		bool named;     /* a link, or the interface under one */
		bool family[2]; /* whether it configures IPv4, and IPv6 */
	} all[MAX_MODEMS];
	bool incomplete; /* then any interface may lead to one */
};

struct modems modems_find(const struct settings *settings);
bool modems_configure(const struct modems *modems, int ifindex, int family);
/* The network of a modem's interface counts too, since the modem chooses it. */
bool modems_gave(const struct modems *modems, const struct fib_route *route);
