// SPDX-License-Identifier: Apache-2.0
#include "signed.h"

#include "counters.h"
#include "diag.h"
#include "filters.h"
#include "log.h"
#include "subflows.h"
#include "table.h"

void signed_learn_keys(struct connection *connection)
{
	struct keys keys;

	if (filters_take_keys(&connection->first, &keys))
		seal_learn(&connection->seal, connection->server, connection->token, &keys);
	explicit_bzero(&keys, sizeof(keys));
}

void signed_receive(const struct arrival *arrival, uint64_t now_ms)
{
	const struct signed_command *option = &arrival->option;
	struct connection *connection;
	struct subflow_facts facts;

	if (!diag_find(&arrival->tuple, arrival->ifindex, &facts) || !(connection = table_find(facts.token))) {
		counters.commands_without_keys++;
		return;
	}
	/* A client that has exchanged no data is not fully established, so we have not asked for its keys yet. */
	if (!connection->seal.has_keys)
		signed_learn_keys(connection);
	/* Only what is authentic is logged, so that a flood cannot fill the log. */
	if (!obey_signed_command(connection, option))
		return;
	log_step(connection->token, &arrival->tuple, "%s command %u: %s %d on path %d",
		 option->flags & SIGNED_RELAYED ? "relayed" : "signed", ntohs(option->counter),
		 COMMAND_OPENS(option->command) ? "open" : "close", COMMAND_COUNT(option->command),
		 COMMAND_PATH_ID(option->command));
	table_advance(connection, now_ms);
}

void signed_relay_for(struct connection *connection, const struct tuple *tuple)
{
	struct subflow_facts facts;
	uint8_t command;

	if (connection->server && diag_find(tuple, connection_ifindex(connection, &tuple->local), &facts) &&
	    filters_take_command_to_relay(&(struct join_syn){ *tuple, facts.peer_syn_sequence }, &command))
		relay_add(&connection->relay, command);
}
