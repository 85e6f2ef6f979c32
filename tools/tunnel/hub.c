// SPDX-License-Identifier: Apache-2.0
#include "hub.h"

#include <errno.h>
#include <sys/param.h>

#include "admission.h"
#include "lane_ends.h"
#include "log.h"
#include "peers.h"

#define MAX_STRANGERS 256
#define ACCEPTS_PER_TURN 8
#define ADMISSION_US US_PER_S
#define PAUSE_US (100 * US_PER_MS) /* when descriptors or memory have run out */

static struct stranger {
	struct channel *channel;
	struct place from;
	uint64_t deadline_us;
} strangers[MAX_STRANGERS]; /* the oldest first */
static size_t stranger_count;
static struct watch listener;
static uint64_t paused_until_us, admission_due_us;
static struct muffler muffler;

static bool start_listening(void)
{
	char text[PLACE_TEXT_BYTES];

	place_text(&gateway.settings.place, text);
	return watch_open(&listener, socket_listen(&gateway.settings.place, gateway.settings.congestion_control), false) ||
	       log_error("cannot listen on %s: %m", text);
}

bool hub_start(void)
{
	return admission_keep() && start_listening();
}

void hub_stop(void)
{
	while (stranger_count)
		channel_close(strangers[--stranger_count].channel);
	watch_close(&listener);
	admission_stop();
}

static void forget(size_t i)
{
	memmove(&strangers[i], &strangers[i + 1], (--stranger_count - i) * sizeof(*strangers));
}

static void turn_away(size_t i, uint64_t now_us)
{
	struct channel *channel = strangers[i].channel;
	char from[PLACE_TEXT_BYTES], unread[4096];

	/* A terminal tests a link with a connection on which it says nothing. */
	if (channel_has_heard(channel)) {
		gateway.handshakes_failed++;
		if (muffler_allows(&muffler, now_us))
			log_notice("refused %s: %s", place_text(&strangers[i].from, from), channel->error);
	}
	/* With bytes unread, closing is a reset, and the peer would not get the alert that says why. */
	recv(channel->watch.fd, unread, sizeof(unread), 0);
	channel_close(channel);
	forget(i);
}

/* One IPv6 host has a whole /64. */
static bool same_origin(const struct place *a, const struct place *b)
{
	return !memcmp(&a->address, &b->address, address_family(&a->address) == AF_INET ? sizeof(a->address) : 8);
}

/* The oldest handshake of the origin that has the most, so that one origin cannot lock the others out. */
static void evict(uint64_t now_us)
{
	size_t victim = 0, most = 0;

	for (size_t i = 0; i + most < stranger_count; i++) {
		size_t count = 0;

		for (size_t j = i; j < stranger_count; j++)
			count += same_origin(&strangers[i].from, &strangers[j].from);
		if (count > most) {
			most = count;
			victim = i;
		}
	}
	gateway.handshakes_evicted++;
	channel_fail(strangers[victim].channel, "more than %d handshakes are under way", MAX_STRANGERS);
	turn_away(victim, now_us);
}

static void accept_some(uint64_t now_us)
{
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		struct sockaddr_storage from = { 0 };
		int fd = accept4(listener.fd, (struct sockaddr *)&from, &(socklen_t){ sizeof(from) },
				 SOCK_NONBLOCK | SOCK_CLOEXEC);
		struct channel *channel;

		if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
			if (muffler_allows(&muffler, now_us))
				log_notice("cannot accept a connection: %m");
			watch_release(&listener);
			paused_until_us = now_us + PAUSE_US;
		}
		if (fd < 0 || !(channel = channel_open(fd, true)))
			return;
		if (stranger_count == MAX_STRANGERS)
			evict(now_us);
		strangers[stranger_count++] = (struct stranger){ channel, place_from(&from),
								 now_us + HANDSHAKE_TIMEOUT_S * US_PER_S };
	}
}

/* A socket that cannot be watched again is closed, and must be made anew. */
static void resume(uint64_t now_us)
{
	if (watch_open(&listener, listener.fd, false) || start_listening())
		return;
	listener.fd = -1;
	paused_until_us = now_us + US_PER_S;
}

uint64_t hub_advance(uint64_t now_us)
{
	if (now_us >= admission_due_us) {
		admission_keep();
		admission_due_us = now_us + ADMISSION_US;
	}
	if (!listener.open && now_us >= paused_until_us)
		resume(now_us);
	lanes_receive_at_hub(now_us);
	if (watch_take(&listener))
		accept_some(now_us);
	for (size_t i = stranger_count; i--;) {
		struct channel *channel = strangers[i].channel;

		if (watch_take(&channel->watch) && channel_handshake(channel)) {
			forget(i);
			peers_connect(channel, now_us);
			continue;
		}
		if (now_us >= strangers[i].deadline_us)
			channel_fail(channel, "its handshake took more than %d s", HANDSHAKE_TIMEOUT_S);
		if (*channel->error)
			turn_away(i, now_us);
	}
	return MIN(stranger_count ? strangers[0].deadline_us : NEVER, listener.open ? admission_due_us : paused_until_us);
}
