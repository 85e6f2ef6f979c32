// SPDX-License-Identifier: Apache-2.0
#include "filters.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>

#include "log.h"
#include "options.skel.h"
#include "state.h"
#include "systemd.h"

static struct options *skeleton;
static struct ring_buffer *reports, *arrivals;
static struct arrival *next_arrival, *arrivals_end;
static report_handler handle_report;

/*
 * A killed agent's filters go on filling these, with the keys and commands of connections that begin meanwhile. Signed
 * commands are not among them: they would be stale, and the controller repeats those that it still wants.
 */
static const char *const kept_maps[] = { "seen_keys", "handshakes", "leases", "reports", "to_relay" };
#define KEPT_MAP_COUNT (sizeof(kept_maps) / sizeof(*kept_maps))
_Static_assert(KEPT_MAP_COUNT <= MAX_KEPT_MAPS, "the state must have room for the ids");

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

static __u32 map_id(int fd)
{
	struct bpf_map_info info = { 0 };

	return bpf_obj_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }) ? 0 : info.id;
}

/* systemd hands them on. Otherwise they are found by id, which takes CAP_SYS_ADMIN; failing that we start afresh. */
static void inherit_maps(void)
{
	for (size_t i = 0; i < KEPT_MAP_COUNT; i++) {
		__u32 id = state_map_ids()[i];
		int fd = systemd_take(kept_maps[i]);

		if (fd < 0 && id)
			fd = bpf_map_get_fd_by_id(id);
		if (fd < 0)
			continue;
		if (id && map_id(fd) == id)
			bpf_map__reuse_fd(bpf_object__find_map_by_name(skeleton->obj, kept_maps[i]), fd);
		close(fd);
	}
}

static void keep_maps(void)
{
	for (size_t i = 0; i < KEPT_MAP_COUNT; i++) {
		int fd = bpf_object__find_map_fd_by_name(skeleton->obj, kept_maps[i]);

		state_map_ids()[i] = map_id(fd);
		systemd_keep(kept_maps[i], fd);
	}
}

static bool load(const struct settings *settings)
{
	bool ethernet = false, bare_ip = false;

	for (int i = 0; i < settings->interface_count; i++) {
		/* One that is absent may turn out to be of either kind, and by then we can load nothing. */
		ethernet |= settings->interfaces[i].ethernet || !settings->interfaces[i].index;
		bare_ip |= !settings->interfaces[i].ethernet;
	}
	if (!(skeleton = options__open()))
		return false;
	skeleton->rodata->max_subflows = settings->max_subflows;
	bpf_program__set_autoload(skeleton->progs.scmptcp_eth_in, ethernet);
	bpf_program__set_autoload(skeleton->progs.scmptcp_eth_out, ethernet);
	bpf_program__set_autoload(skeleton->progs.scmptcp_ip_in, bare_ip);
	bpf_program__set_autoload(skeleton->progs.scmptcp_ip_out, bare_ip);
	inherit_maps();
	return !options__load(skeleton) &&
	       (reports = ring_buffer__new(bpf_map__fd(skeleton->maps.reports), pass_report, NULL, NULL)) &&
	       (arrivals = ring_buffer__new(bpf_map__fd(skeleton->maps.arrivals), copy_arrival, NULL, NULL));
}

bool filters_load(const struct settings *settings, report_handler on_report)
{
	handle_report = on_report;
	libbpf_set_print(print_libbpf);
	if (!load(settings))
		return log_error("cannot load the BPF filters (older kernels also ask for CAP_PERFMON; --verbose shows why): %m");
	keep_maps();
	return true;
}

int filters_program_fd(bool ethernet, bool egress)
{
	if (ethernet)
		return bpf_program__fd(egress ? skeleton->progs.scmptcp_eth_out : skeleton->progs.scmptcp_eth_in);
	return bpf_program__fd(egress ? skeleton->progs.scmptcp_ip_out : skeleton->progs.scmptcp_ip_in);
}

void filters_stop(void)
{
	for (size_t i = 0; i < KEPT_MAP_COUNT; i++)
		systemd_drop(kept_maps[i]);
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

void filters_claim(const struct path_lease *lease)
{
	bpf_map__update_elem(skeleton->maps.leases, lease, sizeof(*lease), &(__u8){ 1 }, sizeof(__u8), BPF_ANY);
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

void filters_post(const struct tuple *tuple, const struct ack_option *option)
{
	bpf_map__update_elem(skeleton->maps.outbox, tuple, sizeof(*tuple), option, sizeof(*option), BPF_ANY);
}

bool filters_still_posted(const struct tuple *tuple)
{
	struct ack_option option;

	return !bpf_map__lookup_elem(skeleton->maps.outbox, tuple, sizeof(*tuple), &option, sizeof(option), 0);
}

const struct filter_counters *filters_counters(void)
{
	return &skeleton->bss->counters;
}
