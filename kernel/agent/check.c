// SPDX-License-Identifier: Apache-2.0
#include "check.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host.h"
#include "lia_name.h"
#include "pm.h"
#include "services.h"
#include "wire.h"

#define MIN_KERNEL_MAJOR 6
#define MIN_KERNEL_MINOR 1
#define KERNEL_MAX_JOINS 8 /* the most that `ip mptcp limits` accepts */
#define TEXT_BYTES 512

static void check_kernel(struct inspection *inspection)
{
	struct utsname system = { 0 };

	uname(&system);
	if (kernel_is_at_least(MIN_KERNEL_MAJOR, MIN_KERNEL_MINOR))
		check_note(inspection, "kernel", LEVEL_OK, NULL, "Linux %s is new enough.", system.release);
	else
		check_note(inspection, "kernel", LEVEL_FAULT, "Install a newer kernel, and boot it.",
			   "Linux %s is too old: the agent needs %d.%d or later, for MPTCP's userspace path manager.",
			   system.release, MIN_KERNEL_MAJOR, MIN_KERNEL_MINOR);
}

static void check_path_manager(struct inspection *inspection)
{
	char value[TEXT_BYTES / 8], remedy[TEXT_BYTES];
	const char *path, *userspace, *name;
	bool ours, running = inspection->presence != AGENT_ABSENT;

	if (!kernel_path_manager_setting(&path, &userspace) || !kernel_read(path, value, sizeof(value))) {
		check_note(inspection, "path-manager", LEVEL_FAULT, "Install a newer kernel, and boot it.",
			   "The kernel has no userspace path manager: there is no %s.", path);
		return;
	}
	name = strrchr(path, '/') + 1;
	ours = !strcmp(value, userspace);
	if (running && !ours) {
		snprintf(remedy, sizeof(remedy), "Run 'sysctl net.mptcp.%s=%s', and remove whatever changed it.", name, userspace);
		check_note(inspection, "path-manager", LEVEL_FAULT, remedy,
			   "The wrong path manager is chosen: net.mptcp.%s is %s, so new connections take no commands.", name,
			   value);
	} else if (!running && ours) {
		snprintf(remedy, sizeof(remedy),
			 "Start the agent. Or run 'scmptcp-agent restore' if one was killed, or else 'sysctl net.mptcp.%s=%s'.",
			 name, userspace[0] == '1' ? "0" : "kernel");
		check_note(inspection, "path-manager", LEVEL_FAULT, remedy,
			   "The userspace path manager is chosen but no agent runs, so connections open and accept no joins.");
	} else {
		check_note(inspection, "path-manager", LEVEL_OK, NULL,
			   running ? "New connections go to the agent." : "The kernel manages paths until the agent starts.");
	}
}

static void check_blackhole_detection(struct inspection *inspection)
{
	char value[TEXT_BYTES / 8];

	if (inspection->presence != AGENT_ABSENT && kernel_read(SYSCTL("mptcp/blackhole_timeout"), value, sizeof(value)) &&
	    strcmp(value, "0"))
		check_note(inspection, "mptcp", LEVEL_WARNING,
			   "Run 'sysctl net.mptcp.blackhole_timeout=0', and remove whatever changed it.",
			   "Black-hole detection is on again: three lost SYNs switch MPTCP off on every link for %s s.", value);
}

static void check_limits(struct inspection *inspection)
{
	const struct settings *settings = inspection->settings;
	uint32_t wanted = settings->max_subflows - 1 < KERNEL_MAX_JOINS ? settings->max_subflows - 1 : KERNEL_MAX_JOINS, joins;
	char remedy[TEXT_BYTES];

	if (settings->max_subflows < settings->interface_count) {
		snprintf(remedy, sizeof(remedy), "Raise max-subflows to %d or more, or name fewer interfaces.",
			 settings->interface_count < MAX_PATH_ID ? settings->interface_count : MAX_PATH_ID);
		check_note(inspection, "limits", LEVEL_FAULT, remedy,
			   "The limit is too low: max-subflows is %d, so a connection cannot use all %d interfaces.",
			   settings->max_subflows, settings->interface_count);
	}
	if (pm_kernel_join_limit(&joins)) {
		check_note(inspection, "limits", LEVEL_WARNING, "See 'ip mptcp limits'.", "The kernel does not tell its limits.");
	} else if (joins < wanted) {
		snprintf(remedy, sizeof(remedy), "Run 'ip mptcp limits set subflows %u' at each boot.", wanted);
		check_note(inspection, "limits", LEVEL_WARNING, remedy,
			   "The kernel's own limit is too low: a connection that begins while the agent is stopped accepts %u "
			   "joins, and max-subflows allows %d.", joins, settings->max_subflows - 1);
	} else if (settings->max_subflows >= settings->interface_count) {
		check_note(inspection, "limits", LEVEL_OK, NULL, "A connection may have %d subflows.", settings->max_subflows);
	}
}

static void check_congestion_control(struct inspection *inspection)
{
	const char *name = inspection->settings->congestion_control, *check = "congestion-control";

	if (!name)
		return;
	if (kernel_lists(SYSCTL("ipv4/tcp_congestion_control"), name))
		check_note(inspection, check, LEVEL_OK, NULL, "New connections use %s.", name);
	else if (inspection->agent &&
		 !strcmp(name, json_object_get_string(json_object_object_get(inspection->agent, "congestionControl")) ?: ""))
		check_note(inspection, check, LEVEL_FAULT, "Restart the agent, and remove whatever changed the setting.",
			   "The agent chose %s, but net.ipv4.tcp_congestion_control has been changed since.", name);
	else if (kernel_lists(SYSCTL("ipv4/tcp_available_congestion_control"), name))
		check_note(inspection, check, LEVEL_OK, NULL, "The kernel has %s.", name);
	else if (strcmp(name, LIA_NAME))
		check_note(inspection, check, LEVEL_FAULT,
			   "Load its module, or choose lia or one of net.ipv4.tcp_available_congestion_control.",
			   "The kernel has no congestion control named %s.", name);
	else if (access("/sys/kernel/btf/vmlinux", R_OK))
		check_note(inspection, check, LEVEL_FAULT, "Boot a kernel that was built with CONFIG_DEBUG_INFO_BTF.",
			   "%s cannot be loaded: there is no /sys/kernel/btf/vmlinux.", name);
	else
		check_note(inspection, check, LEVEL_OK, NULL, "The agent will load %s.", name);
}

static void check_services(struct inspection *inspection)
{
	char remedy[TEXT_BYTES];

	for (int i = 0; i < inspection->settings->service_count; i++) {
		const char *service = inspection->settings->services[i];

		snprintf(remedy, sizeof(remedy), "Run 'systemctl daemon-reload', and restart %s.", service);
		if (services_generated(service))
			check_note(inspection, "services", LEVEL_OK, NULL, "%s gets MPTCP whenever it starts.", service);
		else
			check_note(inspection, "services", LEVEL_WARNING, remedy, "systemd has no drop-in for %s yet.", service);
	}
}

void check_host(struct inspection *inspection)
{
	if (inspection->presence == AGENT_SILENT)
		check_note(inspection, "agent", LEVEL_FAULT, "Find it with 'ss -xlp | grep scmptcp-agent', and restart it.",
			   "A process holds the agent's socket, but does not answer.");
	check_kernel(inspection);
	if (findings_check_mptcp(&inspection->findings)) {
		check_path_manager(inspection);
		check_blackhole_detection(inspection);
		check_other_managers(inspection);
		check_limits(inspection);
	}
	check_network(inspection);
	check_congestion_control(inspection);
	check_services(inspection);
}
