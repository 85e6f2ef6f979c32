/* SPDX-License-Identifier: Apache-2.0 */
/* Looks routes up. Nothing is sent. */
#pragma once

#include "address.h"
#include "findings.h"

#define ROUTE_CHECK "source-routing"

struct route {
	int ifindex;
	uint32_t table;
	struct address gateway; /* all zeros if there is none */
};

/* As for a socket that is bound to the address and, unless `ifindex` is 0, to the interface. */
bool route_find(const struct address *from, const struct address *to, int ifindex, struct route *route);
/*
 * Notes whether packets from `local` leave by its interface, or will once the daemon has set up source routing. Unless it
 * is named, `peer` stands for the default route.
 */
void route_check(struct findings *findings, const struct address *local, int ifindex, const struct address *peer,
		 bool peer_is_named);
