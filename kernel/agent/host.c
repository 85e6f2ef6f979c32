// SPDX-License-Identifier: Apache-2.0
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "log.h"

#define SYSCTL(name) "/proc/sys/net/mptcp/" name
#define SYSCTL_BYTES 32

static const char *changed_sysctl;
static char old_path_manager[SYSCTL_BYTES];

static bool read_sysctl(const char *path, char value[SYSCTL_BYTES])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t bytes;

	if (fd < 0)
		return false;
	bytes = read(fd, value, SYSCTL_BYTES - 1);
	close(fd);
	value[bytes < 0 ? 0 : bytes] = '\0';
	return bytes > 0;
}

static bool write_sysctl(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (!written)
		log_error("cannot write %s: %m", path);
	if (fd >= 0)
		close(fd);
	return written;
}

bool host_find_interface(const char *name, struct interface *interface)
{
	struct ifreq request = { 0 };
	int fd, failed;

	*interface = (struct interface){ .name = name, .index = if_nametoindex(name) };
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
	case ARPHRD_RAWIP:
		return true;
	default:
		return log_error("interface '%s' carries neither Ethernet frames nor bare IP packets", name);
	}
}

static bool has_privileges(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	bool network, bpf;

	syscall(SYS_capget, &header, sets);
#define HAS(capability) (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability))
	network = HAS(CAP_NET_ADMIN);
	bpf = HAS(CAP_SYS_ADMIN) || HAS(CAP_BPF);
	if (network && bpf)
		return true;
	return log_error("missing privileges:%s%s (run it as root)", network ? "" : " CAP_NET_ADMIN", bpf ? "" : " CAP_BPF");
}

/* An abstract socket's name belongs to the network namespace, and is freed however its process ends. */
static bool is_only_agent(void)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX, .sun_path = "\0scmptcp-agent" };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (!bind(fd, (struct sockaddr *)&name, sizeof(name)))
		return true;
	return errno == EADDRINUSE ? log_error("another agent is running in this network namespace") :
				     log_error("cannot check for another agent: %m");
}

bool host_start(void)
{
	char value[SYSCTL_BYTES];

	if (!has_privileges())
		return false;
	if (!read_sysctl(SYSCTL("enabled"), value))
		return log_error("the kernel has no MPTCP (CONFIG_MPTCP): cannot read " SYSCTL("enabled"));
	if (value[0] == '0')
		return log_error("MPTCP is switched off: run 'sysctl net.mptcp.enabled=1'");
	return is_only_agent();
}

bool host_take_path_manager(void)
{
	const char *path = SYSCTL("path_manager"), *userspace = "userspace";

	/* The numbered setting came first, and is deprecated where the named one exists. */
	if (!read_sysctl(path, old_path_manager)) {
		path = SYSCTL("pm_type");
		userspace = "1";
		if (!read_sysctl(path, old_path_manager))
			return log_error("the kernel has no userspace path manager: cannot read %s", path);
	}
	if (!write_sysctl(path, userspace))
		return false;
	changed_sysctl = path;
	return true;
}

bool host_restore_path_manager(void)
{
	return !changed_sysctl || write_sysctl(changed_sysctl, old_path_manager);
}
