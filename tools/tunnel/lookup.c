// SPDX-License-Identifier: Apache-2.0
#include "lookup.h"

#define CARES_NO_DEPRECATED /* the successors are too new for Debian 12 */
#include <ares.h>
#include <net/if.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "routing.h"

#define ANSWER_TIMEOUT_MS 1500 /* more than a satellite's round trip */
#define TRIES 2
#define LOOKUP_TIMEOUT_US (12 * US_PER_S)
#define ADDRESSES_PER_FAMILY 2 /* from one answer, so that it leaves room for the others */
#define MAX_SERVERS (MAX_NAME_SERVERS + 2)
#define RESOLVED_SERVERS "/run/systemd/resolve/resolv.conf" /* those behind systemd-resolved's stub */

struct lookup {
	struct answers answers;
	size_t count, pending;
	ares_channel channels[1 + MAX_UPLINKS];
	uint64_t deadline_us;
};

struct servers {
	int ifindex;
	size_t count;
	struct ares_addr_port_node all[MAX_SERVERS];
};

static void add_answer(struct answers *answers, struct address address)
{
	static const uint8_t none[16];
	int family = address_family(&address);

	for (size_t i = 0; i < answers->count; i++)
		if (same_address(&answers->addresses[i], &address))
			return;
	/* Filters answer with the unspecified address, which would be this host. */
	if (answers->count < MAX_HUB_ADDRESSES && memcmp(address_start(&address, family), none, address_bytes(family)))
		answers->addresses[answers->count++] = address;
}

static void on_result(void *context, int status, int timeouts __attribute__((unused)), struct ares_addrinfo *result)
{
	struct lookup *lookup = context;

	lookup->pending--;
	if (status == ARES_ENOTFOUND || status == ARES_ENODATA || status == ARES_SUCCESS)
		lookup->answers.error = "the name has no address";
	if (!result)
		return;
	/* More links have IPv4, and a link without the hub's family is of no use. */
	for (int ipv6 = false; ipv6 <= true; ipv6++) {
		int taken = 0;

		for (const struct ares_addrinfo_node *node = result->nodes; node; node = node->ai_next)
			if (node->ai_family == (ipv6 ? AF_INET6 : AF_INET) && taken++ < ADDRESSES_PER_FAMILY)
				add_answer(&lookup->answers, place_from(node->ai_addr).address);
	}
	ares_freeaddrinfo(result);
}

static void add_server(struct servers *servers, const struct place *place)
{
	int family = address_family(&place->address);
	struct ares_addr_port_node node = { .family = family, .udp_port = place->port, .tcp_port = place->port };

	memcpy(&node.addr, address_start(&place->address, family), address_bytes(family));
	for (size_t i = 0; i < servers->count; i++)
		if (servers->all[i].family == family && !memcmp(&servers->all[i].addr, &node.addr, address_bytes(family)))
			return;
	if (servers->count == MAX_SERVERS)
		return;
	if (servers->count)
		servers->all[servers->count - 1].next = &servers->all[servers->count];
	servers->all[servers->count++] = node;
}

static bool is_loopback(const struct address *address)
{
	return address_family(address) == AF_INET ? ntohl(address->words[3]) >> 24 == IN_LOOPBACKNET :
						    !memcmp(address, &in6addr_loopback, sizeof(*address));
}

/* From that file, or with NULL from the usual one. */
static void add_hosts_servers(struct servers *servers, char *path)
{
	struct ares_options options = { .resolvconf_path = path };
	struct ares_addr_port_node *first = NULL;
	ares_channel channel;

	if ((path && access(path, R_OK)) || ares_init_options(&channel, &options, path ? ARES_OPT_RESOLVCONF : 0))
		return;
	ares_get_servers_ports(channel, &first);
	for (const struct ares_addr_port_node *node = first; node && servers->count < MAX_NAME_SERVERS; node = node->next) {
		struct place place = { address_from(node->family, &node->addr), node->udp_port };

		if (!is_loopback(&place.address))
			add_server(servers, &place);
	}
	ares_free_data(first);
	ares_destroy(channel);
}

