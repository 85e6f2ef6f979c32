// SPDX-License-Identifier: Apache-2.0
#include "device.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/if_tun.h>
#include <linux/rtnetlink.h>

#include "log.h"
#include "netlink.h"

#define TUN_PATH "/dev/net/tun"
#define DEVICE_QUEUE_PACKETS 4096 /* only for bursts: we empty it at once, into queues that we manage */

static struct mnl_socket *requests;
static int ifindex;

static bool succeeds(struct nlmsghdr *request)
{
	return !(errno = -netlink_request(requests, request, NULL, NULL));
}

static bool bring_up(int mtu)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_NEWLINK, 0);
	struct ifinfomsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*header = (struct ifinfomsg){ .ifi_index = ifindex, .ifi_flags = IFF_UP, .ifi_change = IFF_UP };
	mnl_attr_put_u32(request, IFLA_MTU, mtu);
	mnl_attr_put_u32(request, IFLA_TXQLEN, DEVICE_QUEUE_PACKETS);
	return succeeds(request) || log_error("cannot bring the device up: %m");
}

static bool send_address(const struct prefix *address)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_NEWADDR, NLM_F_CREATE | NLM_F_EXCL);
	struct ifaddrmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*header = (struct ifaddrmsg){ address->ipv6 ? AF_INET6 : AF_INET, address->bits, IFA_F_NODAD, RT_SCOPE_UNIVERSE, ifindex };
	mnl_attr_put(request, IFA_LOCAL, address->ipv6 ? 16 : 4, address->bytes);
	return succeeds(request);
}

/*
 * IPv4's dummy address and one of IPv6's discard prefix, which no hub accepts. Where a terminal has no better source
 * for its own packets, it would take a link's address, and send them by that link. A family may be switched off.
 */
static void add_dummies(const struct settings *settings)
{
	static const struct prefix dummies[] = { { false, 32, { 192, 0, 0, 8 } }, { true, 128, { 1, [15] = 1 } } };
	bool has_family[2] = { false, false };

	for (size_t i = 0; i < settings->address_count; i++)
		has_family[settings->addresses[i].ipv6] = true;
	for (int ipv6 = false; ipv6 <= true; ipv6++)
		if (!has_family[ipv6])
			send_address(&dummies[ipv6]);
}

static bool set_up(int fd, const struct settings *settings)
{
	struct ifreq request = { .ifr_flags = (short)(IFF_TUN | IFF_NO_PI | IFF_TUN_EXCL) };
	char text[PREFIX_TEXT_BYTES];

	strcpy(request.ifr_name, settings->device);
	if (ioctl(fd, TUNSETIFF, &request))
		return log_error("cannot make the device %s: %s", settings->device,
				 errno == EBUSY ? "an interface has that name already" : strerror(errno));
	ifindex = if_nametoindex(settings->device);
	if (!(requests = netlink_open(NETLINK_ROUTE)))
		return log_error("cannot open a routing netlink socket: %m");
	if (!bring_up(settings->mtu))
		return false;
	for (size_t i = 0; i < settings->address_count; i++)
		if (!send_address(&settings->addresses[i]))
			return log_error("cannot give the device the address %s: %m", prefix_text(&settings->addresses[i], text));
	if (settings->link_count && settings->routes)
		add_dummies(settings);
	return true;
}

int device_open(const struct settings *settings)
{
	int fd = open(TUN_PATH, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		log_error("cannot open " TUN_PATH ": %m");
	else if (set_up(fd, settings))
		return fd;
	else
		close(fd);
	return -1;
}

/* Renewing adds a route that should be there, in case it could not be added before. */
enum change { ADD, RENEW, REMOVE };

static bool change_route(const struct prefix *prefix, enum change change)
{
	bool add = change != REMOVE;
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	uint16_t flags = add ? NLM_F_CREATE | NLM_F_EXCL : 0;
	struct nlmsghdr *request = netlink_begin(buffer, add ? RTM_NEWROUTE : RTM_DELROUTE, flags);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	char text[PREFIX_TEXT_BYTES];

	/* Two halves win over the links' default routes, and leave those in place for the subflows. */
	if (!prefix->bits)
		return change_route(&(struct prefix){ prefix->ipv6, 1, { 0 } }, change) &&
		       change_route(&(struct prefix){ prefix->ipv6, 1, { 0x80 } }, change);
	*header = (struct rtmsg){ .rtm_family = prefix->ipv6 ? AF_INET6 : AF_INET, .rtm_dst_len = prefix->bits,
				  .rtm_table = RT_TABLE_MAIN, .rtm_protocol = RTPROT_STATIC, .rtm_scope = RT_SCOPE_LINK,
				  .rtm_type = RTN_UNICAST };
	mnl_attr_put(request, RTA_DST, prefix->ipv6 ? 16 : 4, prefix->bytes);
	mnl_attr_put_u32(request, RTA_OIF, ifindex);
	prefix_text(prefix, text);
	return succeeds(request) || !add || (change == RENEW && errno == EEXIST) ||
	       log_error("cannot route %s to the device: %s", text,
			 errno == EEXIST ? "it has a route already. Remove that, or set 'routes = no'" : strerror(errno));
}

/* One of the device's own addresses may have brought the route with it. */
static bool is_routed(const struct config *config, const struct prefix *prefix)
{
	for (size_t i = 0; i < config->settings.address_count; i++) {
		struct prefix network = prefix_network(&config->settings.addresses[i]);

		if (prefix_equal(&network, prefix))
			return true;
	}
	return false;
}

static bool claims(const struct config *config, const struct prefix *prefix)
{
	const struct claim *found = config ? claims_find(config->claims, config->claim_count, prefix) : NULL;

	return found && prefix_equal(&found->prefix, prefix);
}

bool device_route(const struct config *from, const struct config *to)
{
	bool done = true;

	if (!to->settings.routes)
		return true;
	for (size_t i = 0; from && i < from->claim_count; i++)
		if (!claims(to, &from->claims[i].prefix) && !is_routed(from, &from->claims[i].prefix))
			change_route(&from->claims[i].prefix, REMOVE);
	for (size_t i = 0; i < to->claim_count; i++)
		if (!is_routed(to, &to->claims[i].prefix))
			done &= change_route(&to->claims[i].prefix, claims(from, &to->claims[i].prefix) ? RENEW : ADD);
	return done;
}
