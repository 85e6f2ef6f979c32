/* SPDX-License-Identifier: Apache-2.0 */
/* Follows the addresses at both ends of a connection. */
#pragma once

#include "connection.h"

/* The host's addresses, now and after any change to its network. Unused until the first subflow's is among them. */
void addresses_of_host(struct connection *connection, const struct local_address *addresses, size_t count);
/* Until then the connection uses these beside its first, as the kernel's path manager would. */
void addresses_of_endpoints(struct connection *connection, const struct local_address *addresses, size_t count);
void addresses_peer_added(struct connection *connection, uint8_t id, const struct address *address, __be16 port);
/* Id 0 is the first subflow's. */
void addresses_peer_removed(struct connection *connection, uint8_t id);
/* The server allows no joins to the first subflow's address and port. */
void addresses_joins_denied(struct connection *connection);
