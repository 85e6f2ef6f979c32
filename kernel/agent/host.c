// SPDX-License-Identifier: Apache-2.0
#include "host.h"

#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "log.h"
#include "state.h"

static bool write_sysctl(const char *path, const char *value)
{
	return kernel_write(path, value) || log_error("cannot write '%s' to %s: %m", value, path);
}

bool host_find_interface(const char *name, struct interface *interface)
{
	struct ifreq request = { 0 };
	int fd, failed;

	*interface = (struct interface){ .name = name, .index = if_nametoindex(name), .backup = interface->backup };
	if (!interface->index)
		return log_error("there is no interface named '%s'", name);
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	failed = ioctl(fd, SIOCGIFHWADDR, &request);
	close(fd);
	switch (failed ? ARPHRD_VOID : request.ifr_hwaddr.sa_family) {
	case ARPHRD_ETHER:
	case ARPHRD_LOOPBACK:
		interface->ethernet = true;
		return true;
	case ARPHRD_NONE:
	case ARPHRD_PPP:
	case ARPHRD_RAWIP:
		return true;
	default:
		return log_error("interface '%s' carries neither Ethernet frames nor bare IP packets", name);
	}
}

/* An empty path finds a free entry. */
static struct changed_sysctl *find_change(const char *path)
{
	for (int i = 0; i < MAX_CHANGED_SYSCTLS; i++)
		if (!strcmp(state_changes()->sysctls[i].path, path))
			return &state_changes()->sysctls[i];
	return NULL;
}

bool host_note(const char *path)
{
	struct changed_sysctl *change;

	if (find_change(path))
		return true;
	if (!(change = find_change("")) || !kernel_read(path, change->old_value, sizeof(change->old_value)))
		return log_error("cannot note the value of %s", path);
	snprintf(change->path, sizeof(change->path), "%s", path);
	return true;
}

bool host_reset(const char *path)
{
	struct changed_sysctl *change = *path ? find_change(path) : NULL;
	char value[SYSCTL_BYTES] = "";

	if (!change)
		return true;
	kernel_read(path, value, sizeof(value));
	if (strcmp(value, change->old_value) && !write_sysctl(path, change->old_value))
		return false;
	change->path[0] = '\0';
	return true;
}

bool host_reset_all(void)
{
	bool restored = true;

	for (int i = 0; i < MAX_CHANGED_SYSCTLS; i++)
		restored &= host_reset(state_changes()->sysctls[i].path);
	return restored;
}

bool host_take_path_manager(void)
{
	const char *path, *userspace;

	if (!kernel_path_manager_setting(&path, &userspace))
		return log_error("the kernel has no userspace path manager: cannot read %s", path);
	return host_note(path) && write_sysctl(path, userspace);
}

bool host_keep_mptcp_on(void)
{
	const char *path = SYSCTL("mptcp/blackhole_timeout");

	return access(path, F_OK) || (host_note(path) && write_sysctl(path, "0"));
}
