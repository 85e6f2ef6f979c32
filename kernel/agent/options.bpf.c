// SPDX-License-Identifier: GPL-2.0
/* tc filters that write path info into outgoing SYNs and read path control from incoming SYN/ACKs. */
#include <stdbool.h>

#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/pkt_cls.h>
#include <linux/tcp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "wire.h"

#define OPTION_END 0
#define OPTION_NOP 1
#define OPTION_MPTCP 30
#define MP_CAPABLE_V1 0x01 /* subtype 0, version 1 */
#define MP_CAPABLE_SYN_BYTES 4
#define MP_JOIN_SUBTYPE 1
#define MP_JOIN_SYN_BYTES 12
#define SCMPTCP_SUBTYPE 0xf
#define PATH_CONTROL_BYTES 4
#define PATH_INFO_BYTES 5
#define PATH_INFO_PADDED_BYTES 8
#define MAX_OPTION_BYTES 40
#define MAX_TCP_HEADER_BYTES 60
#define IP_FRAGMENT_BITS 0x3fff
#define DATA_OFFSET_AT 12

#define COUNT(name) __sync_fetch_and_add(&counters.name, 1)

const volatile __u8 max_subflows = 1;
struct filter_counters counters = {};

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

struct segment {
	struct tuple tuple;
	struct tcphdr tcp;
	__u32 ip_at;
	__u32 tcp_at;
	__u32 end_at;
	bool ipv4;
};

/* What a walk over the option list found. Offsets count from the start of the packet, and 0 means absent. */
struct option_walk {
	struct __sk_buff *skb;
	__u32 at;
	__u32 end_at;
	__u32 join_at;
	__u32 ours_at;
	__u32 ours_count;
	bool capable;
	bool broken;
};

/* True for an unfragmented TCP segment with SYN set. Every packet comes through here, so it is kept short. */
static __always_inline bool read_syn(struct __sk_buff *skb, __u32 ip_at, bool outgoing, struct segment *segment)
{
	struct address *source = outgoing ? &segment->tuple.local : &segment->tuple.remote;
	struct address *destination = outgoing ? &segment->tuple.remote : &segment->tuple.local;

	segment->ip_at = ip_at;
	if (skb->protocol == bpf_htons(ETH_P_IP)) {
		struct iphdr ip;

		if (bpf_skb_load_bytes(skb, ip_at, &ip, sizeof(ip)) || ip.protocol != IPPROTO_TCP || ip.ihl < 5 ||
		    ip.frag_off & bpf_htons(IP_FRAGMENT_BITS))
			return false;
		*source = (struct address){ { 0, 0, bpf_htonl(0xffff), ip.saddr } };
		*destination = (struct address){ { 0, 0, bpf_htonl(0xffff), ip.daddr } };
		segment->tcp_at = ip_at + ip.ihl * 4;
		segment->end_at = ip_at + bpf_ntohs(ip.tot_len);
		segment->ipv4 = true;
	} else if (skb->protocol == bpf_htons(ETH_P_IPV6)) {
		struct ipv6hdr ip;

		if (bpf_skb_load_bytes(skb, ip_at, &ip, sizeof(ip)) || ip.nexthdr != IPPROTO_TCP)
			return false;
		__builtin_memcpy(source, &ip.saddr, sizeof(*source));
		__builtin_memcpy(destination, &ip.daddr, sizeof(*destination));
		segment->tcp_at = ip_at + sizeof(ip);
		segment->end_at = segment->tcp_at + bpf_ntohs(ip.payload_len);
		segment->ipv4 = false;
	} else {
		return false;
	}
	if (bpf_skb_load_bytes(skb, segment->tcp_at, &segment->tcp, sizeof(segment->tcp)) || !segment->tcp.syn)
		return false;
	segment->tuple.local_port = outgoing ? segment->tcp.source : segment->tcp.dest;
	segment->tuple.remote_port = outgoing ? segment->tcp.dest : segment->tcp.source;
	return true;
}

