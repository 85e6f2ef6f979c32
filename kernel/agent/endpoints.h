/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The addresses of `ip mptcp endpoint`. The path manager is chosen for a whole namespace, so the agent uses them in the
 * kernel's stead for connections that begin on interfaces which it was not given.
 */
#pragma once

#include "connection.h"

#define MAX_ENDPOINTS 32

/* Reads them again, and says whether they have changed. Nothing tells us when they do. */
bool endpoints_refresh(void);
void endpoints_note_start(struct connection *connection);
/* A connection that began inside an encrypted tunnel stays inside tunnels, although Linux itself would let it out. */
bool endpoints_allow(const struct connection *connection, const struct address *from, const struct address *to, int ifindex);
/* Those that the connection may use, as of the last refresh. */
size_t endpoints_for(const struct connection *connection, struct local_address addresses[MAX_ENDPOINTS]);
/* Of the endpoint with that address, or 0. */
__be16 endpoints_port(const struct address *address);
