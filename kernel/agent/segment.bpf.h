/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and rewrites the headers of a TCP segment. */
#pragma once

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
#define PADDED_TIMESTAMP_START 0x0101080a
#define PADDED_TIMESTAMP_BYTES 12
#define MP_CAPABLE_V1 0x01 /* subtype 0, version 1 */
#define MP_CAPABLE_SYN_BYTES 4
#define MP_CAPABLE_ACK_BYTES 20 /* or more, with data */
#define MP_JOIN_SUBTYPE 1
#define DSS_SUBTYPE 2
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
/*
 * Fills a variable from the packet, and is 0 on success. Without CAP_PERFMON, the verifier of Linux 7.3 does not count
 * a helper's write as initialising the stack.
 */
#define LOAD(skb, at, to) (__builtin_memset(&(to), 0, sizeof(to)), bpf_skb_load_bytes(skb, at, &(to), sizeof(to)))

struct filter_counters counters = {};
/* Never written, but the verifier cannot know that. */
volatile __u32 opaque_zero = 0;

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
	__u32 keys_at;
	__u32 ours_at;
	__u32 ours_count;
	__u32 mptcp_count; /* ours included */
	bool capable;
	bool broken;
};

/* The headers of nearly every segment of a connection, up to the first word of its DSS. */
struct usual_tail {
	struct tcphdr tcp;
	__be32 timestamp[PADDED_TIMESTAMP_BYTES / 4];
	__u8 kind, length, subtype, flags;
};

/*
 * Every packet comes through here, and this shows without a helper's call that most are none of our business. Whether it
 * is TCP at all does not matter, since the answer would be the same.
 */
static __always_inline bool is_usual(struct __sk_buff *skb, __u32 ip_at)
{
	const void *ip = (void *)(long)skb->data + ip_at, *end = (void *)(long)skb->data_end;
	const struct usual_tail *tail = ip + sizeof(struct ipv6hdr);

	if (skb->protocol != bpf_htons(ETH_P_IPV6)) {
		tail = ip + sizeof(struct iphdr);
		if ((const void *)tail > end || ((const struct iphdr *)ip)->ihl != sizeof(struct iphdr) / 4)
			return false;
	}
	return (const void *)(tail + 1) <= end && !tail->tcp.syn && tail->timestamp[0] == bpf_htonl(PADDED_TIMESTAMP_START) &&
	       tail->kind == OPTION_MPTCP && tail->subtype >> 4 == DSS_SUBTYPE &&
	       sizeof(*tail) + tail->length > tail->tcp.doff * 4u;
}

/* True for an unfragmented TCP segment. */
static __always_inline bool read_segment(struct __sk_buff *skb, __u32 ip_at, bool outgoing, struct segment *segment)
{
	struct address *source = outgoing ? &segment->tuple.local : &segment->tuple.remote;
	struct address *destination = outgoing ? &segment->tuple.remote : &segment->tuple.local;

	segment->ip_at = ip_at;
	if (skb->protocol == bpf_htons(ETH_P_IP)) {
		struct iphdr ip;

		if (LOAD(skb, ip_at, ip) || ip.protocol != IPPROTO_TCP || ip.ihl < 5 ||
		    ip.frag_off & bpf_htons(IP_FRAGMENT_BITS))
			return false;
		*source = (struct address){ { 0, 0, bpf_htonl(0xffff), ip.saddr } };
		*destination = (struct address){ { 0, 0, bpf_htonl(0xffff), ip.daddr } };
		segment->tcp_at = ip_at + ip.ihl * 4;
		segment->end_at = ip_at + bpf_ntohs(ip.tot_len);
		segment->ipv4 = true;
	} else if (skb->protocol == bpf_htons(ETH_P_IPV6)) {
		struct ipv6hdr ip;

		if (LOAD(skb, ip_at, ip) || ip.nexthdr != IPPROTO_TCP)
			return false;
		__builtin_memcpy(source, &ip.saddr, sizeof(*source));
		__builtin_memcpy(destination, &ip.daddr, sizeof(*destination));
		segment->tcp_at = ip_at + sizeof(ip);
		segment->end_at = segment->tcp_at + bpf_ntohs(ip.payload_len);
		segment->ipv4 = false;
	} else {
		return false;
	}
	if (LOAD(skb, segment->tcp_at, segment->tcp))
		return false;
	segment->tuple.local_port = outgoing ? segment->tcp.source : segment->tcp.dest;
	segment->tuple.remote_port = outgoing ? segment->tcp.dest : segment->tcp.source;
	return true;
}

