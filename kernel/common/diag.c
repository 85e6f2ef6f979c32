// SPDX-License-Identifier: Apache-2.0
#include "diag.h"

#include <linux/inet_diag.h>
#include <linux/mptcp.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "log.h"
#include "netlink.h"

#define CLOSING_STATES (1 << TCP_CLOSE_WAIT | 1 << TCP_FIN_WAIT1 | 1 << TCP_FIN_WAIT2)
/* A server's join is reported as established just before it leaves SYN_RECV. */
#define LIVE_STATES (1 << TCP_SYN_SENT | 1 << TCP_SYN_RECV | 1 << TCP_ESTABLISHED | CLOSING_STATES)

struct visit {
	diag_visitor call;
	void *context;
};

static struct mnl_socket *diagnostics;

static int read_socket(const struct nlmsghdr *message, void *context)
{
	const struct inet_diag_msg *socket = mnl_nlmsg_get_payload(message);
	struct attributes all = netlink_attributes(message, sizeof(*socket));
	struct attributes upper_layer = netlink_nested(all.of[INET_DIAG_ULP_INFO]);
	struct attributes subflow = netlink_nested(upper_layer.of[INET_ULP_INFO_MPTCP]);
	const struct visit *visit = context;
	uint32_t flags = netlink_number(&subflow, MPTCP_SUBFLOW_ATTR_FLAGS);
	struct tcp_info info = { 0 };
	struct subflow_facts facts;

	if (!subflow.of[MPTCP_SUBFLOW_ATTR_TOKEN_LOC] || !(LIVE_STATES & 1 << socket->idiag_state))
		return MNL_CB_OK;
	/* The structure grows from one kernel to the next. */
	if (all.of[INET_DIAG_INFO])
		memcpy(&info, mnl_attr_get_payload(all.of[INET_DIAG_INFO]),
		       MIN(sizeof(info), mnl_attr_get_payload_len(all.of[INET_DIAG_INFO])));
	facts = (struct subflow_facts){
		.tuple = { address_from(socket->idiag_family, socket->id.idiag_src),
			   address_from(socket->idiag_family, socket->id.idiag_dst), socket->id.idiag_sport,
			   socket->id.idiag_dport },
		.cookie = { socket->id.idiag_cookie[0], socket->id.idiag_cookie[1] },
		.ifindex = socket->id.idiag_if,
		.local_id = netlink_number(&subflow, MPTCP_SUBFLOW_ATTR_ID_LOC),
		.remote_id = netlink_number(&subflow, MPTCP_SUBFLOW_ATTR_ID_REM),
		.token = netlink_number(&subflow, MPTCP_SUBFLOW_ATTR_TOKEN_LOC),
		.peer_syn_sequence = netlink_number(&subflow, MPTCP_SUBFLOW_ATTR_SSN_OFFSET),
		.rtt_ms = info.tcpi_rtt / 1000,
		.idle_ms = MIN(info.tcpi_last_data_sent, info.tcpi_last_data_recv),
		.silent_ms = MIN(info.tcpi_last_ack_recv, info.tcpi_last_data_recv),
		.first = !(flags & (MPTCP_SUBFLOW_FLAG_JOIN_LOC | MPTCP_SUBFLOW_FLAG_JOIN_REM)),
		.outgoing = flags & (MPTCP_SUBFLOW_FLAG_MCAP_LOC | MPTCP_SUBFLOW_FLAG_JOIN_LOC),
		.backup = flags & MPTCP_SUBFLOW_FLAG_BKUP_LOC,
		.peer_backup = flags & MPTCP_SUBFLOW_FLAG_BKUP_REM,
		.connecting = socket->idiag_state == TCP_SYN_SENT,
		.fully_established = flags & MPTCP_SUBFLOW_FLAG_FULLY_ESTABLISHED,
		/* Timer 1 is the retransmission timer. One timeout is ordinary on a congested path. */
		.timing_out = socket->idiag_timer == 1 && socket->idiag_retrans > 1,
		.closing = CLOSING_STATES & 1 << socket->idiag_state,
	};
	visit->call(&facts, visit->context);
	return MNL_CB_OK;
}

