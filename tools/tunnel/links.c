// SPDX-License-Identifier: Apache-2.0
#include "links.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "kernel.h"
#include "path_manager.h"
#include "route.h"

/* After 3 s Linux sends the SYN without MPTCP, and if that one is answered, turns MPTCP off for an hour. */
#define DIAL_TIMEOUT_US (2800 * US_PER_MS)
#define STRIPPING_MEMORY_US (600 * US_PER_S)
#define FIRST_PAUSE_US (125 * US_PER_MS)

void links_init(struct links *links, const struct settings *settings)
{
	*links = (struct links){ .count = MAX(settings->link_count, 1) };
	FOR_EACH_LINK(link, links) {
		link->any = !settings->link_count;
		link->view.role = settings->links[link - links->all].role;
		link->metered = settings->links[link - links->all].metered;
		link->copies = link->any || settings->links[link - links->all].copies;
		strcpy(link->view.name, link->any ? "any" : settings->links[link - links->all].name);
	}
}

static bool is_usable(const struct sockaddr *address, int family)
{
	const struct sockaddr_in6 *ipv6 = (const void *)address;

	return address && address->sa_family == family && (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&ipv6->sin6_addr));
}

/* Takes the `preferred` address if the interface has it, or else its first. Returns the absence. */
static const char *examine(const struct link *link, const struct ifaddrs *all, int family, const struct address *preferred,
			   struct address *address)
{
	bool exists = false, carrier = false, found = false;

	for (; all; all = all->ifa_next) {
		if (strcmp(all->ifa_name, link->view.name))
			continue;
		exists = true;
		carrier |= all->ifa_flags & IFF_RUNNING;
		if (is_usable(all->ifa_addr, family)) {
			struct place place = place_from(all->ifa_addr);

			if (!found || same_address(&place.address, preferred))
				*address = place.address;
			found = true;
		}
	}
	if (!exists || !carrier)
		return exists ? "it is down or has no carrier" : "there is no such interface";
	return found ? NULL : family == AF_INET ? "it has no IPv4 address" : "it has no global IPv6 address";
}

/* A link keeps an address that works. Otherwise the kernel knows which are deprecated, and which fit the hub's scope. */
static void look_at(struct link *link, const struct ifaddrs *all, const struct place *hub)
{
	struct address preferred = link->address;
	struct route route;

	link->ifindex = if_nametoindex(link->view.name);
	if (!link->works && link->ifindex && !socket_source_for(hub, link->ifindex, &preferred))
		preferred = link->address;
	link->absence = examine(link, all, address_family(&hub->address), &preferred, &link->address);
	link->routed = !link->absence && route_find(&link->address, &hub->address, 0, &route) && route.ifindex == link->ifindex;
}

static void find_twins(struct links *links)
{
	FOR_EACH_LINK(link, links) {
		link->twinned = link->shadowed = false;
		FOR_EACH_LINK(other, links) {
			if (other != link && !other->absence && same_address(&other->address, &link->address)) {
				link->twinned = true;
				link->shadowed |= other->routed;
			}
		}
	}
}

static bool filters_strictly(const struct link *link)
{
	char path[64], own[8] = "", all[8] = "";

	snprintf(path, sizeof(path), SYSCTL("ipv4/conf/%.15s/rp_filter"), link->view.name);
	kernel_read(path, own, sizeof(own));
	kernel_read(SYSCTL("ipv4/conf/all/rp_filter"), all, sizeof(all));
	return address_family(&link->address) == AF_INET && MAX(atoi(own), atoi(all)) == 1;
}

/* Linux before 6.12 cannot bind a join to an interface, so there the address alone must lead to it. */
static const char *routing_absence(const struct link *link, const struct place *hub)
{
	struct route route;

	if (link->routed)
		return NULL;
	if (!route_find(&link->address, &hub->address, link->ifindex, &route))
		return "it has no route to the hub";
	if (!kernel_is_at_least(6, 12))
		return link->twinned ? "another link has the same address, which needs Linux 6.12: renumber one modem's network" :
				       "a rule makes its packets leave by another interface: see 'ip rule'";
	if (filters_strictly(link))
		return "its address is routed by another interface, so a strict rp_filter drops all answers: set that to 2";
	return NULL;
}

static void forget(struct link *link)
{
	watch_close(&link->dial);
	link->reach = REACH_UNKNOWN;
	link->dial_due_us = link->strips_until_us = link->setbacks = link->failures = 0;
	link->misleads = link->may_join = link->dial_is_plain = false;
	link->dropping = DROPPING_UNSEEN;
	*link->join_failure = '\0';
	link->narrowing = (struct narrowing){ 0 };
}

void links_forget(struct links *links)
{
	FOR_EACH_LINK(link, links)
		forget(link);
}

