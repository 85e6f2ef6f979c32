// SPDX-License-Identifier: Apache-2.0
#include "path_manager.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include "kernel.h"
#include "status_socket.h"

#define AGENT_SOCKET "scmptcp-agent"
#define BLACK_HOLE_TIMEOUT SYSCTL("mptcp/blackhole_timeout")
#define VALUE_BYTES 32

static char failure[128];

bool path_manager_is_userspace(void)
{
	const char *path, *userspace;
	char value[VALUE_BYTES];

	return kernel_path_manager_setting(&path, &userspace) && kernel_read(path, value, sizeof(value)) &&
	       !strcmp(value, userspace);
}

bool path_manager_is_agent(void)
{
	return path_manager_is_userspace() && status_socket_owner(AGENT_SOCKET) >= 0;
}

/* A socket keeps the path manager that the namespace had when it was made, and Linux has no other way to choose one. */
int path_manager_own_socket(int family, int type)
{
	const char *path, *userspace;
	char earlier[VALUE_BYTES];
	bool changed = false;
	int fd, error;

	*failure = '\0';
	if (!kernel_path_manager_setting(&path, &userspace) || !kernel_read(path, earlier, sizeof(earlier)) ||
	    (strcmp(earlier, userspace) && !(changed = kernel_write(path, userspace))))
		snprintf(failure, sizeof(failure), "cannot set %s to %s: %m", path, userspace);
	fd = socket(family, type, IPPROTO_MPTCP);
	error = errno;
	if (changed)
		kernel_write(path, earlier);
	errno = error;
	return fd;
}

const char *path_manager_failure(void)
{
	return *failure ? failure : NULL;
}

/* Writing the setting does that, even with the value that it has. */
bool path_manager_end_black_hole(void)
{
	char value[VALUE_BYTES];

	return kernel_read(BLACK_HOLE_TIMEOUT, value, sizeof(value)) && strcmp(value, "0") &&
	       kernel_write(BLACK_HOLE_TIMEOUT, value);
}