static void add_router(const struct fib_route *route, void *context)
{
	struct servers *servers = context;

	if (route->table == RT_TABLE_MAIN && !route->bits && route->ifindex == servers->ifindex &&
	    address_is_set(&route->gateway))
		add_server(servers, &(struct place){ route->gateway, DNS_PORT });
}

/* By that interface, or with 0 as any program of this host would. */
static void ask(struct lookup *lookup, const char *name, const struct settings *settings, int ifindex)
{
	struct ares_options options = { .timeout = ANSWER_TIMEOUT_MS, .tries = TRIES };
	struct ares_addrinfo_hints hints = { .ai_flags = ARES_AI_NOSORT, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM };
	struct servers servers = { .ifindex = ifindex };
	char interface[IF_NAMESIZE] = "";
	ares_channel channel;

	for (size_t i = 0; i < settings->name_server_count; i++)
		add_server(&servers, &settings->name_servers[i]);
	if (ifindex && !settings->name_server_count) {
		add_hosts_servers(&servers, NULL);
		add_hosts_servers(&servers, RESOLVED_SERVERS);
		/* The host's may all lie behind the hub, and most modems forward names. */
		fib_visit_routes(add_router, &servers);
	}
	if ((ifindex && (!servers.count || !if_indextoname(ifindex, interface))) ||
	    ares_init_options(&channel, &options, ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES))
		return;
	if (servers.count && ares_set_servers_ports(channel, servers.all)) {
		ares_destroy(channel);
		return;
	}
	ares_set_local_dev(channel, interface);
	lookup->channels[lookup->count++] = channel;
	lookup->pending++;
	ares_getaddrinfo(channel, name, NULL, &hints, on_result, lookup);
}

struct lookup *lookup_begin(const char *name, const struct settings *settings, const struct links *links, uint64_t now_us)
{
	struct lookup *lookup = calloc(1, sizeof(*lookup));

	if (!lookup)
		return NULL;
	lookup->deadline_us = now_us + LOOKUP_TIMEOUT_US;
	lookup->answers.error = "no name server answers";
	ask(lookup, name, settings, 0);
	/* The hosts file has answered already, if it knows the name. */
	FOR_EACH_LINK(link, links) {
		int ifindex = routing_interface_under(link->view.name) ?: (int)if_nametoindex(link->view.name);

		if (!lookup->answers.count && ifindex && !link->any && !link->bar)
			ask(lookup, name, settings, ifindex);
	}
	return lookup;
}

static void serve(ares_channel channel)
{
	ares_socket_t sockets[ARES_GETSOCK_MAXNUM];
	unsigned wanted = ares_getsock(channel, sockets, ARES_GETSOCK_MAXNUM);

	for (int i = 0; i < ARES_GETSOCK_MAXNUM; i++) {
		bool reads = wanted >> i & 1, writes = wanted >> (i + ARES_GETSOCK_MAXNUM) & 1;
		struct pollfd one = { .events = (reads ? POLLIN : 0) | (writes ? POLLOUT : 0) };

		if (!one.events)
			continue;
		one.fd = sockets[i];
		if (poll(&one, 1, 0) > 0)
			ares_process_fd(channel, one.revents & ~POLLOUT ? one.fd : ARES_SOCKET_BAD,
					one.revents & POLLOUT ? one.fd : ARES_SOCKET_BAD);
	}
	/* For its timeouts. */
	ares_process_fd(channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
}

bool lookup_advance(struct lookup *lookup, uint64_t now_us)
{
	for (size_t i = 0; i < lookup->count; i++)
		serve(lookup->channels[i]);
	if (lookup->answers.count)
		lookup->deadline_us = MIN(lookup->deadline_us, now_us + ANSWER_TIMEOUT_MS * US_PER_MS);
	return !lookup->pending || now_us >= lookup->deadline_us;
}

const struct answers *lookup_answers(const struct lookup *lookup)
{
	return &lookup->answers;
}

void lookup_end(struct lookup *lookup)
{
	for (size_t i = 0; lookup && i < lookup->count; i++)
		ares_destroy(lookup->channels[i]);
	free(lookup);
}
