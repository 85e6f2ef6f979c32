/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Which addresses a connection may disclose and follow. A private address means something only inside its own network,
 * and the first subflow shows whether the peer is in there.
 */
#pragma once

#include "address.h"

bool scope_is_loopback(const struct address *address);
/* RFC 1918, carrier-grade NAT, and IPv6's unique-local and site-local addresses. */
bool scope_is_private(const struct address *address);
/* Whether a server may announce this address of its own. */
bool scope_may_announce(const struct tuple *first, const struct address *local);
/* Whether a client may send SYNs to an address that its server announced. */
bool scope_may_follow(const struct tuple *first, const struct address *remote);
bool scope_may_join(const struct tuple *first, const struct address *local, const struct address *remote);
