/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The kernel's routes and rules as sets: read what there is, and change it into what is wanted. What we add has the
 * protocol `kernel`, the only one that systemd-networkd does not remove as foreign. Results are 0 or a negative errno.
 */
#pragma once

#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>
#include <stdint.h>

#include "address.h"

#define FIB_MAX_ROUTES 100000 /* in one set */
#define FIB_MAX_RULES 1024
#define FIB_OPTION_BYTES 96
#define FIB_NAME_BYTES 16 /* of an interface */
/* The last before the main table's. `ip rule add` counts down from here, so the operator's rules come first. */
#define FIB_RULE_PRIORITY 32765

/* One next hop. It has no padding, and equal routes have equal bytes. */
struct fib_route {
	uint32_t table, metric;
	int ifindex; /* 0 unless the type is RTN_UNICAST */
	struct address to, gateway; /* the gateway is all zeros if there is none */
	struct address source;      /* for packets that have none yet, or all zeros */
	uint8_t family, bits, type, scope, protocol, onlink;
	uint16_t option_bytes;
	uint8_t options[FIB_OPTION_BYTES]; /* RTA_METRICS, such as the MTU */
};

/* It begins as zeros, and its owner frees `all`. */
struct fib_routes {
	struct fib_route *all;
	size_t count, room;
	int error; /* once one could not be added */
};

/* One of this host's. */
struct fib_address {
	struct address address;
	int ifindex;
	uint8_t flags; /* IFA_F_PERMANENT and its like */
	bool global;
};

/* The route for another table, in which it only leads packets that have a source. */
static inline struct fib_route fib_route_copy(struct fib_route route, uint32_t table)
{
	route.table = table;
	route.protocol = RTPROT_KERNEL;
	route.source = (struct address){ 0 };
	return route;
}

/* Without padding too. */
struct fib_rule {
	struct address from, to; /* single addresses, or all zeros for any */
	uint32_t table;          /* 0 makes the destination unreachable */
	uint32_t priority;       /* fib_set_rules() fills it in */
	char arrived_by[FIB_NAME_BYTES]; /* only packets from that interface, unless it is all zeros */
	uint8_t family;
	bool forwarded;  /* only packets of other hosts */
	bool no_default; /* the table's default route does not count */
	bool tcp_first;  /* only TCP, and ahead of the operator's rules */
};

struct fib_rules {
	bool general_last; /* those for any source stay behind all others of their priority */
	size_t count;
	struct fib_rule all[FIB_MAX_RULES];
};

/* A socket that becomes readable when a link, an address, a route or a rule changes, or -1. */
int fib_watch(void);
/* Empties it, and says whether anything has changed. */
bool fib_changed(int watch);

void fib_routes_add(struct fib_routes *routes, struct fib_route route);
int fib_visit_routes(void (*visit)(const struct fib_route *route, void *context), void *context);
int fib_visit_addresses(void (*visit)(const struct fib_address *address, void *context), void *context);
/* Adds before it removes. Sorts both sets, and frees them. */
int fib_change_routes(struct fib_routes *present, struct fib_routes *wanted);

/* Among the rules of our protocol, replaces those that `owns` by these. Those of one source keep their order. */
int fib_set_rules(bool (*owns)(const struct fib_rule *rule, const void *context), const void *context,
		  struct fib_rules *wanted);
