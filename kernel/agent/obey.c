// SPDX-License-Identifier: Apache-2.0
/* Obeys the controller's commands, as far as that is safe. */
#include "counters.h"
#include "plan.h"

static void want_extras(struct connection *connection, const struct tuple *pair, int count, bool backup)
{
	int places = connection->limit;

	FOR_EACH_SUBFLOW(subflow, connection)
		places -= holds_place(subflow) && subflow->state != SUBFLOW_CLOSING;
	for (int i = 0; i < count; i++) {
		struct subflow *extra = i < places ? plan_add(connection, pair, ROLE_EXTRA, SUBFLOW_WANTED) : NULL;

		if (extra)
			extra->backup = backup;
		else
			counters.subflows_without_room++;
	}
}

static void obey_open(struct connection *connection, const struct tuple *pair, int count, bool backup)
{
	if (count == 0 || count >= connection->limit) {
		counters.commands_bad_count++;
	} else if (!plan_may_join(connection, pair)) {
		counters.commands_join_denied++;
	} else {
		counters.commands_obeyed++;
		want_extras(connection, pair, count, backup);
	}
}

static void obey_close(struct connection *connection, struct subflow *subflow, int count)
{
	if (count != 1) {
		counters.commands_bad_count++;
	} else if (!plan_another_works(connection, subflow)) {
		counters.commands_last_subflow++;
	} else if (plan_close(connection, subflow)) {
		counters.commands_obeyed++;
		plan_refused(connection, subflow);
	}
}

void policy_command(struct connection *connection, const struct tuple *tuple, uint8_t command)
{
	struct subflow *subflow = plan_find(connection, tuple);

	if (!subflow || subflow->state != SUBFLOW_ESTABLISHED || connection->server)
		counters.commands_expired++;
	else if (COMMAND_OPENS(command))
		obey_open(connection, tuple, COMMAND_COUNT(command), false);
	else
		obey_close(connection, subflow, COMMAND_COUNT(command));
}

/* Only a subflow that we opened has a path id here, and a server opens none. */
static struct subflow *find_path(struct connection *connection, unsigned int path_id)
{
	if (connection->server || !path_id)
		return NULL;
	FOR_EACH_SUBFLOW(subflow, connection)
		if (is_live(subflow) && (subflow->first ? FIRST_PATH_ID : subflow->lease.path_id) == path_id)
			return subflow;
	return NULL;
}

static void obey_signed_open(struct connection *connection, struct tuple pair, const struct signed_command *option)
{
	if (option->flags & SIGNED_FROM_ADDRESS) {
		if (option->address_id >= connection->local_count || !connection->locals[option->address_id].present) {
			counters.commands_unknown_address++;
			return;
		}
		pair.local = connection->locals[option->address_id].address;
	}
	/* The bound stops loops of failed joins and the commands in their handshakes. This is none of those. */
	if (!(option->flags & SIGNED_RELAYED))
		connection->failed_joins = 0;
	obey_open(connection, &pair, COMMAND_COUNT(option->command), option->flags & SIGNED_BACKUP);
}

bool policy_signed_command(struct connection *connection, const struct signed_command *option)
{
	struct subflow *subflow = find_path(connection, COMMAND_PATH_ID(option->command));

	if (!seal_accept(&connection->seal, connection->server, option))
		return false;
	if (!subflow)
		counters.shared.commands_unknown_path++;
	else if (COMMAND_OPENS(option->command))
		obey_signed_open(connection, subflow->tuple, option);
	else
		obey_close(connection, subflow, COMMAND_COUNT(option->command));
	return true;
}