/* A bpf_loop step (1 stops the loop). The verifier checks it far faster than it does an open-coded loop. */
static long read_option(__u32 index __attribute__((unused)), struct option_walk *walk)
{
	__u8 kind, length, subtype;

	if (walk->at >= walk->end_at)
		return 1;
	if (bpf_skb_load_bytes(walk->skb, walk->at, &kind, 1))
		goto broken;
	if (kind == OPTION_END)
		return 1;
	length = 1;
	if (kind != OPTION_NOP && (bpf_skb_load_bytes(walk->skb, walk->at + 1, &length, 1) || length < 2 ||
				   walk->at + length > walk->end_at))
		goto broken;
	if (kind == OPTION_MPTCP && length > 2) {
		if (bpf_skb_load_bytes(walk->skb, walk->at + 2, &subtype, 1))
			goto broken;
		if (subtype == MP_CAPABLE_V1 && length == MP_CAPABLE_SYN_BYTES) {
			walk->capable = true;
		} else if (subtype >> 4 == MP_JOIN_SUBTYPE && length == MP_JOIN_SYN_BYTES) {
			walk->join_at = walk->at;
		} else if (subtype >> 4 == SCMPTCP_SUBTYPE) {
			walk->ours_at = walk->at;
			walk->ours_count++;
		}
	}
	walk->at += length;
	return 0;
broken:
	walk->broken = true;
	return 1;
}

static __always_inline void read_options(struct __sk_buff *skb, const struct segment *segment, struct option_walk *walk)
{
	walk->skb = skb;
	walk->at = segment->tcp_at + sizeof(struct tcphdr);
	walk->end_at = segment->tcp_at + segment->tcp.doff * 4;
	walk->broken = walk->end_at < walk->at || walk->end_at > segment->end_at;
	bpf_loop(MAX_OPTION_BYTES, read_option, walk, 0);
}

/*
 * Takes the connection's lowest free path id and tells the daemon, or returns 0. The daemon cannot hand us the id:
 * the kernel picks the source port, and a SYN that waits for ARP leaves long after the daemon's request.
 */
