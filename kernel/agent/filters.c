// SPDX-License-Identifier: Apache-2.0
#include "filters.h"

#include <bpf/libbpf.h>
#include <errno.h>

#include "log.h"
#include "options.skel.h"

/* A fixed place, so that an agent replaces the filters of one that was killed. */
#define FILTER_PRIORITY 30
#define FILTER_HANDLE 0x5c

static struct options *skeleton;
static struct ring_buffer *reports, *arrivals;
static struct arrival *next_arrival, *arrivals_end;
static report_handler handle_report;
static struct attachment {
	int ifindex;
	bool made_qdisc;
} attachments[MAX_INTERFACES];

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return log_verbose && level == LIBBPF_WARN ? vfprintf(stderr, format, arguments) : 0;
}

static int pass_report(void *context __attribute__((unused)), void *report, size_t bytes)
{
	if (bytes == sizeof(struct report))
		handle_report(report);
	return 0;
}

/* An error is the only way to stop libbpf before the ring is empty, which in a flood it never is. */
static int copy_arrival(void *context __attribute__((unused)), void *arrival, size_t bytes)
{
	if (bytes == sizeof(struct arrival))
		memcpy(next_arrival++, arrival, bytes);
	return next_arrival == arrivals_end ? -ENOSPC : 0;
}

static bool load(const struct settings *settings)
{
	bool ethernet = false, bare_ip = false;

	for (int i = 0; i < settings->interface_count; i++) {
		ethernet |= settings->interfaces[i].ethernet;
		bare_ip |= !settings->interfaces[i].ethernet;
	}
	if (!(skeleton = options__open()))
		return false;
	skeleton->rodata->max_subflows = settings->max_subflows;
	bpf_program__set_autoload(skeleton->progs.scmptcp_eth_in, ethernet);
	bpf_program__set_autoload(skeleton->progs.scmptcp_eth_out, ethernet);
	bpf_program__set_autoload(skeleton->progs.scmptcp_ip_in, bare_ip);
	bpf_program__set_autoload(skeleton->progs.scmptcp_ip_out, bare_ip);
	return !options__load(skeleton) &&
	       (reports = ring_buffer__new(bpf_map__fd(skeleton->maps.reports), pass_report, NULL, NULL)) &&
	       (arrivals = ring_buffer__new(bpf_map__fd(skeleton->maps.arrivals), copy_arrival, NULL, NULL));
}

static bool attach_filter(const struct interface *interface, enum bpf_tc_attach_point point,
			  const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = point);
	LIBBPF_OPTS(bpf_tc_opts, filter, .prog_fd = bpf_program__fd(program), .flags = BPF_TC_F_REPLACE,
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

static bool attach(struct attachment *attachment, const struct interface *interface)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = interface->index, .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);
	int error = bpf_tc_hook_create(&hook);

	if (error && error != -EEXIST)
		return log_error("cannot add a clsact qdisc to %s (CONFIG_NET_SCH_INGRESS): %m", interface->name);
	*attachment = (struct attachment){ interface->index, !error };
	if (!attach_filter(interface, BPF_TC_INGRESS,
			   interface->ethernet ? skeleton->progs.scmptcp_eth_in : skeleton->progs.scmptcp_ip_in) ||
	    !attach_filter(interface, BPF_TC_EGRESS,
			   interface->ethernet ? skeleton->progs.scmptcp_eth_out : skeleton->progs.scmptcp_ip_out))
		return false;
	/* The older ingress qdisc takes clsact's place, and without complaint puts an egress filter on ingress. */
	return attached_program(interface, BPF_TC_INGRESS) != attached_program(interface, BPF_TC_EGRESS) ||
	       log_error("%s has an ingress qdisc, which cannot hold an egress filter: replace it with clsact",
			 interface->name);
}

bool filters_start(const struct settings *settings, report_handler on_report)
{
	handle_report = on_report;
	libbpf_set_print(print_libbpf);
	if (!load(settings))
		return log_error("cannot load the BPF filters (--verbose shows why): %m");
	for (int i = 0; i < settings->interface_count; i++)
		if (!attach(&attachments[i], &settings->interfaces[i]))
			return false;
	return true;
}

/* Failures are left alone: they mean that the interface or the filter has gone already. */
static void detach(const struct attachment *attachment)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = attachment->ifindex, .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);

	if (!attachment->ifindex)
		return;
	if (attachment->made_qdisc) {
		bpf_tc_hook_destroy(&hook);
		return;
	}
	hook.attach_point = BPF_TC_EGRESS;
	bpf_tc_detach(&hook, &filter);
	hook.attach_point = BPF_TC_INGRESS;
	bpf_tc_detach(&hook, &filter);
}

void filters_move(int position, const struct interface *interface)
{
	detach(&attachments[position]);
	attachments[position].ifindex = 0;
	if (interface->index)
		attach(&attachments[position], interface);
}

void filters_stop(void)
{
	for (int i = 0; i < MAX_INTERFACES; i++)
		detach(&attachments[i]);
	ring_buffer__free(reports);
	ring_buffer__free(arrivals);
	options__destroy(skeleton);
}

int filters_report_fd(void)
{
	return ring_buffer__epoll_fd(reports);
}

void filters_read_reports(void)
{
	ring_buffer__consume(reports);
}

void filters_release(const struct path_lease *lease)
{
	bpf_map__delete_elem(skeleton->maps.leases, lease, sizeof(*lease), 0);
}

int filters_arrival_fd(void)
{
	return ring_buffer__epoll_fd(arrivals);
}

size_t filters_read_arrivals(struct arrival *into, size_t capacity)
{
	next_arrival = into;
	arrivals_end = into + capacity;
	ring_buffer__consume(arrivals);
	return next_arrival - into;
}

bool filters_take_keys(const struct tuple *tuple, struct keys *found)
{
	return !bpf_map__lookup_and_delete_elem(skeleton->maps.seen_keys, tuple, sizeof(*tuple), found, sizeof(*found), 0);
}

bool filters_take_command_to_relay(const struct join_syn *syn, uint8_t *command)
{
	return !bpf_map__lookup_and_delete_elem(skeleton->maps.to_relay, syn, sizeof(*syn), command, sizeof(*command), 0);
}

void filters_post(const struct tuple *tuple, const struct signed_command *option)
{
	bpf_map__update_elem(skeleton->maps.outbox, tuple, sizeof(*tuple), option, sizeof(*option), BPF_ANY);
}

const struct filter_counters *filters_counters(void)
{
	return &skeleton->bss->counters;
}
