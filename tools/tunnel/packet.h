/* SPDX-License-Identifier: Apache-2.0 */
/* What the gateway reads in an IP packet. All but packet_length take one whose length that has confirmed. */
#pragma once

#include "prefix.h"

#define MAX_PACKET_BYTES 9216
#define PACKET_LENGTH_BYTES 6 /* enough of either header to tell the length */

/* The length that the header gives, or 0 if no packet of at most MAX_PACKET_BYTES begins like that. */
size_t packet_length(const uint8_t header[PACKET_LENGTH_BYTES]);
struct prefix packet_source(const uint8_t *packet);
struct prefix packet_destination(const uint8_t *packet);
/* From or to an address that no router passes on, like the solicitations that Linux sends on any interface. */
bool packet_is_link_local(const uint8_t *packet);
uint8_t packet_dscp(const uint8_t *packet);

struct transport {
	uint8_t protocol;  /* TCP's, UDP's, or 0 for any other and for a fragment */
	uint16_t ports[2]; /* or 0 */
};

struct transport packet_transport(const uint8_t *packet, size_t bytes);
/* A hash of its addresses, protocol and ports. */
uint32_t packet_flow(const uint8_t *packet, size_t bytes, uint64_t seed);
/* Sets ECN's "congestion experienced". False, and no change, if its transport does not understand that. */
bool packet_mark(uint8_t *packet);
/* Where MP_CAPABLE begins in a TCP segment with SYN set, or 0. */
size_t packet_find_mp_capable(const uint8_t *packet, size_t bytes);
/* These two are for a packet in which that has found it. The ports are in network order. */
void packet_ports(const uint8_t *packet, uint16_t *source, uint16_t *destination);
/* Overwrites the TCP option at that place with NOPs. */
void packet_blank_option(uint8_t *packet, size_t at);
