// SPDX-License-Identifier: Apache-2.0
#include "obey.h"

#include "counters.h"
#include "subflows.h"

static bool is_draining(const struct subflow *subflow)
{
	return subflow->draining && subflow->state == SUBFLOW_ESTABLISHED;
}

static bool may_close(struct connection *connection, const struct subflow *subflow)
{
	bool may = another_works(connection, subflow);

	counters.commands_last_subflow += !may;
	return may;
}

static bool close_now(struct connection *connection, struct subflow *subflow)
{
	if (!may_close(connection, subflow) || !subflow_close(connection, subflow))
		return false;
	counters.commands_obeyed++;
	subflow_refused(connection, subflow);
	return true;
}

static void end_drain(struct connection *connection, struct subflow *subflow)
{
	subflow->draining = false;
	if (!close_now(connection, subflow))
		connection->kernel->resume(connection->token, &subflow->tuple);
}

static int free_places(struct connection *connection)
{
	int places = connection->limit;

	FOR_EACH_SUBFLOW(subflow, connection)
		places -= holds_place(subflow) && subflow->state != SUBFLOW_CLOSING;
	return places;
}

/* The controller closes a subflow to make room for another, and cannot tell for how long that drains. */
static int make_places(struct connection *connection, int count)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (is_draining(subflow) && free_places(connection) < count)
			end_drain(connection, subflow);
	return free_places(connection);
}

static void want_extras(struct connection *connection, const struct tuple *pair, int count, bool backup)
{
	int places = make_places(connection, count);

	for (int i = 0; i < count; i++) {
		struct subflow *extra = i < places ? subflow_add(connection, pair, ROLE_EXTRA, SUBFLOW_WANTED) : NULL;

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
	} else if (!connection_may_join(connection, pair, ROLE_EXTRA)) {
		counters.commands_join_denied++;
	} else {
		counters.commands_obeyed++;
		want_extras(connection, pair, count, backup);
	}
}

/* Data in flight on a subflow that closes must be sent again, and holds up all that follows it. */
static void obey_close(struct connection *connection, struct subflow *subflow, int count, bool gently)
{
	if (count != 1) {
		counters.commands_bad_count++;
	} else if (!gently || subflow->state != SUBFLOW_ESTABLISHED) {
		close_now(connection, subflow);
	} else if (!subflow->draining && may_close(connection, subflow)) {
		subflow->quiet_ms = earlier(DRAIN_QUIET_MS, connection->kernel->drain(connection->token, &subflow->tuple,
							    connection_ifindex(connection, &subflow->tuple.local)));
		subflow->draining = subflow->quiet_ms > 0;
		subflow->empty_ms = 0;
		if (!subflow->draining)
			close_now(connection, subflow);
	}
}

/* A backup gets no more data, but still sends what its sender has queued on it, and that may be the peer. */
static uint64_t empty_at_ms(struct connection *connection, const struct subflow *subflow, uint64_t now_ms)
{
	struct signs_of_life signs;

	if (!connection->kernel->listen(&subflow->tuple, connection_ifindex(connection, &subflow->tuple.local), &signs) ||
	    signs.idle_ms >= subflow->quiet_ms)
		return now_ms;
	return earlier(subflow->due_ms, now_ms + subflow->quiet_ms - signs.idle_ms);
}

uint64_t obey_advance(struct connection *connection, uint64_t now_ms)
{
	uint64_t next_ms = NEVER;

	FOR_EACH_SUBFLOW(subflow, connection) {
		if (!is_draining(subflow))
			continue;
		if (!subflow->empty_ms) {
			subflow->empty_ms = now_ms + subflow->quiet_ms;
			subflow->due_ms = now_ms + MAX_DRAIN_MS;
		} else if (subflow->empty_ms <= now_ms) {
			subflow->empty_ms = empty_at_ms(connection, subflow, now_ms);
		}
		if (subflow->empty_ms > now_ms)
			next_ms = earlier(next_ms, subflow->empty_ms);
		else
			end_drain(connection, subflow);
	}
	return next_ms;
}

void obey_command(struct connection *connection, const struct tuple *tuple, uint8_t command)
{
	struct subflow *subflow = subflow_find(connection, tuple);

	if (!subflow || subflow->state != SUBFLOW_ESTABLISHED || connection->server)
		counters.commands_expired++;
	else if (COMMAND_OPENS(command))
		obey_open(connection, tuple, COMMAND_COUNT(command), false);
	else
		obey_close(connection, subflow, COMMAND_COUNT(command), false);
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

bool obey_signed_command(struct connection *connection, const struct signed_command *option)
{
	struct subflow *subflow = find_path(connection, COMMAND_PATH_ID(option->command));

	if (!seal_accept(&connection->seal, connection->server, option))
		return false;
	if (!subflow)
		counters.shared.commands_unknown_path++;
	else if (COMMAND_OPENS(option->command))
		obey_signed_open(connection, subflow->tuple, option);
	else
		obey_close(connection, subflow, COMMAND_COUNT(option->command), true);
	return true;
}
