/* SPDX-License-Identifier: Apache-2.0 */
/* What the tests share: checks, seeded dice and packets. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "packet.h"

static uint64_t seed, dice;

#define CHECK(condition)                                                                                             \
	do {                                                                                                         \
		if (!(condition)) {                                                                                  \
			fprintf(stderr, "%s:%d: seed %d: failed: %s\n", __FILE__, __LINE__, (int)seed, #condition); \
			exit(EXIT_FAILURE);                                                                          \
		}                                                                                                    \
	} while (0)

#define FOR_EACH_SEED(count) for (dice = seed = 1; seed <= (count); dice = ++seed)

/* From 0 to `sides` - 1, by SplitMix64. */
static inline uint64_t roll(uint64_t sides)
{
	uint64_t mixed = dice += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (mixed ^ mixed >> 31) % sides;
}

static inline void fill(uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		bytes[i] = roll(256);
}

static inline void put16(uint8_t *bytes, unsigned value)
{
	bytes[0] = value >> 8;
	bytes[1] = value;
}

/* Random but for its version and lengths. It has at least 40 bytes. */
static inline void make_packet(uint8_t *packet, size_t bytes, bool ipv6)
{
	fill(packet, bytes);
	packet[0] = ipv6 ? 0x60 | (packet[0] & 15) : 0x45 + roll(6);
	put16(packet + (ipv6 ? 4 : 2), ipv6 ? bytes - 40 : bytes);
}

/* All zeros after its ports, which are alike. From 10.0.0.1 to 10.0.0.2, or from a00:1:: to a00:2::. */
static inline void make_flow_packet(uint8_t *packet, size_t bytes, bool ipv6, uint8_t protocol, uint16_t port)
{
	memset(packet, 0, bytes);
	packet[0] = ipv6 ? 0x60 : 0x45;
	put16(packet + (ipv6 ? 4 : 2), ipv6 ? bytes - 40 : bytes);
	packet[ipv6 ? 6 : 9] = protocol;
	memcpy(packet + (ipv6 ? 8 : 12), (uint8_t[]){ 10, 0, 0, 1 }, 4);
	memcpy(packet + (ipv6 ? 24 : 16), (uint8_t[]){ 10, 0, 0, 2 }, 4);
	put16(packet + (ipv6 ? 40 : 20), port);
	put16(packet + (ipv6 ? 42 : 22), port);
}