static int ask(uint16_t type, int family, uint16_t flags, const struct inet_diag_sockid *id, mnl_cb_t read, void *context)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, type, flags);
	struct inet_diag_req_v2 *wanted = mnl_nlmsg_put_extra_header(request, sizeof(*wanted));

	wanted->sdiag_family = family;
	wanted->sdiag_protocol = IPPROTO_TCP;
	wanted->idiag_ext = 1 << (INET_DIAG_INFO - 1);
	wanted->idiag_states = read ? LIVE_STATES : 0;
	if (id)
		wanted->id = *id;
	return netlink_request(diagnostics, request, read, context);
}

static int query(int family, uint16_t flags, const struct inet_diag_sockid *id, struct visit visit)
{
	return ask(SOCK_DIAG_BY_FAMILY, family, flags, id, read_socket, &visit);
}

bool diag_start(void)
{
	diagnostics = netlink_open(NETLINK_SOCK_DIAG);
	if (!diagnostics || ask(SOCK_DIAG_BY_FAMILY, AF_INET, NLM_F_DUMP, NULL, NULL, NULL))
		return log_error("the kernel has no TCP socket diagnostics (CONFIG_INET_DIAG)");
	return true;
}

static void keep(const struct subflow_facts *facts, void *context)
{
	*(struct subflow_facts *)context = *facts;
}

static struct inet_diag_sockid id_of(const struct tuple *tuple, int ifindex)
{
	struct inet_diag_sockid id = {
		.idiag_sport = tuple->local_port,
		.idiag_dport = tuple->remote_port,
		.idiag_if = ifindex,
		.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
	};
	int first_word = address_family(&tuple->local) == AF_INET ? 3 : 0;

	memcpy(id.idiag_src, &tuple->local.words[first_word], (4 - first_word) * sizeof(__be32));
	memcpy(id.idiag_dst, &tuple->remote.words[first_word], (4 - first_word) * sizeof(__be32));
	return id;
}

bool diag_find(const struct tuple *tuple, int ifindex, struct subflow_facts *facts)
{
	struct inet_diag_sockid id = id_of(tuple, ifindex);

	*facts = (struct subflow_facts){ 0 };
	return !query(address_family(&tuple->local), 0, &id, (struct visit){ keep, facts }) &&
	       same_tuple(&facts->tuple, tuple);
}

bool diag_list(diag_visitor visit, void *context)
{
	return !query(AF_INET, NLM_F_DUMP, NULL, (struct visit){ visit, context }) &&
	       !query(AF_INET6, NLM_F_DUMP, NULL, (struct visit){ visit, context });
}

int diag_abort(const struct subflow_facts *facts)
{
	struct inet_diag_sockid id = id_of(&facts->tuple, facts->ifindex);

	/* Without the cookie, the tuple of a subflow that has just gone would find the listener. */
	memcpy(id.idiag_cookie, facts->cookie, sizeof(id.idiag_cookie));
	return ask(SOCK_DESTROY, address_family(&facts->tuple.local), 0, &id, NULL, NULL);
}

static int read_state(const struct nlmsghdr *message, void *state)
{
	*(int *)state = ((const struct inet_diag_msg *)mnl_nlmsg_get_payload(message))->idiag_state;
	return MNL_CB_OK;
}

int diag_state(const struct tuple *tuple, int ifindex)
{
	struct inet_diag_sockid id = id_of(tuple, ifindex);
	int state = 0;

	return ask(SOCK_DIAG_BY_FAMILY, address_family(&tuple->local), 0, &id, read_state, &state) ?: state;
}

bool diag_is_closing(uint32_t token)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, SOCK_DIAG_BY_FAMILY, 0);
	struct inet_diag_req_v2 *wanted = mnl_nlmsg_put_extra_header(request, sizeof(*wanted));
	int state = TCP_ESTABLISHED;

	/* The token alone finds the connection, of either family. */
	wanted->sdiag_family = AF_INET;
	wanted->id.idiag_cookie[0] = token;
	mnl_attr_put_u32(request, INET_DIAG_REQ_PROTOCOL, IPPROTO_MPTCP);
	netlink_request(diagnostics, request, read_state, &state);
	return state != TCP_ESTABLISHED;
}
