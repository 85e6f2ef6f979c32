// SPDX-License-Identifier: Apache-2.0
#include "metrics.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clock.h"
#include "exposition.h"
#include "log.h"
#include "loop.h"
#include "status.h"

#define MAX_CLIENTS 8 /* a further one displaces the oldest */
#define MAX_REQUEST_BYTES 4096
#define CLIENT_TIMEOUT_US (10 * US_PER_S)
#define PAUSE_US US_PER_S /* when descriptors or memory have run out */
#define BYTES_PER_TURN (256 << 10)
#define REUSED_FOR 20 /* times as long as the text took to make, so that scrapes get a twentieth of the loop at most */

static struct client {
	struct watch watch;
	uint64_t deadline_us;
	char request[MAX_REQUEST_BYTES + 1];
	char *answer; /* NULL until the request is whole */
	size_t request_bytes, answer_bytes, sent_bytes;
} clients[MAX_CLIENTS];
static struct watch listener;
static struct place where;
static uint64_t listen_due_us = NEVER, text_due_us;
static char *text;

bool metrics_start(const struct place *place)
{
	char name[PLACE_TEXT_BYTES];
	int fd;

	if (!place->port)
		return true;
	where = *place;
	fd = socket(address_family(&place->address), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	/* The address may be a LAN's that comes later, and the tunnel must not wait for that. */
	if (fd >= 0 && (!socket_set(fd, SOL_SOCKET, SO_REUSEADDR, true) || !socket_set(fd, IPPROTO_IP, IP_FREEBIND, true) ||
			socket_call(bind, fd, place) || listen(fd, MAX_CLIENTS)))
		fd = socket_abandon(fd);
	return watch_open(&listener, fd, false) || log_error("cannot serve metrics on %s: %m", place_text(place, name));
}

static void dismiss(struct client *client)
{
	watch_close(&client->watch);
	free(client->answer);
	client->answer = NULL;
	client->deadline_us = client->request_bytes = client->sent_bytes = 0;
}

void metrics_stop(void)
{
	for (struct client *client = clients; client < clients + MAX_CLIENTS; client++)
		dismiss(client);
	watch_close(&listener);
	free(text);
}

/* NULL if memory has run out. */
static const char *present_text(void)
{
	uint64_t begun_us = clock_us();
	struct json_object *status;
	size_t bytes;
	FILE *out;

	if (text && begun_us < text_due_us)
		return text;
	free(text);
	text = NULL;
	if (!(out = open_memstream(&text, &bytes)))
		return NULL;
	exposition_write(out, status = status_describe(NULL));
	json_object_put(status);
	fclose(out);
	text_due_us = begun_us + REUSED_FOR * (clock_us() - begun_us);
	return text;
}

static bool compose(struct client *client, bool whole)
{
	bool head = !strncmp(client->request, "HEAD ", 5), get = !strncmp(client->request, "GET ", 4);
	const char *path = client->request + (head ? 5 : 4), *outcome, *body = "The metrics are at /metrics.\n";
	int bytes;

	if (!whole)
		outcome = "431 Request Header Fields Too Large";
	else if (!head && !get)
		outcome = "405 Method Not Allowed\r\nAllow: GET, HEAD";
	else if (strncmp(path, "/metrics ", 9) && strncmp(path, "/metrics?", 9))
		outcome = "404 Not Found";
	else if ((body = present_text()))
		outcome = "200 OK";
	else
		return false;
	bytes = asprintf(&client->answer,
			 "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: %zu\r\n"
			 "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n%s", outcome, strlen(body), head ? "" : body);
	if (bytes < 0)
		client->answer = NULL;
	client->answer_bytes = bytes;
	watch_for_writing(&client->watch, true);
	return client->answer;
}

/* These two return whether the client stays. */
static bool listen_to(struct client *client)
{
	ssize_t bytes = recv(client->watch.fd, client->request + client->request_bytes,
			     MAX_REQUEST_BYTES - client->request_bytes, 0);
	bool whole;

	if (bytes <= 0)
		return bytes && errno == EAGAIN;
	client->request[client->request_bytes += bytes] = '\0';
	whole = strstr(client->request, "\r\n\r\n") || strstr(client->request, "\n\n");
	return (!whole && client->request_bytes < MAX_REQUEST_BYTES) || compose(client, whole);
}

/* One that has no room, yet woke the loop by saying more, would do so without end, and is dismissed. */
static bool answer(struct client *client)
{
	ssize_t bytes = send(client->watch.fd, client->answer + client->sent_bytes,
			     MIN(client->answer_bytes - client->sent_bytes, BYTES_PER_TURN), MSG_NOSIGNAL);

	return bytes > 0 && (client->sent_bytes += bytes) < client->answer_bytes;
}

static void admit(uint64_t now_us)
{
	int fd = accept4(listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct client *oldest = clients;

	if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
		watch_close(&listener);
		listen_due_us = now_us + PAUSE_US;
	}
	if (fd < 0)
		return;
	for (struct client *client = clients; client < clients + MAX_CLIENTS; client++)
		if (client->deadline_us < oldest->deadline_us)
			oldest = client;
	dismiss(oldest);
	if (watch_open(&oldest->watch, fd, false))
		oldest->deadline_us = now_us + CLIENT_TIMEOUT_US;
}

uint64_t metrics_advance(uint64_t now_us)
{
	uint64_t due_us = NEVER;

	if (!where.port)
		return NEVER;
	if (now_us >= listen_due_us)
		listen_due_us = metrics_start(&where) ? NEVER : now_us + CLIENT_TIMEOUT_US;
	if (watch_take(&listener))
		admit(now_us);
	for (struct client *client = clients; client < clients + MAX_CLIENTS; client++) {
		if (!client->watch.open)
			continue;
		if (now_us >= client->deadline_us ||
		    (watch_take(&client->watch) && !(client->answer ? answer : listen_to)(client)))
			dismiss(client);
		else
			due_us = MIN(due_us, client->deadline_us);
	}
	return MIN(due_us, listen_due_us);
}
