// SPDX-License-Identifier: Apache-2.0
#include "loop.h"

#include <sys/epoll.h>
#include <unistd.h>

#include "clock.h"
#include "log.h"

#define EVENTS_PER_TURN 256

static int epoll;

bool loop_start(void)
{
	return (epoll = epoll_create1(EPOLL_CLOEXEC)) >= 0 || log_error("cannot wait for events: %m");
}

static bool control(int operation, struct watch *watch)
{
	struct epoll_event event = { EPOLLIN | (watch->for_writing ? EPOLLOUT : 0), { .ptr = watch } };

	return !epoll_ctl(epoll, operation, watch->fd, &event);
}

bool watch_open(struct watch *watch, int fd, bool for_writing)
{
	*watch = (struct watch){ .fd = fd, .for_writing = for_writing };
	if (fd >= 0 && !(watch->open = control(EPOLL_CTL_ADD, watch)))
		close(fd);
	return watch->open;
}

void watch_for_writing(struct watch *watch, bool for_writing)
{
	if (watch->for_writing != for_writing) {
		watch->for_writing = for_writing;
		control(EPOLL_CTL_MOD, watch);
	}
}

int watch_release(struct watch *watch)
{
	control(EPOLL_CTL_DEL, watch);
	watch->open = watch->ready = false;
	return watch->fd;
}

void watch_close(struct watch *watch)
{
	if (watch->open)
		close(watch_release(watch));
}

bool watch_take(struct watch *watch)
{
	bool ready = watch->ready;

	watch->ready = false;
	return ready;
}

void loop_wait(uint64_t until_us)
{
	uint64_t now_us = clock_us(), wait_us = until_us > now_us ? until_us - now_us : 0;
	struct timespec timeout = { wait_us / US_PER_S, wait_us % US_PER_S * 1000 };
	struct epoll_event events[EVENTS_PER_TURN];
	int count = epoll_pwait2(epoll, events, EVENTS_PER_TURN, until_us == NEVER ? NULL : &timeout, NULL);

	for (int i = 0; i < count; i++)
		((struct watch *)events[i].data.ptr)->ready = true;
}
