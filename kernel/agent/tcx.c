// SPDX-License-Identifier: Apache-2.0
#include "tcx.h"

#include <bpf/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Debian 12's headers and libbpf are older than tcx. */
#define TCX_INGRESS 46
#define FLAG_BEFORE (1 << 3)
#define FLAG_AFTER (1 << 4)
#define FLAG_ID (1 << 5)
#define MAX_PROGRAMS 64
#define OUR_PREFIX "scmptcp_"

struct change {
	uint32_t ifindex, program_fd, hook, flags, replaced_fd, relative_id;
	uint64_t expected_revision;
};

struct query {
	uint32_t ifindex, hook, flags, attach_flags;
	uint64_t ids;
	uint32_t count, unused;
	uint64_t unasked[3], revision;
};

struct chain {
	uint32_t ids[MAX_PROGRAMS], count;
	uint64_t revision;
};

static bool read_chain(int ifindex, bool egress, struct chain *chain)
{
	struct query query = { ifindex, TCX_INGRESS + egress, .ids = (uintptr_t)chain->ids, .count = MAX_PROGRAMS };

	if (syscall(SYS_bpf, BPF_PROG_QUERY, &query, sizeof(query)))
		return false;
	chain->count = query.count;
	chain->revision = query.revision;
	return true;
}

bool tcx_lead(int ifindex, bool egress, int program_fd, uint32_t program_id)
{
	struct change change = { ifindex, program_fd, TCX_INGRESS + egress, .flags = 0 };
	struct chain chain = { 0 };

	if (!read_chain(ifindex, egress, &chain))
		return false;
	if (chain.count && chain.ids[0] == program_id)
		return true;
	syscall(SYS_bpf, BPF_PROG_DETACH, &change, sizeof(change));
	change.flags = FLAG_BEFORE;
	return !syscall(SYS_bpf, BPF_PROG_ATTACH, &change, sizeof(change));
}

/* Only root may ask. It matters when a killed agent's state is lost. */
static bool has_our_name(uint32_t id)
{
	struct bpf_prog_info info = { 0 };
	int fd = bpf_prog_get_fd_by_id(id);

	if (fd < 0)
		return false;
	bpf_obj_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) });
	close(fd);
	return !strncmp(info.name, OUR_PREFIX, strlen(OUR_PREFIX));
}

/* We have no descriptor for a killed agent's program, so it is named by its place. The revision keeps that exact. */
void tcx_remove(int ifindex, bool egress, uint32_t program_id, uint32_t spared_id)
{
	struct chain chain = { 0 };

	for (int turn = 0; turn < MAX_PROGRAMS && read_chain(ifindex, egress, &chain); turn++) {
		struct change change = { ifindex, 0, TCX_INGRESS + egress, FLAG_AFTER, .expected_revision = chain.revision };
		uint32_t i = 0;

		while (i < chain.count &&
		       (chain.ids[i] == spared_id || (chain.ids[i] != program_id && !has_our_name(chain.ids[i]))))
			i++;
		if (i == chain.count)
			return;
		if (i + 1 < chain.count) {
			change.flags = FLAG_BEFORE | FLAG_ID;
			change.relative_id = chain.ids[i + 1];
		}
		syscall(SYS_bpf, BPF_PROG_DETACH, &change, sizeof(change));
	}
}
