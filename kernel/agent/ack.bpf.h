/* SPDX-License-Identifier: GPL-2.0 */
/* Segments after the SYN/ACK: the keys in the handshake's last ACK, and signed commands in both directions. */
#pragma once

#include <linux/if_packet.h>

#include "segment.bpf.h"

#define KNOWN_FLAGS (SIGNED_RELAYED | SIGNED_FROM_ADDRESS | SIGNED_BACKUP)
#define BUDGETS 256
#define BUDGET_COMMANDS 64
#define BUDGET_PERIOD_NS 100000000

/* By the first subflow's tuple, until the daemon takes them. A ring buffer would leave them in its memory. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, struct tuple);
	__type(value, struct keys);
} seen_keys SEC(".maps");

/* Apart from `reports`, which forged commands therefore cannot fill. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 64 * 1024);
} arrivals SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 256);
	__type(key, struct tuple);
	__type(value, struct ack_option);
} outbox SEC(".maps");

struct budget {
	__u32 period;
	__u32 used;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, BUDGETS);
	__type(key, __u32);
	__type(value, struct budget);
} budgets SEC(".maps");

static __always_inline bool is_pure_ack(const struct segment *segment, const struct option_walk *walk)
{
	return walk->end_at == segment->end_at && !segment->tcp.fin && !segment->tcp.rst;
}

static __always_inline void keep_keys(struct __sk_buff *skb, const struct segment *segment, __u32 keys_at)
{
	struct keys keys;

	if (!LOAD(skb, keys_at, keys))
		bpf_map_update_elem(&seen_keys, &segment->tuple, &keys, BPF_ANY);
}

/* The state of the socket that an incoming segment is for, or 0 if there is none. */
static __always_inline __u32 socket_state(struct __sk_buff *skb, const struct segment *segment)
{
	const struct tuple *tuple = &segment->tuple;
	struct bpf_sock_tuple wanted = {};
	struct bpf_sock *socket;
	__u32 state;

	if (segment->ipv4) {
		wanted.ipv4.saddr = tuple->remote.words[3];
		wanted.ipv4.daddr = tuple->local.words[3];
		wanted.ipv4.sport = tuple->remote_port;
		wanted.ipv4.dport = tuple->local_port;
		socket = bpf_skc_lookup_tcp(skb, &wanted, sizeof(wanted.ipv4), BPF_F_CURRENT_NETNS, 0);
	} else {
		__builtin_memcpy(wanted.ipv6.saddr, &tuple->remote, sizeof(tuple->remote));
		__builtin_memcpy(wanted.ipv6.daddr, &tuple->local, sizeof(tuple->local));
		wanted.ipv6.sport = tuple->remote_port;
		wanted.ipv6.dport = tuple->local_port;
		socket = bpf_skc_lookup_tcp(skb, &wanted, sizeof(wanted.ipv6), BPF_F_CURRENT_NETNS, 0);
	}
	if (!socket)
		return 0;
	state = socket->state;
	bpf_sk_release(socket);
	return state;
}

/* So that a flood on one subflow leaves the ring to the others. A race between CPUs lets a few more through. */
static __always_inline bool within_budget(const struct tuple *tuple)
{
	__u32 index = bpf_ntohs(tuple->local_port ^ tuple->remote_port) % BUDGETS;
	__u32 period = bpf_ktime_get_ns() / BUDGET_PERIOD_NS;
	struct budget *budget = bpf_map_lookup_elem(&budgets, &index);

	if (!budget)
		return false;
	if (budget->period != period)
		*budget = (struct budget){ .period = period };
	return budget->used++ < BUDGET_COMMANDS;
}

