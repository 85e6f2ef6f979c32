// SPDX-License-Identifier: Apache-2.0
#include "kernel.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "log.h"

#define TEXT_BYTES 512

bool kernel_read(const char *path, char *value, size_t bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, value, bytes - 1);
	close(fd);
	value[length < 0 ? 0 : length] = '\0';
	value[strcspn(value, "\n")] = '\0';
	return length > 0;
}

bool kernel_write(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (fd >= 0)
		close(fd);
	return written;
}

bool kernel_lists(const char *path, const char *name)
{
	char list[TEXT_BYTES] = "", *rest;

	kernel_read(path, list, sizeof(list));
	for (char *word = strtok_r(list, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		if (!strcmp(word, name))
			return true;
	return false;
}

bool kernel_is_at_least(int least_major, int least_minor)
{
	struct utsname system = { 0 };
	int major = 0, minor = 0;

	uname(&system);
	sscanf(system.release, "%d.%d", &major, &minor);
	return major > least_major || (major == least_major && minor >= least_minor);
}

bool kernel_has_mptcp(void)
{
	char value[TEXT_BYTES];

	if (!kernel_read(SYSCTL("mptcp/enabled"), value, sizeof(value)))
		return log_error("the kernel has no MPTCP (CONFIG_MPTCP): cannot read " SYSCTL("mptcp/enabled"));
	return value[0] != '0' || log_error("MPTCP is switched off: run 'sysctl net.mptcp.enabled=1'");
}

bool kernel_path_manager_setting(const char **path, const char **userspace)
{
	/* The numbered setting came first, and is deprecated where the named one exists. */
	bool named = !access(SYSCTL("mptcp/path_manager"), F_OK);

	*path = named ? SYSCTL("mptcp/path_manager") : SYSCTL("mptcp/pm_type");
	*userspace = named ? "userspace" : "1";
	return !access(*path, F_OK);
}
