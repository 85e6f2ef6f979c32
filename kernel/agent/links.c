// SPDX-License-Identifier: Apache-2.0
#include "links.h"

#include <linux/if.h>
#include <linux/rtnetlink.h>

#include "counters.h"
#include "fib.h"
#include "log.h"
#include "netlink.h"
#include "scope.h"

struct survey {
	struct {
		int index;
		bool usable;
		int address_count;
		bool has_temporary[2]; /* a public address, a private one */
	} links[MAX_INTERFACES];
	struct host_addresses host;
};

static struct settings *settings;
static interface_handler handle_replaced;
static int notices = -1;
static struct host_addresses current;
static bool changed;

bool links_start(struct settings *chosen, interface_handler on_replaced)
{
	settings = chosen;
	handle_replaced = on_replaced;
	if ((notices = fib_watch()) < 0)
		return log_error("cannot open a routing netlink socket: %m");
	links_refresh();
	return true;
}

int links_fd(void)
{
	return notices;
}

bool links_changed(void)
{
	return changed |= fib_changed(notices);
}

static int read_link(const struct nlmsghdr *message, void *context)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	struct survey *survey = context;

	for (int i = 0; i < settings->interface_count; i++) {
		const struct interface *interface = &settings->interfaces[i];
		const char *name = netlink_payload(&found, IFLA_IFNAME, strlen(interface->name) + 1);

		/* The index counts too: the interface may have been given by an alternative name, or been renamed. */
		if (header->ifi_index == interface->index ||
		    (!survey->links[i].index && name && !strcmp(name, interface->name))) {
			survey->links[i].index = header->ifi_index;
			survey->links[i].usable = header->ifi_flags & IFF_LOWER_UP;
		}
	}
	return MNL_CB_OK;
}

/* The position in the settings of the usable interface with that index, or -1. */
static int position_of(const struct survey *survey, int ifindex)
{
	for (int i = 0; i < settings->interface_count; i++)
		if (survey->links[i].usable && survey->links[i].index == ifindex)
			return i;
	return -1;
}

static int read_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found = netlink_attributes(message, sizeof(*header));
	bool ipv6 = header->ifa_family == AF_INET6;
	/* On a point-to-point link IFA_ADDRESS is the other end. */
	const void *bytes =
		netlink_payload(&found, found.of[IFA_LOCAL] ? IFA_LOCAL : IFA_ADDRESS, address_bytes(header->ifa_family));
	struct survey *survey = context;
	int position = position_of(survey, header->ifa_index);
	struct local_address new;

	if (position < 0 || !bytes || (!ipv6 && header->ifa_family != AF_INET) || header->ifa_scope != RT_SCOPE_UNIVERSE ||
	    header->ifa_flags & IFA_F_DADFAILED)
		return MNL_CB_OK;
	new = (struct local_address){
		.address = address_from(header->ifa_family, bytes),
		.ifindex = header->ifa_index,
		.deprecated = header->ifa_flags & IFA_F_DEPRECATED,
		.temporary = ipv6 && header->ifa_flags & IFA_F_TEMPORARY,
		.backup = settings->interfaces[position].backup,
		.share = MAX_ADDRESSES / settings->interface_count ?: 1,
	};
	/* One that is still tentative is worth the wait. */
	survey->links[position].has_temporary[scope_is_private(&new.address)] |= new.temporary && !new.deprecated;
	if (header->ifa_flags & IFA_F_TENTATIVE)
		return MNL_CB_OK;
	if (survey->links[position].address_count++ < MAX_HOST_ADDRESSES / settings->interface_count)
		survey->host.addresses[survey->host.count++] = new;
	else
		counters.addresses_ignored++;
	return MNL_CB_OK;
}

static void conceal_lasting_addresses(struct survey *survey)
{
	for (struct local_address *each = survey->host.addresses; each < survey->host.addresses + survey->host.count; each++)
		each->concealed = address_family(&each->address) == AF_INET6 && !each->temporary &&
				  survey->links[position_of(survey, each->ifindex)].has_temporary[scope_is_private(&each->address)];
}

/* Where ids are too few for every link, a connection takes the earlier ones. */
static void keep_with_backups_last(const struct host_addresses *found)
{
	current.count = 0;
	for (int backup = false; backup <= true; backup++)
		for (size_t i = 0; i < found->count; i++)
			if (found->addresses[i].backup == backup)
				current.addresses[current.count++] = found->addresses[i];
}

void links_refresh(void)
{
	struct survey survey = { 0 };

	changed = false;
	if (netlink_route_dump(RTM_GETLINK, sizeof(struct ifinfomsg), read_link, &survey) ||
	    netlink_route_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), read_address, &survey)) {
		counters.requests_failed++;
		return;
	}
	for (int i = 0; i < settings->interface_count; i++) {
		struct interface *interface = &settings->interfaces[i];

		if (interface->index == survey.links[i].index)
			continue;
		if (!survey.links[i].index || !host_find_interface(interface->name, interface))
			interface->index = 0;
		handle_replaced(i, interface);
	}
	conceal_lasting_addresses(&survey);
	keep_with_backups_last(&survey.host);
}

const struct host_addresses *links_addresses(void)
{
	return &current;
}

const struct local_address *links_find(const struct address *address)
{
	for (size_t i = 0; i < current.count; i++)
		if (same_address(&current.addresses[i].address, address))
			return &current.addresses[i];
	return NULL;
}

bool links_is_named(int ifindex)
{
	for (int i = 0; i < settings->interface_count; i++)
		if (settings->interfaces[i].index == ifindex)
			return true;
	return false;
}
