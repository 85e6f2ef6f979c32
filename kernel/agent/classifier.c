// SPDX-License-Identifier: Apache-2.0
#include "classifier.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "log.h"
#include "netlink.h"

/* A fixed place, so that an agent replaces the filters of one that was killed. */
#define FILTER_PRIORITY 30
#define FILTER_HANDLE 0x5c

static bool attach_filter(const struct interface *interface, enum bpf_tc_attach_point point, int program_fd)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = point);
	LIBBPF_OPTS(bpf_tc_opts, filter, .prog_fd = program_fd, .flags = BPF_TC_F_REPLACE,
		    .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);

	return !bpf_tc_attach(&hook, &filter) ||
	       log_error("cannot attach a BPF filter to %s at priority %d (CONFIG_NET_CLS_BPF): %m", interface->name,
			 FILTER_PRIORITY);
}

static __u32 attached_program(const struct interface *interface, enum bpf_tc_attach_point point)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = point);
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);

	return bpf_tc_query(&hook, &filter) ? 0 : filter.prog_id;
}

bool classifier_attach(const struct interface *interface, const int program_fds[2], struct attachment *attachment)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);
	int error = bpf_tc_hook_create(&hook);

	if (error && error != -EEXIST)
		return log_error("cannot add a clsact qdisc to %s (CONFIG_NET_SCH_INGRESS): %m", interface->name);
	attachment->made_qdisc |= !error;
	if (!attach_filter(interface, BPF_TC_INGRESS, program_fds[0]) || !attach_filter(interface, BPF_TC_EGRESS, program_fds[1]))
		return false;
	/* The older ingress qdisc takes clsact's place, and without complaint puts an egress filter on ingress. */
	return attached_program(interface, BPF_TC_INGRESS) != attached_program(interface, BPF_TC_EGRESS) ||
	       log_error("%s has an ingress qdisc, which cannot hold an egress filter: replace it with clsact",
			 interface->name);
}

static int note_filter(const struct nlmsghdr *message __attribute__((unused)), void *found)
{
	*(bool *)found = true;
	return MNL_CB_OK;
}

/* True if in doubt. */
static bool has_filters(int ifindex, uint32_t side)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETTFILTER, NLM_F_DUMP);
	struct tcmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	bool found = false;

	header->tcm_ifindex = ifindex;
	header->tcm_parent = TC_H_MAKE(TC_H_CLSACT, side);
	return netlink_route_request(request, note_filter, &found) || found;
}

/* Failures are left alone: they mean that the interface or the filter has gone already. */
void classifier_detach(struct attachment *attachment)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = attachment->ifindex, .attach_point = BPF_TC_EGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);
	/* There is nothing to remove under tcx, and libbpf would say so. */
	libbpf_print_fn_t print = libbpf_set_print(NULL);

	bpf_tc_detach(&hook, &filter);
	hook.attach_point = BPF_TC_INGRESS;
	bpf_tc_detach(&hook, &filter);
	hook.attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS;
	if (attachment->made_qdisc && !has_filters(hook.ifindex, TC_H_MIN_INGRESS) && !has_filters(hook.ifindex, TC_H_MIN_EGRESS))
		bpf_tc_hook_destroy(&hook);
	attachment->made_qdisc = false;
	libbpf_set_print(print);
}
