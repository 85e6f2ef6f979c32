// SPDX-License-Identifier: Apache-2.0
#include "pm.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>

#include "counters.h"
#include "log.h"
#include "netlink.h"
#include "systemd.h"

/* These two are newer than Debian 12's first linux/mptcp.h. */
#define EVENT_FLAG_DENY_JOIN_ID0 1
#define EVENT_FLAG_SERVER_SIDE 2

/* Thousands of events. The memory is used only while they wait. */
#define EVENT_QUEUE_BYTES (2 << 20)
#define KEPT_EVENTS "events"

static struct mnl_socket *events;

/* While systemd holds the event socket for a dead agent, events queue up on it, and the kernel still accepts joins. */
bool pm_start(void)
{
	int queue_bytes = EVENT_QUEUE_BYTES, kept = systemd_take(KEPT_EVENTS);
	uint32_t event_group = pm_event_group();

	if (!(events = kept < 0 ? netlink_open(NETLINK_GENERIC) : mnl_socket_fdopen(kept)))
		return log_error("cannot open a generic netlink socket: %m");
	if (!event_group)
		return log_error("the kernel has no MPTCP path manager events (generic netlink family " MPTCP_PM_NAME ")");
	if (setsockopt(pm_event_fd(), SOL_SOCKET, SO_RCVBUFFORCE, &queue_bytes, sizeof(queue_bytes)) ||
	    fcntl(pm_event_fd(), F_SETFL, O_NONBLOCK) ||
	    mnl_socket_setsockopt(events, NETLINK_ADD_MEMBERSHIP, &event_group, sizeof(event_group)))
		return log_error("cannot listen for MPTCP events: %m");
	if (kept < 0)
		systemd_keep(KEPT_EVENTS, pm_event_fd());
	return true;
}

void pm_stop(void)
{
	systemd_drop(KEPT_EVENTS);
}

int pm_event_fd(void)
{
	return mnl_socket_get_fd(events);
}

static struct address read_address(const struct attributes *attributes, int ipv4_type, int ipv6_type)
{
	const void *ipv4 = netlink_payload(attributes, ipv4_type, sizeof(struct in_addr));
	const void *ipv6 = netlink_payload(attributes, ipv6_type, sizeof(struct in6_addr));

	return ipv4 ? address_from(AF_INET, ipv4) : address_from(AF_INET6, ipv6 ? ipv6 : &in6addr_any);
}

/* The kernel sends each event as a datagram of its own. */
enum pm_result pm_next_event(struct pm_event *event)
{
	NETLINK_BUFFER(buffer, NETLINK_REPLY_BYTES);
	const struct nlmsghdr *message = (const void *)buffer;
	int bytes = mnl_socket_recvfrom(events, buffer, sizeof(buffer));
	struct attributes found;
	uint32_t flags;

	if (bytes < 0)
		return errno == EAGAIN ? PM_EMPTY : PM_OVERRUN;
	*event = (struct pm_event){ .type = MPTCP_EVENT_UNSPEC };
	if (!mnl_nlmsg_ok(message, bytes) || message->nlmsg_type != pm_family() ||
	    mnl_nlmsg_get_payload_len(message) < GENL_HDRLEN)
		return PM_EVENT;
	found = netlink_attributes(message, GENL_HDRLEN);
	flags = netlink_number(&found, MPTCP_ATTR_FLAGS);
	event->type = ((const struct genlmsghdr *)mnl_nlmsg_get_payload(message))->cmd;
	event->token = netlink_number(&found, MPTCP_ATTR_TOKEN);
	event->tuple.local = read_address(&found, MPTCP_ATTR_SADDR4, MPTCP_ATTR_SADDR6);
	event->tuple.remote = read_address(&found, MPTCP_ATTR_DADDR4, MPTCP_ATTR_DADDR6);
	event->tuple.local_port = netlink_number(&found, MPTCP_ATTR_SPORT);
	event->tuple.remote_port = netlink_number(&found, MPTCP_ATTR_DPORT);
	event->remote_id = netlink_number(&found, MPTCP_ATTR_REM_ID);
	event->error = netlink_number(&found, MPTCP_ATTR_ERROR);
	/* Newer kernels have moved the side from its own attribute to a flag. */
	event->server = netlink_number(&found, MPTCP_ATTR_SERVER_SIDE) || flags & EVENT_FLAG_SERVER_SIDE;
	event->joins_denied = flags & EVENT_FLAG_DENY_JOIN_ID0;
	return PM_EVENT;
}

