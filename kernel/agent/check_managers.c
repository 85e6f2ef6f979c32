// SPDX-License-Identifier: Apache-2.0
/* Finds other path managers. Whatever its name, one has to listen to the kernel's MPTCP events. */
#include <ctype.h>
#include <glob.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "host.h"
#include "pm.h"

#define CHECK "other-managers"
#define LISTED_GROUPS 32 /* /proc/net/netlink shows no more */
#define TEXT_BYTES 256

/* The newest process that has the socket, or 0. Only root sees the sockets of other users. */
static int find_holder(unsigned long inode)
{
	char wanted[TEXT_BYTES], target[TEXT_BYTES];
	int length = snprintf(wanted, sizeof(wanted), "socket:[%lu]", inode), holder = 0;
	glob_t descriptors;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &descriptors))
		return 0;
	for (size_t i = 0; i < descriptors.gl_pathc; i++) {
		int pid = atoi(descriptors.gl_pathv[i] + strlen("/proc/"));

		if (pid > holder && readlink(descriptors.gl_pathv[i], target, sizeof(target)) == length &&
		    !memcmp(target, wanted, length))
			holder = pid;
	}
	globfree(&descriptors);
	return holder;
}

static void note_listener(struct inspection *inspection, unsigned long inode)
{
	char path[TEXT_BYTES], name[TEXT_BYTES / 8] = "", who[TEXT_BYTES] = "a process that only root can name";
	int pid = find_holder(inode);

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	if (pid && kernel_read(path, name, sizeof(name))) {
		/* A process chooses its own name. */
		for (char *each = name; *each; each++)
			*each = isprint((unsigned char)*each) ? *each : '?';
		snprintf(who, sizeof(who), "%s (process %d)", name, pid);
	}
	check_note(inspection, CHECK, LEVEL_FAULT,
		   "Stop it, as by 'systemctl disable --now mptcp.service' for mptcpd. 'ip mptcp monitor' is harmless.",
		   "Another path manager seems to run: %s listens to MPTCP's events, and may open and close subflows too.", who);
}

void check_other_managers(struct inspection *inspection)
{
	uint64_t ours = json_object_get_uint64(json_object_object_get(inspection->agent, "eventSocketInode"));
	uint32_t group = pm_event_group();
	FILE *sockets = group && group <= LISTED_GROUPS ? fopen("/proc/net/netlink", "re") : NULL;
	char line[TEXT_BYTES];
	bool found = false;

	if (!sockets) {
		check_note(inspection, CHECK, LEVEL_WARNING, "See whether mptcpd runs.",
			   "The kernel does not show who listens to MPTCP's events.");
		return;
	}
	while (fgets(line, sizeof(line), sockets)) {
		unsigned int protocol, groups;
		unsigned long inode;

		if (sscanf(line, "%*s %u %*u %x %*d %*d %*d %*d %*u %lu", &protocol, &groups, &inode) == 3 &&
		    protocol == NETLINK_GENERIC && groups & 1u << (group - 1) && inode != ours) {
			note_listener(inspection, inode);
			found = true;
		}
	}
	fclose(sockets);
	if (!found)
		check_note(inspection, CHECK, LEVEL_OK, NULL, "No other path manager runs.");
}
