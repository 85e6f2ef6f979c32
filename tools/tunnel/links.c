// SPDX-License-Identifier: Apache-2.0
#include "links.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/param.h>

#include "route.h"

/* After 3 s Linux sends the SYN without MPTCP, and if that one is answered, turns MPTCP off for an hour. */
#define DIAL_TIMEOUT_US (2800 * US_PER_MS)
#define FIRST_PAUSE_US (125 * US_PER_MS)
#define LONGEST_FAILURE_PAUSE_US (4 * US_PER_S)

void links_init(struct links *links, const struct settings *settings)
{
	*links = (struct links){ .count = MAX(settings->link_count, 1) };
	FOR_EACH_LINK(link, links) {
		link->any = !settings->link_count;
		link->view.role = settings->links[link - links->all].role;
		strcpy(link->view.name, link->any ? "any" : settings->links[link - links->all].name);
	}
}

static bool is_usable(const struct sockaddr *address, int family)
{
	const struct sockaddr_in6 *ipv6 = (const void *)address;

	return address && address->sa_family == family && (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&ipv6->sin6_addr));
}

/* Keeps the link's address for as long as the interface has it. Returns the absence. */
static const char *examine(const struct link *link, const struct ifaddrs *all, int family, struct address *address)
{
	bool exists = false, carrier = false, found = false;

	for (; all; all = all->ifa_next) {
		if (strcmp(all->ifa_name, link->view.name))
			continue;
		exists = true;
		carrier |= all->ifa_flags & IFF_RUNNING;
		if (is_usable(all->ifa_addr, family)) {
			struct place place = place_from(all->ifa_addr);

			if (!found || same_address(&place.address, &link->address))
				*address = place.address;
			found = true;
		}
	}
	if (!exists || !carrier)
		return exists ? "it is down or has no carrier" : "there is no such interface";
	return found ? NULL : family == AF_INET ? "it has no IPv4 address" : "it has no global IPv6 address";
}

void links_survey(struct links *links, const struct settings *settings)
{
	struct ifaddrs *all;

	if (!settings->link_count || getifaddrs(&all))
		return;
	FOR_EACH_LINK(link, links) {
		struct address address = link->address;
		const char *absence = examine(link, all, address_family(&settings->place.address), &address);
		int ifindex = if_nametoindex(link->view.name);

		if (absence == link->absence && ifindex == link->ifindex && same_address(&address, &link->address))
			continue;
		watch_close(&link->dial);
		link->absence = absence;
		link->ifindex = ifindex;
		link->address = address;
		link->reach = REACH_UNKNOWN;
		link->dial_due_us = link->strips_until_us = link->setbacks = 0;
		link->misleads = link->may_join = false;
	}
	freeifaddrs(all);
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

void link_fail(struct link *link, const char *cause, uint64_t now_us)
{
	snprintf(link->failure, sizeof(link->failure), "%s", cause);
	watch_close(&link->dial);
	link->reach = REACH_NONE;
	link_set_back(link, LONGEST_FAILURE_PAUSE_US, now_us);
}

/*
 * A first subflow stays on the connection's list when it dies. If it was bound to an address, it keeps that, and Linux
 * then gives it every change of priority that is meant for its successor. So the address is bound only where source
 * routing is the only way.
 */
static bool needs_source(const struct link *link, const struct place *hub)
{
	struct address none = address_from(address_family(&hub->address), &in6addr_any);
	struct route route;

	return !link->any && !route_find(&none, &hub->address, link->ifindex, &route);
}

void link_dial(struct link *link, const struct settings *settings, uint64_t now_us)
{
	const struct address *source = needs_source(link, &settings->place) ? &link->address : NULL;

	link->dial_due_us = now_us + DIAL_TIMEOUT_US;
	if (!watch_open(&link->dial, socket_dial(&settings->place, link->ifindex, source, settings->congestion_control), true))
		link_fail(link, strerror(errno), now_us);
}

int link_dialled(struct link *link, uint64_t now_us)
{
	struct sockaddr_storage local = { 0 };
	struct tcp_info info = { 0 };
	int error = 0;

	if (!watch_take(&link->dial)) {
		if (link->dial.open && now_us >= link->dial_due_us) {
			link_fail(link, "no answer", now_us);
			/* The wait for the answer was pause enough, and a link that returns should be found at once. */
			link->dial_due_us = link->setbacks = 0;
		}
		return -1;
	}
	getsockopt(link->dial.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	if (error || getsockname(link->dial.fd, (struct sockaddr *)&local, &(socklen_t){ sizeof(local) })) {
		link_fail(link, strerror(error ?: errno), now_us);
		return -1;
	}
	link->address = place_from(&local).address;
	getsockopt(link->dial.fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	link->view.rtt_us = info.tcpi_rtt;
	link->reach = now_us < link->strips_until_us || socket_is_plain_tcp(link->dial.fd) ? REACH_PLAIN_TCP : REACH_MPTCP;
	return watch_release(&link->dial);
}
