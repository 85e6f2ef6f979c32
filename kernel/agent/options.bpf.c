// SPDX-License-Identifier: GPL-2.0
/* The tc filters. TC_ACT_UNSPEC hands a packet on to the interface's other filters. */
#include "ack.bpf.h"
#include "syn.bpf.h"

static __always_inline int egress(struct __sk_buff *skb, __u32 ip_at)
{
	struct segment segment;

	if (!read_segment(skb, ip_at, true, &segment))
		return TC_ACT_UNSPEC;
	if (segment.tcp.syn && !segment.tcp.ack)
		mark_syn(skb, &segment);
	else if (!segment.tcp.syn && segment.tcp.ack && !is_ordinary(skb, &segment))
		send_ack(skb, &segment);
	return TC_ACT_UNSPEC;
}

static __always_inline int ingress(struct __sk_buff *skb, __u32 ip_at)
{
	struct segment segment;

	if (!read_segment(skb, ip_at, false, &segment))
		return TC_ACT_UNSPEC;
	if (segment.tcp.syn && segment.tcp.ack)
		read_command(skb, &segment);
	else if (segment.tcp.syn)
		read_command_to_relay(skb, &segment);
	else if (segment.tcp.ack && !is_ordinary(skb, &segment))
		return receive_ack(skb, &segment);
	return TC_ACT_UNSPEC;
}

#define FILTER(name, job, ip_at) \
	SEC("tc") int name(struct __sk_buff *skb) \
	{ \
		return is_usual(skb, ip_at) ? TC_ACT_UNSPEC : job(skb, ip_at); \
	}

FILTER(scmptcp_eth_out, egress, ETH_HLEN)
FILTER(scmptcp_eth_in, ingress, ETH_HLEN)
FILTER(scmptcp_ip_out, egress, 0)
FILTER(scmptcp_ip_in, ingress, 0)

char LICENSE[] SEC("license") = "GPL";
