// SPDX-License-Identifier: Apache-2.0
#include "privileges.h"

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "log.h"

#define SERVICE_USER "_scmptcp"
#define BIT(capability) (UINT64_C(1) << (capability))

static uint64_t held(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return (uint64_t)sets[1].effective << 32 | sets[0].effective;
}

/* This empties the inheritable set, and with it the ambient one. */
static bool hold_only(uint64_t capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {
		{ .effective = capabilities, .permitted = capabilities },
		{ .effective = capabilities >> 32, .permitted = capabilities >> 32 },
	};

	return !syscall(SYS_capset, &header, sets);
}

bool privileges_suffice(bool to_load)
{
	bool network = held() & BIT(CAP_NET_ADMIN), bpf = !to_load || held() & (BIT(CAP_SYS_ADMIN) | BIT(CAP_BPF));

	if (network && bpf)
		return true;
	return log_error("missing privileges:%s%s (run it as root)", network ? "" : " CAP_NET_ADMIN", bpf ? "" : " CAP_BPF");
}

/*
 * So that the service and an agent that root starts by hand share one state. Whoever can write the state controls the
 * agent, so no other user will do.
 */
bool privileges_become_owner(const char *directory)
{
	uint64_t capabilities = held(), needed = BIT(CAP_SETUID) | BIT(CAP_SETGID);
	const struct passwd *user;
	struct stat owner;

	if (geteuid() || (capabilities & needed) != needed || stat(directory, &owner) || !owner.st_uid ||
	    !(user = getpwnam(SERVICE_USER)) || user->pw_uid != owner.st_uid)
		return true;
	if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) || setgroups(0, NULL) || setgid(user->pw_gid) || setuid(owner.st_uid) ||
	    !hold_only(capabilities))
		return log_error("cannot become user %u, who owns %s: %m", owner.st_uid, directory);
	return true;
}

bool privileges_drop(void)
{
	/* Without the flag, root would get everything back by running any program. */
	return (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && hold_only(BIT(CAP_NET_ADMIN))) ||
	       log_error("cannot drop privileges: %m");
}
