// SPDX-License-Identifier: Apache-2.0
#include "attachments.h"

#include <bpf/bpf.h>

#include "classifier.h"
#include "filters.h"
#include "log.h"
#include "tcx.h"

static uint32_t program_id(int fd)
{
	struct bpf_prog_info info = { 0 };

	return bpf_obj_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }) ? 0 : info.id;
}

static void leave_tcx(int position)
{
	struct changes *changes = state_changes();

	for (int egress = false; egress <= true; egress++) {
		tcx_remove(changes->attachments[position].ifindex, egress, changes->tcx_ids[position][egress], 0);
		changes->tcx_ids[position][egress] = 0;
	}
}

static void detach(int position)
{
	struct attachment *attachment = &state_changes()->attachments[position];

	if (!attachment->ifindex)
		return;
	leave_tcx(position);
	classifier_detach(attachment);
	attachment->ifindex = 0;
}

/* The new filters come before a killed agent's go, so that no SYN slips through. */
static bool attach(int position, const struct interface *interface)
{
	int fds[] = { filters_program_fd(interface->ethernet, false), filters_program_fd(interface->ethernet, true) };
	struct attachment *attachment = &state_changes()->attachments[position];
	uint32_t *ids = state_changes()->tcx_ids[position];

	attachment->ifindex = interface->index;
	for (int egress = false; egress <= true; egress++) {
		uint32_t id = program_id(fds[egress]);

		if (!tcx_lead(interface->index, egress, fds[egress], id)) {
			leave_tcx(position);
			return classifier_attach(interface, fds, attachment);
		}
		tcx_remove(interface->index, egress, ids[egress], id);
		ids[egress] = id;
	}
	classifier_detach(attachment);
	return true;
}

bool attachments_start(const struct settings *settings)
{
	struct changes *changes = state_changes(), inherited = { 0 };

	for (int old = 0; old < MAX_INTERFACES; old++) {
		int new = 0;

		while (new < settings->interface_count && settings->interfaces[new].index != changes->attachments[old].ifindex)
			new++;
		if (new == settings->interface_count) {
			detach(old);
			continue;
		}
		inherited.attachments[new] = changes->attachments[old];
		memcpy(inherited.tcx_ids[new], changes->tcx_ids[old], sizeof(*changes->tcx_ids));
	}
	memcpy(changes->attachments, inherited.attachments, sizeof(inherited.attachments));
	memcpy(changes->tcx_ids, inherited.tcx_ids, sizeof(inherited.tcx_ids));
	for (int i = 0; i < settings->interface_count; i++) {
		if (!settings->interfaces[i].index)
			log_error("there is no interface named '%s' yet", settings->interfaces[i].name);
		else if (!attach(i, &settings->interfaces[i]))
			return false;
	}
	return true;
}

void attachments_move(int position, const struct interface *interface)
{
	detach(position);
	if (interface->index && !attach(position, interface))
		detach(position);
}

void attachments_keep_lead(const struct settings *settings)
{
	for (int i = 0; i < settings->interface_count; i++) {
		const struct interface *interface = &settings->interfaces[i];
		const uint32_t *ids = state_changes()->tcx_ids[i];

		for (int egress = false; egress <= true && state_changes()->attachments[i].ifindex; egress++) {
			int fd = filters_program_fd(interface->ethernet, egress);

			if (ids[egress])
				tcx_lead(interface->index, egress, fd, ids[egress]);
			else
				classifier_lead(interface->index, egress, fd);
		}
	}
}

void attachments_stop(void)
{
	for (int i = 0; i < MAX_INTERFACES; i++)
		detach(i);
}
