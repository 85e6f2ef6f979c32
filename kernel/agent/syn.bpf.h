/* SPDX-License-Identifier: GPL-2.0 */
/* Writes path info into outgoing SYNs, and reads path control from incoming SYNs and SYN/ACKs. */
#pragma once

#include "segment.bpf.h"

const volatile __u8 max_subflows = 1;

struct handshake {
	__u32 syn_sequence;
	__u16 path_id;
	__u16 answered;
};

/* An entry matters only until its SYN/ACK, and nothing tells us of handshakes that fail, so the oldest just go. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, struct tuple);
	__type(value, struct handshake);
} handshakes SEC(".maps");

/* We insert a lease for each join; the daemon deletes it when that subflow is gone. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 65536);
	__type(key, struct path_lease);
	__type(value, __u8);
} leases SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 64 * 1024);
} reports SEC(".maps");

/* Anyone can send a SYN, so these do not go through `reports`. The daemon asks once TCP has accepted the join. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1024);
	__type(key, struct join_syn);
	__type(value, __u8);
} to_relay SEC(".maps");

/*
 * Takes the connection's lowest free path id and tells the daemon, or returns 0. The daemon cannot hand us the id:
 * the kernel picks the source port, and a SYN that waits for ARP leaves long after the daemon's request.
 */
static __always_inline __u8 lease_path_id(struct __sk_buff *skb, const struct segment *segment, __u32 join_at)
{
	struct report report = { .kind = REPORT_JOIN, .tuple = segment->tuple, .ifindex = skb->ifindex };
	__u8 taken = 1;

	if (LOAD(skb, join_at + 4, report.lease.peer_token))
		return 0;
	for (__u32 id = FIRST_PATH_ID + 1; id <= MAX_PATH_ID; id++) {
		report.lease.path_id = id;
		if (bpf_map_update_elem(&leases, &report.lease, &taken, BPF_NOEXIST))
			continue;
		if (!bpf_ringbuf_output(&reports, &report, sizeof(report), 0))
			return id;
		/* The daemon would never release a lease that it has not heard of. */
		bpf_map_delete_elem(&leases, &report.lease);
		COUNT(reports_lost);
		break;
	}
	return 0;
}

static __always_inline __u8 choose_path_id(struct __sk_buff *skb, const struct segment *segment, __u32 join_at)
{
	struct handshake *known = bpf_map_lookup_elem(&handshakes, &segment->tuple);
	struct handshake fresh = { .syn_sequence = bpf_ntohl(segment->tcp.seq) };

	if (known && known->syn_sequence == fresh.syn_sequence)
		return known->path_id;
	fresh.path_id = join_at ? lease_path_id(skb, segment, join_at) : FIRST_PATH_ID;
	if (!fresh.path_id || bpf_map_update_elem(&handshakes, &segment->tuple, &fresh, BPF_ANY))
		return 0;
	return fresh.path_id;
}

static __always_inline bool append_path_info(struct __sk_buff *skb, const struct segment *segment, __u8 path_id)
{
	__u8 option[PATH_INFO_PADDED_BYTES] __attribute__((aligned(4))) = {
		OPTION_MPTCP, PATH_INFO_BYTES, SCMPTCP_SUBTYPE << 4, path_id, max_subflows,
		OPTION_NOP, OPTION_NOP, OPTION_NOP,
	};

	return replace_tail(skb, segment, segment->end_at, 0, option, sizeof(option));
}

static __always_inline void mark_syn(struct __sk_buff *skb, const struct segment *segment)
{
	struct option_walk walk = {};
	__u8 path_id;

	read_options(skb, segment, &walk);
	/* A forwarded SYN is another host's, and an option after an end-of-list mark would never be read. */
	if (skb->ingress_ifindex || segment->end_at != skb->len || walk.broken || walk.at != walk.end_at ||
	    walk.ours_at || !(walk.capable || walk.join_at)) {
		COUNT(syns_other);
	} else if (walk.end_at != segment->end_at) {
		COUNT(syns_with_data);
	} else if (segment->tcp.doff * 4 + PATH_INFO_PADDED_BYTES > MAX_TCP_HEADER_BYTES) {
		COUNT(syns_without_room);
	} else {
		path_id = choose_path_id(skb, segment, walk.join_at);
		if (path_id && append_path_info(skb, segment, path_id))
			COUNT(syns_marked);
		else
			COUNT(syns_failed);
	}
}

static __always_inline bool read_path_control(struct __sk_buff *skb, const struct option_walk *walk, __u8 *command)
{
	__u8 option[PATH_CONTROL_BYTES];

	if (walk->broken || walk->ours_count != 1 || LOAD(skb, walk->ours_at, option) ||
	    option[1] != PATH_CONTROL_BYTES || option[2] != SCMPTCP_SUBTYPE << 4)
		return false;
	*command = option[3];
	return true;
}

/* TCP has not checked this segment yet, so it must at least answer our SYN. The daemon then waits for TCP's word. */
static __always_inline void read_command(struct __sk_buff *skb, const struct segment *segment)
{
	struct option_walk walk = {};
	struct handshake *handshake;
	__u8 command;

	read_options(skb, segment, &walk);
	if (!walk.ours_at && !walk.broken && !segment->tcp.rst)
		return;
	handshake = bpf_map_lookup_elem(&handshakes, &segment->tuple);
	if (!handshake || bpf_ntohl(segment->tcp.ack_seq) != handshake->syn_sequence + 1) {
		COUNT(commands_unsolicited);
		return;
	}
	if (segment->tcp.rst) {
		/* The paper's other way to refuse. TCP closes the subflow itself; the daemon must not try again. */
		command = COMMAND_REFUSE(handshake->path_id);
	} else if (!read_path_control(skb, &walk, &command)) {
		COUNT(commands_malformed);
		return;
	}
	if (COMMAND_PATH_ID(command) != handshake->path_id) {
		COUNT(commands_unknown_path);
	} else if (handshake->answered) {
		COUNT(commands_repeated);
	} else {
		struct report report = { .kind = REPORT_COMMAND, .tuple = segment->tuple, .command = command };

		handshake->answered = true;
		COUNT(commands_received);
		if (bpf_ringbuf_output(&reports, &report, sizeof(report), 0))
			COUNT(reports_lost);
	}
}

static __always_inline void read_command_to_relay(struct __sk_buff *skb, const struct segment *segment)
{
	struct join_syn syn = { segment->tuple, bpf_ntohl(segment->tcp.seq) };
	struct option_walk walk = {};
	__u8 command, length;

	read_options(skb, segment, &walk);
	if (!walk.join_at || !walk.ours_at)
		return;
	if (read_path_control(skb, &walk, &command))
		bpf_map_update_elem(&to_relay, &syn, &command, BPF_ANY);
	else if (walk.ours_count != 1 || LOAD(skb, walk.ours_at + 1, length) || length != PATH_INFO_BYTES)
		COUNT(commands_malformed);
}
