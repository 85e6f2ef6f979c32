// SPDX-License-Identifier: Apache-2.0
#include "systemd.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "log.h"

#define FIRST_PASSED_FD 3
#define NOTICE_BYTES 96

static void notify(char *text, int passed_fd)
{
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	struct iovec part = { text, strlen(text) };
	struct msghdr message = { .msg_name = &address, .msg_iov = &part, .msg_iovlen = 1 };
	int fd;

	if (!path || (path[0] != '/' && path[0] != '@') || strlen(path) >= sizeof(address.sun_path))
		return;
	strcpy(address.sun_path, path);
	if (path[0] == '@')
		address.sun_path[0] = '\0';
	message.msg_namelen = offsetof(struct sockaddr_un, sun_path) + strlen(path);
	if (passed_fd >= 0) {
		message.msg_control = control;
		message.msg_controllen = sizeof(control);
		*CMSG_FIRSTHDR(&message) =
			(struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &passed_fd, sizeof(int));
	}
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || sendmsg(fd, &message, MSG_NOSIGNAL) < 0)
		log_error("cannot notify systemd at %s: %m", path);
	if (fd >= 0)
		close(fd);
}

void systemd_ready(void)
{
	notify((char[]){ "READY=1" }, -1);
}

void systemd_drop(const char *name)
{
	char text[NOTICE_BYTES];

	snprintf(text, sizeof(text), "FDSTOREREMOVE=1\nFDNAME=%s", name);
	notify(text, -1);
}

void systemd_keep(const char *name, int fd)
{
	char text[NOTICE_BYTES];

	systemd_drop(name);
	/* If systemd polled the event socket, it would close it at the first overflow. */
	snprintf(text, sizeof(text), "FDSTORE=1\nFDPOLL=0\nFDNAME=%s", name);
	notify(text, fd);
}

int systemd_take(const char *name)
{
	const char *names = getenv("LISTEN_FDNAMES");

	if (!names || atoi(getenv("LISTEN_PID") ?: "") != getpid())
		return -1;
	for (int i = 0; i < atoi(getenv("LISTEN_FDS") ?: "") && *names; i++) {
		size_t length = strcspn(names, ":");

		if (length == strlen(name) && !strncmp(names, name, length))
			return FIRST_PASSED_FD + i;
		names += length + (names[length] == ':');
	}
	return -1;
}
