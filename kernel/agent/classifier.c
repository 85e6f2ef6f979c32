// SPDX-License-Identifier: Apache-2.0
#include "classifier.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "log.h"
#include "netlink.h"

#define USUAL_PRIORITY 30
#define FILTER_HANDLE 0x5c /* by which an agent knows the filters of one that was killed */

/* One side of a qdisc. A priority of 0 means that there is no such filter. */
struct side {
	bool used;
	uint32_t our_priority;
	uint32_t first_priority; /* of another's filter, unless ours runs before it */
};

static int read_filter(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	const char *kind = netlink_payload(&found, TCA_KIND, sizeof("bpf"));
	uint32_t priority = TC_H_MAJ(header->tcm_info) >> 16;
	struct side *side = context;

	side->used = true;
	if (!header->tcm_handle || netlink_number(&found, TCA_CHAIN))
		return MNL_CB_OK;
	if (kind && !strcmp(kind, "bpf") && header->tcm_handle == FILTER_HANDLE)
		side->our_priority = priority;
	else if (!side->our_priority && !side->first_priority)
		side->first_priority = priority;
	return MNL_CB_OK;
}

/* The kernel lists filters in the order in which they run. */
static struct side survey(int ifindex, bool egress)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETTFILTER, NLM_F_DUMP);
	struct tcmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	struct side side = { 0 };

	header->tcm_ifindex = ifindex;
	header->tcm_parent = TC_H_MAKE(TC_H_CLSACT, egress ? TC_H_MIN_EGRESS : TC_H_MIN_INGRESS);
	if (netlink_route_request(request, read_filter, &side))
		side.used = true;
	return side;
}

/* Returns the program's id, or 0. */
static uint32_t put(int ifindex, bool egress, uint32_t priority, int program_fd)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = ifindex, .attach_point = egress ? BPF_TC_EGRESS : BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .prog_fd = program_fd, .flags = BPF_TC_F_REPLACE, .handle = FILTER_HANDLE,
		    .priority = priority);

	return bpf_tc_attach(&hook, &filter) ? 0 : filter.prog_id;
}

static void take_away(int ifindex, bool egress, uint32_t priority)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = ifindex, .attach_point = egress ? BPF_TC_EGRESS : BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = priority);

	if (priority)
		bpf_tc_detach(&hook, &filter);
}

/* Nothing comes before priority 1, but BPF filters can share it, and there the newest runs first. */
bool classifier_lead(int ifindex, bool egress, int program_fd)
{
	struct side side = survey(ifindex, egress);
	uint32_t priority = side.first_priority > USUAL_PRIORITY ? USUAL_PRIORITY : side.first_priority - 1 ?: 1;

	if (priority == side.our_priority)
		take_away(ifindex, egress, priority);
	if (!side.first_priority || !put(ifindex, egress, priority, program_fd))
		return side.our_priority || put(ifindex, egress, USUAL_PRIORITY, program_fd);
	if (priority != side.our_priority)
		take_away(ifindex, egress, side.our_priority);
	return true;
}

static uint32_t program_at(int ifindex, uint32_t ingress_priority)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = ifindex, .attach_point = BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = ingress_priority);

	return bpf_tc_query(&hook, &filter) ? 0 : filter.prog_id;
}

bool classifier_attach(const struct interface *interface, const int program_fds[2], struct attachment *attachment)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);
	int ifindex = interface->index, error = bpf_tc_hook_create(&hook);
	uint32_t id = 0;

	if (error && error != -EEXIST)
		return log_error("cannot add a clsact qdisc to %s (CONFIG_NET_SCH_INGRESS): %m", interface->name);
	attachment->made_qdisc |= !error;
	for (int egress = false; egress <= true; egress++)
		if (!classifier_lead(ifindex, egress, program_fds[egress]) ||
		    !(id = put(ifindex, egress, survey(ifindex, egress).our_priority, program_fds[egress])))
			return log_error("cannot attach a BPF filter to %s (CONFIG_NET_CLS_BPF): %m", interface->name);
	/* The older ingress qdisc takes clsact's place, and without complaint puts an egress filter on ingress. */
	return program_at(ifindex, survey(ifindex, false).our_priority) != id ||
	       log_error("%s has an ingress qdisc, which cannot hold an egress filter: replace it with clsact",
			 interface->name);
}

void classifier_detach(struct attachment *attachment)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = attachment->ifindex, .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);

	for (int egress = false; egress <= true; egress++)
		take_away(hook.ifindex, egress, survey(hook.ifindex, egress).our_priority);
	if (attachment->made_qdisc && !survey(hook.ifindex, false).used && !survey(hook.ifindex, true).used) {
		/* The interface may have gone already, and libbpf would say so. */
		libbpf_print_fn_t print = libbpf_set_print(NULL);

		bpf_tc_hook_destroy(&hook);
		libbpf_set_print(print);
	}
	attachment->made_qdisc = false;
}
