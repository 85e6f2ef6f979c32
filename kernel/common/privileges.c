// SPDX-License-Identifier: Apache-2.0
#include "privileges.h"

#include <pwd.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log.h"

#define SERVICE_USER "_scmptcp"

static bool holds(cap_value_t capability)
{
	cap_t held = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;

	cap_get_flag(held, capability, CAP_EFFECTIVE, &value);
	cap_free(held);
	return value == CAP_SET;
}

bool privileges_suffice(bool to_load)
{
	bool network = holds(CAP_NET_ADMIN), bpf = !to_load || holds(CAP_SYS_ADMIN) || holds(CAP_BPF);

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
	const struct passwd *user;
	struct stat owner;
	cap_t held;
	bool done;

	if (geteuid() || !holds(CAP_SETUID) || !holds(CAP_SETGID) || stat(directory, &owner) || !owner.st_uid ||
	    !(user = getpwnam(SERVICE_USER)) || user->pw_uid != owner.st_uid)
		return true;
	held = cap_get_proc();
	done = (held && !cap_setgroups(user->pw_gid, 0, NULL) && !cap_setuid(owner.st_uid) && !cap_set_proc(held)) ||
	       log_error("cannot become user %u, who owns %s: %m", owner.st_uid, directory);
	cap_free(held);
	return done;
}

bool privileges_drop(void)
{
	/* This empties the inheritable set, and with it the ambient one. */
	cap_t kept = cap_from_text("cap_net_admin=ep");
	/* Without the flag, root would get everything back by running any program. */
	bool done = (kept && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !cap_set_proc(kept)) ||
		    log_error("cannot drop privileges: %m");

	cap_free(kept);
	return done;
}
