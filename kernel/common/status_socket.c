// SPDX-License-Identifier: Apache-2.0
#include "status_socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define ANSWERS_PER_TURN 4
#define BACKLOG 16
#define MAX_ANSWER_BYTES (4 << 20)
#define ANSWER_TIMEOUT_S 5

static struct sockaddr_un address_of(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s", name);
	return address;
}

int status_socket_listen(const char *name)
{
	struct sockaddr_un address = address_of(name);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (!bind(listener, (const struct sockaddr *)&address, sizeof(address)) && !listen(listener, BACKLOG))
		return listener;
	if (listener >= 0)
		close(listener);
	return -1;
}

void status_socket_serve(int listener, struct json_object *(*describe)(const void *context), const void *context)
{
	int client;

	for (int i = 0; i < ANSWERS_PER_TURN && (client = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; i++) {
		struct json_object *description = describe(context);
		const char *text = json_object_to_json_string_ext(description, JSON_C_TO_STRING_PLAIN) ?: "";

		/* It then fits in the socket's buffer, so nobody can keep us waiting. */
		setsockopt(client, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ MAX_ANSWER_BYTES }, sizeof(int));
		send(client, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
		json_object_put(description);
		close(client);
	}
}

int status_socket_owner(const char *name)
{
	struct sockaddr_un address = address_of(name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct ucred owner = { 0 };

	if (!connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){ sizeof(owner) });
	else if (errno != EAGAIN)
		owner.pid = -1;
	close(fd);
	return owner.pid;
}

struct json_object *status_socket_ask(const char *name, bool *absent)
{
	struct sockaddr_un address = address_of(name);
	struct timeval timeout = { .tv_sec = ANSWER_TIMEOUT_S };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char *text = calloc(MAX_ANSWER_BYTES + 1, 1);
	struct json_object *description = NULL;

	*absent = false;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		*absent = errno == ECONNREFUSED;
	else if (text && recv(fd, text, MAX_ANSWER_BYTES, MSG_WAITALL) > 0)
		description = json_tokener_parse(text);
	close(fd);
	free(text);
	return description;
}
