// SPDX-License-Identifier: Apache-2.0
#include "packet.h"

#define IPV4_HEADER_BYTES 20
#define IPV6_HEADER_BYTES 40
#define PORTS_BYTES 4

static bool is_ipv6(const uint8_t *packet)
{
	return packet[0] >> 4 == 6;
}

static unsigned read16(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static size_t header_bytes(const uint8_t *packet)
{
	return is_ipv6(packet) ? IPV6_HEADER_BYTES : (packet[0] & 15) * 4;
}

size_t packet_length(const uint8_t header[PACKET_LENGTH_BYTES])
{
	size_t bytes = is_ipv6(header) ? IPV6_HEADER_BYTES + read16(header + 4) : read16(header + 2);

	if (!is_ipv6(header) && (header[0] >> 4 != 4 || header_bytes(header) < IPV4_HEADER_BYTES))
		return 0;
	return bytes >= header_bytes(header) && bytes <= MAX_PACKET_BYTES ? bytes : 0;
}

struct prefix packet_source(const uint8_t *packet)
{
	return prefix_of_address(is_ipv6(packet), packet + (is_ipv6(packet) ? 8 : 12));
}

struct prefix packet_destination(const uint8_t *packet)
{
	return prefix_of_address(is_ipv6(packet), packet + (is_ipv6(packet) ? 24 : 16));
}

static bool is_link_local(struct prefix address)
{
	uint16_t start = read16(address.bytes);

	if (address.ipv6)
		return (start & 0xffc0) == 0xfe80 || (address.bytes[0] == 0xff && (start & 15) <= 2);
	/* 169.254/16, 224.0.0/24 and 255.255.255.255 */
	return start == 0xa9fe || (start == 0xe000 && !address.bytes[2]) || (start & read16(address.bytes + 2)) == 0xffff;
}

bool packet_is_link_local(const uint8_t *packet)
{
	return is_link_local(packet_source(packet)) || is_link_local(packet_destination(packet));
}

/* FNV-1a */
static uint64_t hash(uint64_t state, const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		state = (state ^ bytes[i]) * UINT64_C(0x100000001b3);
	return state;
}

uint32_t packet_flow(const uint8_t *packet, size_t bytes, uint64_t seed)
{
	bool ipv6 = is_ipv6(packet), fragment = !ipv6 && read16(packet + 6) & 0x3fff;
	uint8_t protocol = packet[ipv6 ? 6 : 9];
	uint64_t state = hash(hash(seed, &protocol, 1), packet + (ipv6 ? 8 : 12), ipv6 ? 32 : 8);

	/* Only the first fragment has ports, and all must stay in order. */
	if ((protocol == IPPROTO_TCP || protocol == IPPROTO_UDP) && !fragment && bytes >= header_bytes(packet) + PORTS_BYTES)
		state = hash(state, packet + header_bytes(packet), PORTS_BYTES);
	/* FNV's last bytes hardly reach the upper half by themselves. */
	return (state ^ state >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

bool packet_mark(uint8_t *packet)
{
	uint8_t ecn = is_ipv6(packet) ? 0x30 : 0x03;
	uint32_t sum = (~read16(packet + 10) & 0xffff) + (~read16(packet) & 0xffff);

	if (!(packet[1] & ecn))
		return false;
	packet[1] |= ecn;
	if (is_ipv6(packet))
		return true;
	/* The checksum's update of RFC 1624. */
	sum += read16(packet);
	sum = (sum & 0xffff) + (sum >> 16);
	sum = ~(sum + (sum >> 16));
	packet[10] = sum >> 8;
	packet[11] = sum;
	return true;
}
