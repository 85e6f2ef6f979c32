// SPDX-License-Identifier: Apache-2.0
#include "subflows.h"

#include <errno.h>

#include "counters.h"

struct subflow *subflow_add(struct connection *connection, const struct tuple *tuple, enum subflow_role role,
			 enum subflow_state state)
{
	FOR_EACH_SUBFLOW(subflow, connection) {
		if (subflow->state == SUBFLOW_UNUSED) {
			*subflow = (struct subflow){ .tuple = *tuple, .role = role, .state = state };
			return subflow;
		}
	}
	return NULL;
}

struct subflow *subflow_find(struct connection *connection, const struct tuple *tuple)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state > SUBFLOW_REQUESTED && same_tuple(&subflow->tuple, tuple))
			return subflow;
	return NULL;
}

void subflow_forget(struct connection *connection, struct subflow *subflow)
{
	if (subflow->lease.path_id)
		connection->kernel->release(&subflow->lease);
	subflow->lease.path_id = 0;
	subflow->state = SUBFLOW_UNUSED;
}

void subflow_refused(struct connection *connection, const struct subflow *subflow)
{
	struct remote_address *remote = connection_remote(connection, &subflow->tuple);

	counters.subflows_refused++;
	if (remote && subflow->role != ROLE_EXTRA) {
		remote->barred |= 1 << connection_address_id(connection, &subflow->tuple.local);
		remote->refused = true;
	}
}

bool connection_deserted(struct connection *connection, const struct remote_address *remote)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->state == SUBFLOW_ESTABLISHED && same_address(&subflow->tuple.remote, &remote->address))
			return false;
	return remote->refused;
}

bool subflow_close(struct connection *connection, struct subflow *subflow)
{
	int error = connection->kernel->close(connection->token, &subflow->tuple);

	/* ESRCH: it has just closed by itself, and that event is on its way. */
	if (error && error != -ESRCH)
		return false;
	subflow->state = SUBFLOW_CLOSING;
	subflow->lost = false;
	return true;
}

int connection_address_id(const struct connection *connection, const struct address *local)
{
	for (int id = 0; id < connection->local_count; id++)
		if (connection->locals[id].present && same_address(&connection->locals[id].address, local))
			return id;
	return -1;
}

int connection_ifindex(const struct connection *connection, const struct address *local)
{
	int id = connection_address_id(connection, local);

	return id < 0 ? 0 : connection->locals[id].ifindex;
}

bool connection_on_backup(const struct connection *connection, const struct address *local)
{
	int id = connection_address_id(connection, local);

	return id >= 0 && connection->locals[id].backup;
}

bool subflow_works(struct connection *connection, const struct subflow *subflow)
{
	/* The kernel may be ahead of our picture, so it is asked about a join that we think is still connecting. */
	return is_live(subflow) && !is_given_up(subflow) &&
	       connection->kernel->works(&subflow->tuple, connection_ifindex(connection, &subflow->tuple.local));
}

bool another_works(struct connection *connection, const struct subflow *except)
{
	FOR_EACH_SUBFLOW(other, connection)
		if (other != except && !other->draining && subflow_works(connection, other))
			return true;
	return false;
}

struct remote_address *connection_remote(struct connection *connection, const struct tuple *pair)
{
	if (connection_address_id(connection, &pair->local) < 0)
		return NULL;
	FOR_EACH_REMOTE(remote, connection)
		if (remote->usable && remote->port == pair->remote_port && same_address(&remote->address, &pair->remote))
			return remote;
	return NULL;
}

/* Rejections say that the peer has lost the connection only while nothing shows otherwise. */
bool connection_may_join(struct connection *connection, const struct tuple *pair, enum subflow_role role)
{
	return connection_remote(connection, pair) &&
	       (connection->failed_joins < MAX_FAILED_JOINS || (role == ROLE_PAIR && another_works(connection, NULL)));
}

bool connection_serves(struct connection *connection, const struct tuple *pair, const struct subflow *except)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow != except && subflow->state != SUBFLOW_UNUSED && subflow->role != ROLE_EXTRA &&
		    (subflow->state == SUBFLOW_CLOSING ? subflow->lost : !is_given_up(subflow)) && same_pair(&subflow->tuple, pair))
			return true;
	return false;
}

/* Path id 1 stays with the first subflow even after it has closed, so joins have one id fewer than there are. */
int connection_free_path_ids(struct connection *connection)
{
	int count = MAX_PATH_ID - 1;

	FOR_EACH_SUBFLOW(subflow, connection)
		count -= in_kernel(subflow) && subflow->role != ROLE_GIVEN;
	return count;
}

int connection_room(struct connection *connection)
{
	int ids = connection_free_path_ids(connection), places = connection->limit;

	FOR_EACH_SUBFLOW(subflow, connection)
		places -= in_kernel(subflow) && !subflow->trial && !subflow->silent;
	return ids < places ? ids : places;
}

void subflow_send(struct connection *connection, const struct subflow *subflow, const struct ack_option *option)
{
	connection->kernel->send_ack(connection->token, &subflow->tuple, connection_ifindex(connection, &subflow->tuple.local),
				     option);
}
