// SPDX-License-Identifier: Apache-2.0
#include "subflows.h"

#include <errno.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "log.h"
#include "pm_request.h"
#include "sockets.h"

#define FACTS_INTERVAL_US 100000
#define BBR_LEAST_WINDOW 4
#define STATE_ESTABLISHED 1 /* netinet/tcp.h has the name, but too short a tcp_info */
#define MAX_LISTED (2 * MAX_SUBFLOWS) /* with those that are opening or closing */

struct listing {
	size_t count;
	struct {
		struct mptcp_subflow_data header;
		struct tcp_info of[MAX_LISTED];
	} infos;
	struct {
		struct mptcp_subflow_data header;
		struct mptcp_subflow_addrs of[MAX_LISTED];
	} addresses;
};

static bool ask(int fd, int option, struct mptcp_subflow_data *header, size_t item_bytes)
{
	*header = (struct mptcp_subflow_data){ .size_subflow_data = sizeof(*header), .size_user = item_bytes };
	return !getsockopt(fd, SOL_MPTCP, option, header, &(socklen_t){ sizeof(*header) + MAX_LISTED * item_bytes }) &&
	       header->size_user == item_bytes;
}

/* Headers that are newer than the kernel have a longer tcp_info, and the kernel then packs its own more closely. */
#define INFO_BYTES offsetof(struct tcp_info, tcpi_dsack_dups)

static const struct tcp_info *info_at(const struct listing *listing, size_t i)
{
	return (const void *)((const char *)listing->infos.of + i * INFO_BYTES);
}

static bool list(struct subflows *subflows, struct listing *listing)
{
	struct mptcp_subflow_addrs *ends = listing->addresses.of;
	int fd = subflows->fd;

	if (!subflows->plain_tcp && ask(fd, MPTCP_TCPINFO, &listing->infos.header, INFO_BYTES) &&
	    ask(fd, MPTCP_SUBFLOW_ADDRS, &listing->addresses.header, sizeof(*ends))) {
		listing->count = MIN(listing->infos.header.num_subflows, MAX_LISTED);
		/* A subflow may come or go between the two. */
		return listing->infos.header.num_subflows == listing->addresses.header.num_subflows;
	}
	subflows->plain_tcp = subflows->plain_tcp || socket_is_plain_tcp(fd);
	listing->count = !getsockopt(fd, IPPROTO_TCP, TCP_INFO, listing->infos.of, &(socklen_t){ INFO_BYTES }) &&
			 !getsockname(fd, &ends->sa_local, &(socklen_t){ sizeof(ends->ss_local) }) &&
			 !getpeername(fd, &ends->sa_remote, &(socklen_t){ sizeof(ends->ss_remote) });
	return subflows->plain_tcp;
}

static struct reading reading_from(const struct tcp_info *info)
{
	return (struct reading){
		.sent_bytes = info->tcpi_bytes_sent - info->tcpi_bytes_retrans,
		.acked_bytes = info->tcpi_bytes_acked,
		.received_bytes = info->tcpi_bytes_received,
		.pace_bytes_per_s = info->tcpi_pacing_rate,
		.unsent_bytes = info->tcpi_notsent_bytes,
		.window_segments = info->tcpi_snd_cwnd,
		.advertised_mss = info->tcpi_advmss,
		.delivered = info->tcpi_delivered,
		.rtt_us = info->tcpi_rtt,
		.rtt_variance_us = info->tcpi_rttvar,
		.min_rtt_us = info->tcpi_min_rtt == UINT32_MAX ? info->tcpi_rtt : info->tcpi_min_rtt,
		.in_flight = info->tcpi_unacked,
		.probed = info->tcpi_probes,
	};
}

/* Finds the subflow's record, or makes one. NULL if there is no room. */
static struct subflow *record_of(struct subflows *subflows, const struct mptcp_subflow_addrs *ends)
{
	struct place local = place_from(&ends->ss_local), remote = place_from(&ends->ss_remote);
	struct tuple tuple = { local.address, remote.address, htons(local.port), htons(remote.port) };

	FOR_EACH_SUBFLOW(subflow, subflows)
		if (same_tuple(&subflow->tuple, &tuple))
			return subflow;
	for (struct subflow *subflow = subflows->all; subflow < subflows->all + MAX_SUBFLOWS; subflow++) {
		if (!subflow->used) {
			*subflow = (struct subflow){ .used = true, .tuple = tuple };
			return subflow;
		}
	}
	return NULL;
}

static void keep_if_same(const struct subflow_facts *facts, void *context)
{
	struct subflow *subflow = context;

	if (same_tuple(&facts->tuple, &subflow->tuple))
		subflow->facts = *facts;
}

