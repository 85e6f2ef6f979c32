// SPDX-License-Identifier: Apache-2.0
#include "narrowing.h"

#include <stddef.h>

#define LEAST_IPV4_MTU 576
#define HEADER_BYTES(ipv6) (ipv6 ? 60 : 40)
/* A subflow that has got beyond one of these did not die of its packets' size. */
#define YOUTH_MS 20000
#define PROOF_BYTES (256 << 10)

bool narrowing_guess(struct narrowing *narrowing, bool ipv6, uint32_t least_mtu)
{
	static const uint32_t sizes[] = { 1500, SAFE_MTU, HANDSHAKE_MTU, LEAST_IPV4_MTU };

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes) && sizes[i] >= (ipv6 ? SAFE_MTU : least_mtu); i++) {
		if (sizes[i] - HEADER_BYTES(ipv6) < narrowing->advertised_mss) {
			if (!narrowing->mtu || sizes[i] < narrowing->mtu)
				narrowing->mtu = sizes[i];
			return true;
		}
	}
	return false;
}

uint32_t narrowing_least_mtu(const struct narrowing *narrowing, uint64_t lived_ms)
{
	return lived_ms < YOUTH_MS && narrowing->carried_bytes < PROOF_BYTES ? LEAST_IPV4_MTU : SAFE_MTU;
}

bool narrowing_settle(struct narrowing *narrowing, bool small_packets_pass)
{
	bool narrower = small_packets_pass && narrowing->mtu != narrowing->sure_mtu;

	narrowing->mtu = narrowing->sure_mtu = small_packets_pass ? narrowing->mtu : narrowing->sure_mtu;
	return narrower;
}