static int logged(int error, const char *what, uint32_t token, const struct tuple *tuple)
{
	counters.requests_failed += error != 0;
	log_step(token, tuple, "%s: %s", what, error ? strerror(-error) : "done");
	return error;
}

int pm_open(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup)
{
	struct endpoint local = { &pair->local, 0, address_id, backup ? MPTCP_PM_ADDR_FLAG_BACKUP : 0, ifindex };
	/* The SYN/ACK brings the true id. Left at 0, a REMOVE_ADDR for the peer's first address would end the join. */
	struct endpoint remote = { .address = &pair->remote, .port = pair->remote_port, .id = UINT8_MAX };
	int error = pm_command(MPTCP_PM_CMD_SUBFLOW_CREATE, token, address_family(&pair->local), &local, &remote);

	return logged(error, "open", token, pair);
}

int pm_close(uint32_t token, const struct tuple *tuple)
{
	struct endpoint local = { .address = &tuple->local, .port = tuple->local_port };
	struct endpoint remote = { .address = &tuple->remote, .port = tuple->remote_port };
	int family = address_family(&tuple->local);
	int error = pm_command(MPTCP_PM_CMD_SUBFLOW_DESTROY, token, family, &local, &remote);

	/* An IPv4 subflow on an IPv6 socket is found only by its v4-mapped addresses. */
	if (error == -ESRCH && family == AF_INET)
		error = pm_command(MPTCP_PM_CMD_SUBFLOW_DESTROY, token, AF_INET6, &local, &remote);
	return logged(error, "close", token, tuple);
}

int pm_set_backup(uint32_t token, const struct tuple *tuple, bool backup)
{
	struct endpoint local = { &tuple->local, tuple->local_port, .flags = backup ? MPTCP_PM_ADDR_FLAG_BACKUP : 0 };
	struct endpoint remote = { .address = &tuple->remote, .port = tuple->remote_port };
	int error = pm_command(MPTCP_PM_CMD_SET_FLAGS, token, address_family(&tuple->local), &local, &remote);

	return error ? logged(error, "send an ACK", token, tuple) : 0;
}

void pm_clear_address_backup(uint32_t token, const struct address *address)
{
	struct endpoint local = { .address = address }, nowhere = { .address = address, .port = htons(1) };

	/* It fails for lack of such a subflow, but only after it has changed the address's flag. */
	pm_command(MPTCP_PM_CMD_SET_FLAGS, token, address_family(address), &local, &nowhere);
}

int pm_announce(uint32_t token, const struct address *address, __be16 port, uint8_t address_id, bool backup)
{
	uint32_t flags = MPTCP_PM_ADDR_FLAG_SIGNAL | (backup ? MPTCP_PM_ADDR_FLAG_BACKUP : 0);
	struct endpoint local = { .address = address, .port = port, .id = address_id, .flags = flags };
	int error = pm_command(MPTCP_PM_CMD_ANNOUNCE, token, address_family(address), &local, NULL);

	return logged(error, "announce", token, NULL);
}

int pm_withdraw(uint32_t token, uint8_t address_id)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = pm_begin(buffer, MPTCP_PM_CMD_REMOVE);

	mnl_attr_put_u32(request, MPTCP_PM_ATTR_TOKEN, token);
	mnl_attr_put_u8(request, MPTCP_PM_ATTR_LOC_ID, address_id);
	return pm_send(request, NULL, NULL);
}

/* No request only looks, but closing a subflow that cannot exist fails in one way for a good token, in another for a bad. */
bool pm_exists(uint32_t token)
{
	struct endpoint nowhere = { .address = &(struct address){ { 0 } }, .port = htons(1) };

	return pm_command(MPTCP_PM_CMD_SUBFLOW_DESTROY, token, AF_INET, &nowhere, &nowhere) == -ESRCH;
}