static void learn_facts(const struct subflows *subflows, struct subflow *subflow, uint64_t now_us)
{
	struct subflow_facts facts;

	if (subflows->plain_tcp) {
		subflow->facts.fully_established = true;
	} else if (now_us >= subflow->facts_due_us) {
		subflow->facts_due_us = now_us + FACTS_INTERVAL_US;
		if (diag_find(&subflow->tuple, subflow->facts.ifindex, &facts))
			subflow->facts = facts;
		else if (!subflow->facts.token) /* It is bound to an interface, and only the whole list tells which. */
			diag_list(keep_if_same, subflow);
		subflow->address_id = subflows->at_hub ? subflow->facts.remote_id : subflow->facts.local_id;
	}
}

static void refresh(struct subflows *subflows, uint64_t now_us)
{
	static struct listing listing;
	bool seen[MAX_SUBFLOWS] = { 0 };

	if (!list(subflows, &listing))
		return;
	for (size_t i = 0; i < listing.count; i++) {
		const struct tcp_info *info = info_at(&listing, i);
		struct subflow *subflow;

		if (info->tcpi_state != STATE_ESTABLISHED || !(subflow = record_of(subflows, &listing.addresses.of[i])))
			continue;
		seen[subflow - subflows->all] = true;
		subflow->reading = reading_from(info);
		learn_facts(subflows, subflow, now_us);
	}
	subflows->count = 0;
	for (size_t i = 0; i < MAX_SUBFLOWS; i++)
		subflows->count += subflows->all[i].used = seen[i];
}

bool subflow_works(const struct subflow *subflow)
{
	return subflow->facts.fully_established && !subflow->stranded && !meter_is_silent(&subflow->meter);
}

static bool is_backup(const struct subflow *subflow)
{
	return subflow->facts.backup || subflow->facts.peer_backup;
}

bool subflow_carries(const struct subflows *subflows, const struct subflow *subflow)
{
	FOR_EACH_SUBFLOW(other, subflows)
		if (is_backup(subflow) && !is_backup(other) && other->facts.fully_established)
			return false;
	return subflow->facts.fully_established || subflows->count == 1;
}

static bool another_link_works(const struct subflows *subflows, const struct subflow *subflow)
{
	FOR_EACH_SUBFLOW(other, subflows)
		if (other->address_id != subflow->address_id && subflow_works(other))
			return true;
	return false;
}

/*
 * Linux would keep a dead subflow for 15 minutes, and take seconds to resend what it holds by another. Closing it does
 * that at once. No word of this gets through on a dead link, so each end does it by itself.
 */
static void end(const struct subflow *subflow)
{
	static bool unable;
	int error = unable ? 0 : diag_abort(&subflow->facts);

	if (error == -EOPNOTSUPP) {
		unable = true;
		log_notice("the kernel cannot end a dead subflow (CONFIG_INET_DIAG_DESTROY), so failed links are left slowly");
	} else if (!unable) {
		log_step(subflow->facts.token, &subflow->tuple, "ending a dead subflow: %s", error ? strerror(-error) : "done");
	}
}

void subflows_measure(struct subflows *subflows, uint64_t now_us)
{
	refresh(subflows, now_us);
	FOR_EACH_SUBFLOW(subflow, subflows)
		meter_update(&subflow->meter, &subflow->reading, now_us);
	FOR_EACH_SUBFLOW(subflow, subflows)
		if (subflow->facts.fully_established && !subflow_works(subflow) && another_link_works(subflows, subflow))
			end(subflow);
}

struct allowance subflows_allowance(struct subflows *subflows, uint64_t late_us, uint64_t now_us)
{
	struct carrier carriers[MAX_SUBFLOWS];
	int unassigned_bytes = 0;
	size_t count = 0;

	refresh(subflows, now_us);
	if (!subflows->plain_tcp)
		ioctl(subflows->fd, SIOCOUTQNSD, &unassigned_bytes);
	FOR_EACH_SUBFLOW(subflow, subflows)
		if (subflow_carries(subflows, subflow))
			carriers[count++] = (struct carrier){ &subflow->reading, subflow->meter.delay_us };
	return meter_allowance(carriers, count, MAX(unassigned_bytes, 0), late_us);
}

struct path subflows_path(const struct subflows *subflows)
{
	struct path path = { .backlogged = true };

	FOR_EACH_SUBFLOW(subflow, subflows) {
		if (!subflow_carries(subflows, subflow))
			continue;
		path.rtt_us = MAX(path.rtt_us, subflow->reading.min_rtt_us);
		path.delay_us = MAX(path.delay_us, subflow->meter.delay_us);
		path.backlogged &= subflow->reading.unsent_bytes > 0;
		path.queueing |= meter_sees_queue(&subflow->meter);
		path.swollen |= subflow->reading.rtt_us > subflow->reading.min_rtt_us + subflow->reading.min_rtt_us / 2;
		path.pausing |= subflow->reading.window_segments <= BBR_LEAST_WINDOW;
		path.delivered += subflow->reading.delivered;
	}
	return path;
}
