/* SPDX-License-Identifier: Apache-2.0 */
/* Keeps the filters, the source routing and each connection's addresses in step with the host's network. */
#pragma once

#include "connection.h"
#include "settings.h"

/* Call network_stop() even if this fails. It keeps the interfaces in `settings` up to date. */
bool network_start(struct settings *settings);
/* Also removes what a killed agent has left. False if something could not be removed. */
bool network_stop(void);
/* Gives a connection that is new to us its addresses. */
void network_introduce(struct connection *connection);
/* Returns when to be called again. Call it too when links_fd() is readable. */
uint64_t network_follow(uint64_t now_ms);
