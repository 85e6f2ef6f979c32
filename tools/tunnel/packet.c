// SPDX-License-Identifier: Apache-2.0
#include "packet.h"

#include <netinet/tcp.h>
#include <string.h>

#define IPV4_HEADER_BYTES 20
#define IPV6_HEADER_BYTES 40
#define PORTS_BYTES 4
#define TCP_HEADER_BYTES 20
#define OPTION_MPTCP 30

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

/* Or 0 for a fragment: only the first has ports, and all must stay in order. */
static uint8_t transport(const uint8_t *packet)
{
	return is_ipv6(packet) ? packet[6] : read16(packet + 6) & 0x3fff ? 0 : packet[9];
}

uint8_t packet_dscp(const uint8_t *packet)
{
	return is_ipv6(packet) ? read16(packet) >> 6 & 63 : packet[1] >> 2;
}

struct transport packet_transport(const uint8_t *packet, size_t bytes)
{
	uint8_t protocol = transport(packet);
	size_t at = header_bytes(packet);

	if ((protocol != IPPROTO_TCP && protocol != IPPROTO_UDP) || bytes < at + PORTS_BYTES)
		return (struct transport){ 0 };
	return (struct transport){ protocol, { read16(packet + at), read16(packet + at + 2) } };
}

uint32_t packet_flow(const uint8_t *packet, size_t bytes, uint64_t seed)
{
	bool ipv6 = is_ipv6(packet);
	uint8_t protocol = packet[ipv6 ? 6 : 9];
	uint64_t state = hash(hash(seed, &protocol, 1), packet + (ipv6 ? 8 : 12), ipv6 ? 32 : 8);

	if (packet_transport(packet, bytes).protocol)
		state = hash(state, packet + header_bytes(packet), PORTS_BYTES);
	/* FNV's last bytes hardly reach the upper half by themselves. */
	return (state ^ state >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* Changes one byte, and the checksum that covers it as in RFC 1624. Headers begin at even places. */
static void rewrite(uint8_t *packet, size_t at, uint8_t value, size_t checksum_at)
{
	int shift = at % 2 ? 0 : 8;
	uint32_t sum = (~read16(packet + checksum_at) & 0xffff) + (~(packet[at] << shift) & 0xffff) + (value << shift);

	sum = (sum & 0xffff) + (sum >> 16);
	sum = ~(sum + (sum >> 16));
	packet[at] = value;
	packet[checksum_at] = sum >> 8;
	packet[checksum_at + 1] = sum;
}

bool packet_mark(uint8_t *packet)
{
	uint8_t ecn = is_ipv6(packet) ? 0x30 : 0x03;

	if (!(packet[1] & ecn))
		return false;
	if (is_ipv6(packet))
		packet[1] |= ecn;
	else
		rewrite(packet, 1, packet[1] | ecn, 10);
	return true;
}

size_t packet_find_mp_capable(const uint8_t *packet, size_t bytes)
{
	size_t tcp_at = header_bytes(packet), at = tcp_at + TCP_HEADER_BYTES, end;

	if (transport(packet) != IPPROTO_TCP || bytes < at || !(packet[tcp_at + 13] & TH_SYN) ||
	    (end = tcp_at + (packet[tcp_at + 12] >> 4) * 4) > bytes)
		return 0;
	while (at + 2 < end && packet[at] != TCPOPT_EOL) {
		size_t length = packet[at] == TCPOPT_NOP ? 1 : packet[at + 1];

		if (!length || at + length > end)
			return 0;
		if (packet[at] == OPTION_MPTCP && length > 2 && !(packet[at + 2] >> 4))
			return at;
		at += length;
	}
	return 0;
}

void packet_ports(const uint8_t *packet, uint16_t *source, uint16_t *destination)
{
	memcpy(source, packet + header_bytes(packet), sizeof(*source));
	memcpy(destination, packet + header_bytes(packet) + sizeof(*source), sizeof(*destination));
}

void packet_blank_option(uint8_t *packet, size_t at)
{
	for (size_t end = at + packet[at + 1]; at < end; at++)
		rewrite(packet, at, TCPOPT_NOP, header_bytes(packet) + 16);
}