static __always_inline int receive_ack(struct __sk_buff *skb, const struct segment *segment)
{
	struct arrival arrival = { .tuple = segment->tuple, .ifindex = skb->ifindex };
	struct option_walk walk = {};
	__u32 state;

	if (skb->pkt_type == PACKET_OTHERHOST)
		return TC_ACT_UNSPEC;
	read_options(skb, segment, &walk);
	if (!walk.keys_at && !walk.ours_at)
		return TC_ACT_UNSPEC;
	state = socket_state(skb, segment);
	/* With SYN cookies only the listener exists yet. */
	if (walk.keys_at && state)
		keep_keys(skb, segment, walk.keys_at);
	if (!walk.ours_at)
		return TC_ACT_UNSPEC;
	if (!state || state == BPF_TCP_LISTEN) {
		COUNT(commands_unsolicited);
		return TC_ACT_UNSPEC;
	}
	if (walk.broken || walk.ours_count > 1 || !is_pure_ack(segment, &walk) ||
	    LOAD(skb, walk.ours_at, arrival.option) ||
	    arrival.option.length != sizeof(arrival.option) || arrival.option.subtype != SIGNED_SUBTYPE ||
	    arrival.option.flags & ~KNOWN_FLAGS)
		COUNT(commands_malformed);
	else if (!within_budget(&segment->tuple) || bpf_ringbuf_output(&arrivals, &arrival, sizeof(arrival), 0))
		COUNT(commands_flooded);
	else
		COUNT(commands_received);
	/*
	 * An ACK that was made only to carry a command is kept from TCP. Without a DSS it would reset a join that is
	 * not yet fully established, or turn such a first subflow into plain TCP.
	 */
	return walk.mptcp_count == walk.ours_count && is_pure_ack(segment, &walk) ? TC_ACT_SHOT : TC_ACT_UNSPEC;
}

/* A sequence number that the peer has passed already makes it answer, and ignore the rest. */
static __always_inline void make_keepalive(struct __sk_buff *skb, const struct segment *segment)
{
	__be32 stale = bpf_htonl(bpf_ntohl(segment->tcp.seq) - 1);

	if (bpf_skb_store_bytes(skb, segment->tcp_at + offsetof(struct tcphdr, seq), &stale, sizeof(stale), 0))
		return;
	bpf_l4_csum_replace(skb, segment->tcp_at + offsetof(struct tcphdr, check), segment->tcp.seq, stale, sizeof(stale));
	COUNT(probes_sent);
}

/*
 * The daemon has no raw socket and does not know the sequence numbers, so it makes TCP send an ACK. That ACK leaves
 * as it is, and then once more with the posted option in place of its own.
 */
static __always_inline void send_ack(struct __sk_buff *skb, const struct segment *segment)
{
	__u32 options_at = segment->tcp_at + sizeof(struct tcphdr);
	__be32 old[MAX_OPTION_BYTES / 4] = {};
	struct ack_option *posted, option;
	struct option_walk walk = {};
	__u64 old_bytes;
	__wsum removed;

	if (skb->ingress_ifindex)
		return;
	read_options(skb, segment, &walk);
	if (walk.keys_at)
		keep_keys(skb, segment, walk.keys_at);
	if (walk.broken || !is_pure_ack(segment, &walk) || !(posted = bpf_map_lookup_elem(&outbox, &segment->tuple)))
		return;
	option = *posted;
	old_bytes = segment->end_at - options_at;
	/* Or else the compiler checks one copy of the length and passes another, whose bounds the verifier lacks. */
	asm volatile("" : "+r"(old_bytes));
	/* Not "< 1", which becomes a test for zero: before Linux 6.8 the verifier learns no bound from that. */
	if (old_bytes < sizeof(*old) || old_bytes > sizeof(old) || bpf_skb_load_bytes(skb, options_at, old, old_bytes))
		return;
	/* The copy passes this filter too, so the option must be gone by then. */
	if (bpf_map_delete_elem(&outbox, &segment->tuple))
		return;
	if (!option.length) {
		make_keepalive(skb, segment);
		return;
	}
	bpf_clone_redirect(skb, skb->ifindex, 0);
	removed = bpf_csum_diff(old, sizeof(old), NULL, 0, 0);
	if (option.length == LONG_OPTION_BYTES)
		replace_tail(skb, segment, options_at, removed, option.bytes, LONG_OPTION_BYTES);
	else if (replace_tail(skb, segment, options_at, removed, &option.command, sizeof(option.command)) &&
		 option.command.subtype == SIGNED_SUBTYPE)
		COUNT(relays_sent);
}