static __always_inline __u8 lease_path_id(struct __sk_buff *skb, const struct segment *segment, __u32 join_at)
{
	struct report report = { .kind = REPORT_JOIN, .tuple = segment->tuple, .ifindex = skb->ifindex };
	__u8 taken = 1;

	if (bpf_skb_load_bytes(skb, join_at + 4, &report.lease.peer_token, sizeof(report.lease.peer_token)))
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

/*
 * With checksum offload the TCP checksum field holds only the pseudo-header's sum. bpf_l4_csum_replace knows which
 * case it has, provided that the change to the pseudo-header is passed apart from the others.
 */
static __always_inline bool append_path_info(struct __sk_buff *skb, const struct segment *segment, __u8 path_id)
{
	__u8 option[PATH_INFO_PADDED_BYTES] __attribute__((aligned(4))) = {
		OPTION_MPTCP, PATH_INFO_BYTES, SCMPTCP_SUBTYPE << 4, path_id, max_subflows,
		OPTION_NOP, OPTION_NOP, OPTION_NOP,
	};
	__u32 checksum_at = segment->tcp_at + offsetof(struct tcphdr, check);
	__u16 tcp_bytes = segment->end_at - segment->tcp_at;
	__u16 ip_bytes = segment->ipv4 ? segment->end_at - segment->ip_at : tcp_bytes;
	__u32 ip_bytes_at = segment->ipv4 ? offsetof(struct iphdr, tot_len) : offsetof(struct ipv6hdr, payload_len);
	__be16 new_ip_bytes = bpf_htons(ip_bytes + sizeof(option));
	__be16 old_flags = ((const __be16 *)&segment->tcp)[DATA_OFFSET_AT / 2];
	__be16 new_flags = bpf_htons(bpf_ntohs(old_flags) + (sizeof(option) / 4 << 12));

	/* This leaves the packet linear and private, so none of the writes after it can fail. */
	if (bpf_skb_change_tail(skb, segment->end_at + sizeof(option), 0))
		return false;
	bpf_skb_store_bytes(skb, segment->end_at, option, sizeof(option), 0);
	bpf_skb_store_bytes(skb, segment->tcp_at + DATA_OFFSET_AT, &new_flags, sizeof(new_flags), 0);
	bpf_skb_store_bytes(skb, segment->ip_at + ip_bytes_at, &new_ip_bytes, sizeof(new_ip_bytes), 0);
	if (segment->ipv4)
		bpf_l3_csum_replace(skb, segment->ip_at + offsetof(struct iphdr, check), bpf_htons(ip_bytes),
				    new_ip_bytes, sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, bpf_htons(tcp_bytes), bpf_htons(tcp_bytes + sizeof(option)),
			    BPF_F_PSEUDO_HDR | sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, old_flags, new_flags, sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, 0, bpf_csum_diff(NULL, 0, (__be32 *)option, sizeof(option), 0), 0);
	return true;
}

static __always_inline void mark_syn(struct __sk_buff *skb, __u32 ip_at)
{
	struct option_walk walk = {};
	struct segment segment;
	__u8 path_id;

	if (!read_syn(skb, ip_at, true, &segment) || segment.tcp.ack)
		return;
	read_options(skb, &segment, &walk);
	/* A forwarded SYN is another host's, and an option after an end-of-list mark would never be read. */
	if (skb->ingress_ifindex || segment.end_at != skb->len || walk.broken || walk.at != walk.end_at ||
	    walk.ours_at || !(walk.capable || walk.join_at)) {
		COUNT(syns_other);
	} else if (walk.end_at != segment.end_at) {
		COUNT(syns_with_data);
	} else if (segment.tcp.doff * 4 + PATH_INFO_PADDED_BYTES > MAX_TCP_HEADER_BYTES) {
		COUNT(syns_without_room);
	} else {
		path_id = choose_path_id(skb, &segment, walk.join_at);
		if (path_id && append_path_info(skb, &segment, path_id))
			COUNT(syns_marked);
		else
			COUNT(syns_failed);
	}
}

/* TCP has not checked this segment yet, so it must at least answer our SYN. The daemon then waits for TCP's word. */
static __always_inline void read_command(struct __sk_buff *skb, __u32 ip_at)
{
	struct option_walk walk = {};
	struct handshake *handshake;
	struct segment segment;
	__u8 option[PATH_CONTROL_BYTES];
	__u8 command;

	if (!read_syn(skb, ip_at, false, &segment) || !segment.tcp.ack)
		return;
	read_options(skb, &segment, &walk);
	if (!walk.ours_at && !walk.broken && !segment.tcp.rst)
		return;
	handshake = bpf_map_lookup_elem(&handshakes, &segment.tuple);
	if (!handshake || bpf_ntohl(segment.tcp.ack_seq) != handshake->syn_sequence + 1) {
		COUNT(commands_unsolicited);
		return;
	}
	if (segment.tcp.rst) {
		/* The paper's other way to refuse. TCP closes the subflow itself; the daemon must not try again. */
		command = COMMAND_REFUSE(handshake->path_id);
	} else if (walk.broken || walk.ours_count > 1 || bpf_skb_load_bytes(skb, walk.ours_at, option, sizeof(option)) ||
		   option[1] != PATH_CONTROL_BYTES || option[2] != SCMPTCP_SUBTYPE << 4) {
		COUNT(commands_malformed);
		return;
	} else {
		command = option[3];
	}
	if (COMMAND_PATH_ID(command) != handshake->path_id) {
		COUNT(commands_unknown_path);
	} else if (handshake->answered) {
		COUNT(commands_repeated);
	} else {
		struct report report = { .kind = REPORT_COMMAND, .tuple = segment.tuple, .command = command };

		handshake->answered = true;
		COUNT(commands_received);
		if (bpf_ringbuf_output(&reports, &report, sizeof(report), 0))
			COUNT(reports_lost);
	}
}

/* TC_ACT_UNSPEC hands the packet on to the interface's other filters. */
#define FILTER(name, job, ip_at) \
	SEC("tc") int name(struct __sk_buff *skb) \
	{ \
		job(skb, ip_at); \
		return TC_ACT_UNSPEC; \
	}

FILTER(scmptcp_eth_out, mark_syn, ETH_HLEN)
FILTER(scmptcp_eth_in, read_command, ETH_HLEN)
FILTER(scmptcp_ip_out, mark_syn, 0)
FILTER(scmptcp_ip_in, read_command, 0)

char LICENSE[] SEC("license") = "GPL";
