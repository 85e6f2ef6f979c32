// SPDX-License-Identifier: Apache-2.0
#include "endpoints.h"

#include <linux/genetlink.h>

#include "log.h"

#define MAX_JOINS 8
#define MAX_ENDPOINTS 16 /* twice what the kernel has */
/* Ours, by which we know those that a killed gateway left. They rotate, so a late REMOVE_ADDR hits no new subflow. */
#define FIRST_ID 200
#define IDS 50

struct entry {
	struct address address;
	struct endpoint endpoint; /* without its address */
};

struct table {
	size_t count;
	struct entry entries[MAX_ENDPOINTS];
};

static struct table set_aside;
static uint32_t earlier_joins;
static bool raised;

static int command(uint8_t what, const struct endpoint *endpoint)
{
	return pm_command(what, 0, address_family(endpoint->address), endpoint, NULL);
}

static int command_on(uint8_t what, struct entry *entry)
{
	entry->endpoint.address = &entry->address;
	return command(what, &entry->endpoint);
}

static int set_join_limit(uint32_t joins)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, MPTCP_PM_CMD_SET_LIMITS);

	mnl_attr_put_u32(request, MPTCP_PM_ATTR_SUBFLOWS, joins);
	return pm_send(request, NULL, NULL);
}

bool endpoints_start(void)
{
	int error = pm_kernel_join_limit(&earlier_joins);

	if (!error && earlier_joins < MAX_JOINS)
		raised = !(error = set_join_limit(MAX_JOINS));
	return !error || log_error("cannot raise MPTCP's limit of subflows: %s", strerror(-error));
}

void endpoints_stop(void)
{
	for (size_t i = 0; i < set_aside.count; i++)
		command_on(MPTCP_PM_CMD_ADD_ADDR, &set_aside.entries[i]);
	if (raised)
		set_join_limit(earlier_joins);
}

static int read_entry(const struct nlmsghdr *message, void *context)
{
	struct attributes all = netlink_attributes(message, GENL_HDRLEN), found = netlink_nested(all.of[MPTCP_PM_ATTR_ADDR]);
	const void *ipv4 = netlink_payload(&found, MPTCP_PM_ADDR_ATTR_ADDR4, sizeof(struct in_addr));
	const void *ipv6 = netlink_payload(&found, MPTCP_PM_ADDR_ATTR_ADDR6, sizeof(struct in6_addr));
	struct table *table = context;

	if ((ipv4 || ipv6) && table->count < MAX_ENDPOINTS)
		table->entries[table->count++] = (struct entry){
			address_from(ipv4 ? AF_INET : AF_INET6, ipv4 ?: ipv6),
			{ .port = htons(netlink_number(&found, MPTCP_PM_ADDR_ATTR_PORT)),
			  .id = netlink_number(&found, MPTCP_PM_ADDR_ATTR_ID),
			  .flags = netlink_number(&found, MPTCP_PM_ADDR_ATTR_FLAGS),
			  .ifindex = netlink_number(&found, MPTCP_PM_ADDR_ATTR_IF_IDX) },
		};
	return MNL_CB_OK;
}

static struct table list(void)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, MPTCP_PM_CMD_GET_ADDR);
	struct table table = { 0 };

	request->nlmsg_flags |= NLM_F_DUMP;
	pm_send(request, read_entry, &table);
	return table;
}

void endpoints_claim(const struct address *address)
{
	struct table table = list();

	for (struct entry *entry = table.entries; entry < table.entries + table.count; entry++) {
		bool leftover = entry->endpoint.id >= FIRST_ID && entry->endpoint.id < FIRST_ID + IDS;

		if (same_address(&entry->address, address) && !command_on(MPTCP_PM_CMD_DEL_ADDR, entry) && !leftover &&
		    !(entry->endpoint.flags & MPTCP_PM_ADDR_FLAG_IMPLICIT) && set_aside.count < MAX_ENDPOINTS)
			set_aside.entries[set_aside.count++] = *entry;
	}
}

static bool is_taken(const struct table *table, uint8_t id)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->entries[i].endpoint.id == id)
			return true;
	return false;
}

int endpoint_add(struct endpoint *endpoint)
{
	static unsigned turn;
	struct table table;
	int error;

	endpoints_claim(endpoint->address);
	table = list();
	do
		endpoint->id = FIRST_ID + turn++ % IDS;
	while (is_taken(&table, endpoint->id));
	if ((error = command(MPTCP_PM_CMD_ADD_ADDR, endpoint)))
		endpoint->id = 0;
	return error;
}

void endpoint_remove(struct endpoint *endpoint)
{
	if (endpoint->id)
		command(MPTCP_PM_CMD_DEL_ADDR, endpoint);
	endpoint->id = 0;
}

/* Linux sends MP_PRIO once, and only when the flag changes. */
void endpoint_set_backup(struct endpoint *endpoint, bool backup)
{
	do {
		endpoint->flags ^= MPTCP_PM_ADDR_FLAG_BACKUP;
		command(MPTCP_PM_CMD_SET_FLAGS, endpoint);
	} while (backup != !!(endpoint->flags & MPTCP_PM_ADDR_FLAG_BACKUP));
}
