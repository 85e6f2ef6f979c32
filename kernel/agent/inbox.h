/* SPDX-License-Identifier: Apache-2.0 */
/* Commands from SYN/ACKs, held until the kernel says what became of their subflow. */
#pragma once

#include <stdint.h>

#include "address.h"

#define INBOX_CAPACITY 1024     /* a full ring buffer's worth; then the oldest goes */
#define INBOX_LIFETIME_MS 20000 /* TCP may drop the first SYN/ACK and accept a repeated one */

struct inbox {
	unsigned int first, count;
	struct held_command {
		struct tuple tuple;
		uint8_t command;
		bool taken;
		uint64_t expiry_ms;
	} held[INBOX_CAPACITY];
};

/* Replaces any command that is held for the tuple. */
void inbox_put(struct inbox *inbox, const struct tuple *tuple, uint8_t command, uint64_t now_ms);
/* Gives each command once. */
bool inbox_take(struct inbox *inbox, const struct tuple *tuple, uint8_t *command, uint64_t now_ms);