void links_survey(struct links *links, const struct settings *settings, bool is_kept)
{
	struct links before = *links;
	struct ifaddrs *all;

	if (links->hubless || !settings->link_count) {
		FOR_EACH_LINK(link, links)
			link->absence = link->bar ?: links->hubless;
		return;
	}
	if (getifaddrs(&all))
		return;
	FOR_EACH_LINK(link, links)
		look_at(link, all, &settings->place);
	freeifaddrs(all);
	find_twins(links);
	FOR_EACH_LINK(link, links) {
		const struct link *was = &before.all[link - links->all];

		if (is_kept && !link->absence)
			link->absence = routing_absence(link, &settings->place);
		link->absence = link->bar ?: link->absence;
		if (link->absence != was->absence || link->ifindex != was->ifindex || !same_address(&link->address, &was->address))
			forget(link);
	}
}

void links_hurry(struct links *links)
{
	FOR_EACH_LINK(link, links)
		if (!link->dial.open)
			link->dial_due_us = 0;
}

void link_set_back(struct link *link, uint64_t longest_us, uint64_t now_us)
{
	link->dial_due_us = now_us + MIN(FIRST_PAUSE_US << MIN(link->setbacks, 16), longest_us);
	link->setbacks++;
}

void link_worked(struct link *link, bool plain_tcp, uint64_t now_us)
{
	if (!plain_tcp)
		link->strips_until_us = 0;
	else if (link->reach == REACH_MPTCP)
		link->strips_until_us = now_us + STRIPPING_MEMORY_US;
	link->misleads = false;
	link->failures = 0;
	link->reach = plain_tcp ? REACH_PLAIN_TCP : REACH_MPTCP;
}

void link_fail(struct link *link, const char *cause, uint64_t now_us)
{
	snprintf(link->failure, sizeof(link->failure), "%s", cause);
	watch_close(&link->dial);
	link->reach = REACH_NONE;
	link->failures++;
	link_set_back(link, LONGEST_FAILURE_PAUSE_US, now_us);
}

/* Joins may inherit the interface that the connection is bound to, so it is bound only if the address is not enough. */
static int dial(const struct link *link, const struct settings *settings)
{
	enum socket_kind kind = link->dial_is_own && !link->any ? SOCKET_OWN_MPTCP : SOCKET_MPTCP;

	return socket_dial(&settings->place, link->routed && !link->twinned ? 0 : link->ifindex,
			   link->any ? NULL : &link->address, settings->congestion_control, link->dial_is_plain ? SOCKET_TCP : kind);
}

void link_dial(struct link *link, const struct settings *settings, bool own, uint64_t now_us)
{
	int fd;

	link->dial_is_own = own;
	link->dial_due_us = now_us + DIAL_TIMEOUT_US;
	/* A fallback before any answer is this host's own doing. */
	if ((fd = dial(link, settings)) >= 0 && !link->dial_is_plain && socket_is_plain_tcp(fd) &&
	    path_manager_end_black_hole()) {
		socket_discard_on_close(fd);
		close(fd);
		fd = dial(link, settings);
	}
	if (!watch_open(&link->dial, fd, true))
		link_fail(link, strerror(errno), now_us);
}

static void on_no_answer(struct link *link, uint64_t now_us)
{
	if (link->dial_is_plain || link->dropping == DROPPING_UNSEEN) {
		link->dropping = DROPPING_UNSEEN;
		link_fail(link, "no answer", now_us);
		narrowing_settle(&link->narrowing, false);
	} else {
		link->dropping = DROPPING_SHOWN;
		watch_close(&link->dial);
	}
	link->dial_is_plain = !link->dial_is_plain;
	/* The wait for the answer was pause enough, and a link that returns should be found at once. */
	link->dial_due_us = link->setbacks = 0;
}

/* Whether this answer settles the test. If not, MPTCP is tried again at once. */
static bool on_answer(struct link *link)
{
	bool settles = !link->dial_is_plain || link->dropping == DROPPING_SHOWN;

	if (!link->dial_is_plain)
		link->dropping = DROPPING_UNSEEN;
	link->dial_is_plain = false;
	if (settles)
		return true;
	link->dropping = DROPPING_SUSPECTED;
	socket_discard_on_close(link->dial.fd);
	watch_close(&link->dial);
	link->dial_due_us = 0;
	return false;
}

int link_dialled(struct link *link, uint64_t now_us)
{
	struct sockaddr_storage local = { 0 };
	struct tcp_info info = { 0 };
	int error = 0;

	if (!watch_take(&link->dial)) {
		if (link->dial.open && now_us >= link->dial_due_us)
			on_no_answer(link, now_us);
		return -1;
	}
	getsockopt(link->dial.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	if (error || getsockname(link->dial.fd, (struct sockaddr *)&local, &(socklen_t){ sizeof(local) })) {
		link_fail(link, strerror(error ?: errno), now_us);
		narrowing_settle(&link->narrowing, false);
		return -1;
	}
	if (!on_answer(link))
		return -1;
	link->address = place_from(&local).address;
	getsockopt(link->dial.fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	link->view.rtt_us = info.tcpi_rtt;
	if (!link->view.subflows)
		link->narrowing.advertised_mss = info.tcpi_advmss;
	link->reach = now_us < link->strips_until_us || socket_is_plain_tcp(link->dial.fd) ? REACH_PLAIN_TCP : REACH_MPTCP;
	return watch_release(&link->dial);
}