/* True for nearly all segments in mid-connection, whose options are at most a timestamp and a DSS. It spares the walk. */
static __always_inline bool is_ordinary(struct __sk_buff *skb, const struct segment *segment)
{
	__u32 at = segment->tcp_at + sizeof(struct tcphdr), end_at = segment->tcp_at + segment->tcp.doff * 4;
	union {
		__be32 word;
		__u8 bytes[4];
	} next;

	if (at >= end_at || LOAD(skb, at, next))
		return true;
	if (next.word == bpf_htonl(PADDED_TIMESTAMP_START)) {
		at += PADDED_TIMESTAMP_BYTES;
		if (at >= end_at || LOAD(skb, at, next))
			return true;
	}
	return next.bytes[0] == OPTION_MPTCP && next.bytes[2] >> 4 == DSS_SUBTYPE && at + next.bytes[1] + 4 > end_at;
}

/* A bpf_loop step (1 stops the loop). The verifier checks it far faster than it does an open-coded loop. */
static long read_option(__u32 index __attribute__((unused)), struct option_walk *walk)
{
	__u8 kind, length, subtype;

	if (walk->at >= walk->end_at)
		return 1;
	if (LOAD(walk->skb, walk->at, kind))
		goto broken;
	if (kind == OPTION_END)
		return 1;
	length = 1;
	if (kind != OPTION_NOP && (LOAD(walk->skb, walk->at + 1, length) || length < 2 ||
				   walk->at + length > walk->end_at))
		goto broken;
	if (kind == OPTION_MPTCP && length > 2) {
		if (LOAD(walk->skb, walk->at + 2, subtype))
			goto broken;
		walk->mptcp_count++;
		if (subtype == MP_CAPABLE_V1 && length == MP_CAPABLE_SYN_BYTES) {
			walk->capable = true;
		} else if (subtype == MP_CAPABLE_V1 && length >= MP_CAPABLE_ACK_BYTES) {
			walk->keys_at = walk->at + MP_CAPABLE_SYN_BYTES;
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
	__u32 zero = opaque_zero;

	/*
	 * Linux 6.1 verifies a single step of bpf_loop. From constant zeros it would conclude that a list never has
	 * two of these options, and remove the code for that case.
	 */
	walk->join_at = walk->keys_at = walk->ours_at = walk->ours_count = walk->mptcp_count = zero;
	walk->capable = zero;
	walk->skb = skb;
	walk->at = segment->tcp_at + sizeof(struct tcphdr);
	walk->end_at = segment->tcp_at + segment->tcp.doff * 4;
	walk->broken = walk->end_at < walk->at || walk->end_at > segment->end_at;
	bpf_loop(MAX_OPTION_BYTES, read_option, walk, 0);
}

/*
 * In a segment without data, puts `option` in place of everything from `from_at` on. `removed_sum` takes those old
 * bytes out of the checksum.
 *
 * With checksum offload the TCP checksum field holds only the pseudo-header's sum. bpf_l4_csum_replace knows which
 * case it has, provided that the change to the pseudo-header is passed apart from the others.
 */
static __always_inline bool replace_tail(struct __sk_buff *skb, const struct segment *segment, __u32 from_at,
					 __wsum removed_sum, void *option, __u32 option_bytes)
{
	__u16 growth_bytes = from_at + option_bytes - segment->end_at; /* wraps if it shrinks, as do the sums below */
	__u32 checksum_at = segment->tcp_at + offsetof(struct tcphdr, check);
	__u16 tcp_bytes = segment->end_at - segment->tcp_at;
	__u16 ip_bytes = segment->ipv4 ? segment->end_at - segment->ip_at : tcp_bytes;
	__u32 ip_bytes_at = segment->ipv4 ? offsetof(struct iphdr, tot_len) : offsetof(struct ipv6hdr, payload_len);
	__be16 new_ip_bytes = bpf_htons((__u16)(ip_bytes + growth_bytes));
	__be16 old_flags = ((const __be16 *)&segment->tcp)[DATA_OFFSET_AT / 2];
	__be16 new_flags = bpf_htons((__u16)(bpf_ntohs(old_flags) + (growth_bytes / 4 << 12)));

	/* This leaves the packet linear and private, so none of the writes after it can fail. */
	if (bpf_skb_change_tail(skb, from_at + option_bytes, 0))
		return false;
	bpf_skb_store_bytes(skb, from_at, option, option_bytes, 0);
	bpf_skb_store_bytes(skb, segment->tcp_at + DATA_OFFSET_AT, &new_flags, sizeof(new_flags), 0);
	bpf_skb_store_bytes(skb, segment->ip_at + ip_bytes_at, &new_ip_bytes, sizeof(new_ip_bytes), 0);
	if (segment->ipv4)
		bpf_l3_csum_replace(skb, segment->ip_at + offsetof(struct iphdr, check), bpf_htons(ip_bytes),
				    new_ip_bytes, sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, bpf_htons(tcp_bytes), bpf_htons((__u16)(tcp_bytes + growth_bytes)),
			    BPF_F_PSEUDO_HDR | sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, old_flags, new_flags, sizeof(__be16));
	bpf_l4_csum_replace(skb, checksum_at, 0, bpf_csum_diff(NULL, 0, option, option_bytes, removed_sum), 0);
	return true;
}
