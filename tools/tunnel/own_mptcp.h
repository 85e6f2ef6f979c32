/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Makes this host's own connections through the tunnel plain TCP. Linux applies `ip mptcp endpoint` to every connection,
 * so they would join or announce the bare links, at any time in their life. The tunnel bonds those for them anyway.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For each packet from that device. Those of other hosts stay as they are, also behind this one's NAT. */
void own_mptcp_decline(uint8_t *packet, size_t bytes, const char *device);
