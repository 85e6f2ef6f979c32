/* SPDX-License-Identifier: Apache-2.0 */
/* Numbers in network order. Both functions move the place on. */
#pragma once

#include <stdint.h>

static inline void put(uint8_t **at, int bytes, uint64_t value)
{
	while (bytes--)
		*(*at)++ = value >> 8 * bytes;
}

static inline uint64_t take(const uint8_t **at, int bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | *(*at)++;
	return value;
}
