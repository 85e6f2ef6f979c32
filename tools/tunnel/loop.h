/* SPDX-License-Identifier: Apache-2.0 */
/* Waiting for descriptors. A wait only marks those that are ready, so handling one may close any other. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NEVER UINT64_MAX
#define US_PER_MS UINT64_C(1000)
#define US_PER_S UINT64_C(1000000)

/* It must not move while it is open. */
struct watch {
	int fd;
	bool open, ready, for_writing;
};

bool loop_start(void);
/* Takes the descriptor, and closes it on failure. A descriptor of -1 fails with errno as it was. */
bool watch_open(struct watch *watch, int fd, bool for_writing);
void watch_for_writing(struct watch *watch, bool for_writing);
/* Returns the descriptor, still open. */
int watch_release(struct watch *watch);
void watch_close(struct watch *watch);
/* Whether it was ready, which it then is no longer. */
bool watch_take(struct watch *watch);
void loop_wait(uint64_t until_us);
