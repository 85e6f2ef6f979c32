/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Finds the size of packets that a link passes when it drops larger ones without ICMP. Such a link loses its subflow under
 * load, and yet passes the next test. No system call or clock.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SAFE_MTU 1280 /* IPv6's least. It costs 1% of the rate, so a suspicion is enough. */
#define HANDSHAKE_MTU 1024 /* a handshake has no other evidence, and goes no lower */

struct narrowing {
	uint32_t mtu;       /* 0 for the route's own */
	uint32_t sure_mtu;  /* the same, unless it is a guess that the next test will settle */
	uint32_t advertised_mss; /* by the link's last subflow or test */
	uint64_t carried_bytes;  /* by that subflow */
};

/* Guesses that the last subflow's packets were too large. False if there is no smaller size down to `least_mtu`. */
bool narrowing_guess(struct narrowing *narrowing, bool ipv6, uint32_t least_mtu);
/* The least that a subflow's death after so long a life calls for. */
uint32_t narrowing_least_mtu(const struct narrowing *narrowing, uint64_t lived_ms);
/* A link that passes no small packets either was simply out. Returns whether a smaller size has now been settled on. */
bool narrowing_settle(struct narrowing *narrowing, bool small_packets_pass);
