// SPDX-License-Identifier: Apache-2.0
#include "agent.h"

#include <errno.h>
#include <poll.h>

#include "audit.h"
#include "backups.h"
#include "clock.h"
#include "counters.h"
#include "diag.h"
#include "filters.h"
#include "inbox.h"
#include "lia_default.h"
#include "links.h"
#include "linux.h"
#include "log.h"
#include "network.h"
#include "privileges.h"
#include "signed.h"
#include "status.h"
#include "subflows.h"
#include "table.h"

/* So that a flood of events cannot keep timers and signals waiting. */
#define EVENTS_PER_TURN 256
#define ARRIVALS_PER_TURN 64

static const struct settings *settings;
static struct inbox inbox;
static bool in_charge; /* of this namespace: no other agent runs */

static void on_report(const struct report *report)
{
	struct connection *connection;
	struct subflow_facts facts;

	if (report->kind == REPORT_COMMAND) {
		inbox_put(&inbox, &report->tuple, report->command, clock_ms());
		return;
	}
	/* The SYN holds the peer's token, but we know connections by our own. The socket has both. */
	if (!diag_find(&report->tuple, report->ifindex, &facts) || !(connection = table_find(facts.token))) {
		filters_release(&report->lease);
		return;
	}
	log_step(facts.token, &report->tuple, "join sent as path %u", report->lease.path_id);
	policy_join_sent(connection, &report->tuple, &report->lease, clock_ms());
	table_advance(connection, clock_ms());
}

static void obey_held_command(struct connection *connection, const struct tuple *tuple)
{
	uint8_t command;

	if (!inbox_take(&inbox, tuple, &command, clock_ms()))
		return;
	log_step(connection->token, tuple, "command: %s %d on path %d", COMMAND_OPENS(command) ? "open" : "close",
		 COMMAND_COUNT(command), COMMAND_PATH_ID(command));
	obey_command(connection, tuple, command);
}

static struct connection *manage(const struct pm_event *event)
{
	struct connection *connection = state_allocate();

	counters.connections_seen++;
	if (connection)
		policy_begin(connection, &linux_kernel, event->token, &event->tuple, event->server, settings->max_subflows);
	if (!connection || !table_add(connection)) {
		counters.connections_unmanaged++;
		if (connection)
			state_release(connection);
		return NULL;
	}
	log_step(event->token, &event->tuple, "new connection as %s", event->server ? "server" : "client");
	network_introduce(connection);
	if (event->joins_denied)
		addresses_joins_denied(connection);
	/* A client has yet to send the ACK that holds them. */
	if (event->server)
		signed_learn_keys(connection);
	obey_held_command(connection, &event->tuple);
	return connection;
}

static void subflow_ready(struct connection *connection, const struct tuple *tuple)
{
	linux_mark_backup(connection, tuple);
	obey_held_command(connection, tuple);
	signed_relay_for(connection, tuple);
}

static const struct audit_handlers audit_handlers = { manage, subflow_ready };

static void on_subflow_closed(struct connection *connection, const struct pm_event *event)
{
	uint8_t command;
	bool refused = inbox_take(&inbox, &event->tuple, &command, clock_ms()) &&
		       command == COMMAND_REFUSE(COMMAND_PATH_ID(command));
	enum ending ending = event->error == ECONNREFUSED || event->error == ECONNRESET ? ENDING_RESET : ENDING_OTHER;

	log_step(event->token, &event->tuple, "subflow closed%s%s", event->error ? ": " : "",
		 event->error ? strerror(event->error) : "");
	policy_subflow_closed(connection, &event->tuple, refused ? ENDING_REFUSED : ending, clock_ms());
}

static void on_event(const struct pm_event *event)
{
	struct connection *connection = table_find(event->token);

	/* An audit can find a connection before its event is read. */
	if (connection && event->type == MPTCP_EVENT_CREATED && same_tuple(&connection->first, &event->tuple)) {
		if (event->joins_denied)
			addresses_joins_denied(connection);
		return;
	}
	if (connection && (event->type == MPTCP_EVENT_CREATED || event->type == MPTCP_EVENT_CLOSED)) {
		/* The filters may have seen the keys again since we took them, and are not to keep them. */
		signed_learn_keys(connection);
		table_remove(event->token);
		connection = NULL;
	}
	if (event->type == MPTCP_EVENT_CREATED)
		connection = manage(event);
	if (!connection)
		return;
	switch (event->type) {
	case MPTCP_EVENT_ESTABLISHED:
		signed_learn_keys(connection);
		policy_established(connection, clock_ms());
		linux_mark_backup(connection, &connection->first);
		break;
	case MPTCP_EVENT_ANNOUNCED:
		addresses_peer_added(connection, event->remote_id, &event->tuple.remote, event->tuple.remote_port);
		break;
	case MPTCP_EVENT_REMOVED:
		addresses_peer_removed(connection, event->remote_id);
		break;
	case MPTCP_EVENT_SUB_ESTABLISHED:
		log_step(event->token, &event->tuple, "subflow established");
		policy_subflow_established(connection, &event->tuple, clock_ms());
		backups_note(connection, &event->tuple);
		subflow_ready(connection, &event->tuple);
		break;
	case MPTCP_EVENT_SUB_CLOSED:
		on_subflow_closed(connection, event);
		break;
	default:
		break;
	}
	table_advance(connection, clock_ms());
}

/* False if events may still be waiting. */
static bool read_events(void)
{
	struct pm_event event;

	for (int i = 0; i < EVENTS_PER_TURN; i++) {
		enum pm_result result = pm_next_event(&event);

		/* A filter sees a packet before TCP does, so by now the report behind this event has been written. */
		filters_read_reports();
		if (result == PM_EMPTY)
			return true;
		if (result == PM_EVENT) {
			on_event(&event);
		} else {
			counters.netlink_overruns++;
			audit_request(&audit_handlers);
		}
	}
	return false;
}

bool agent_run_until_readable(int fd)
{
	struct pollfd sources[] = {
		{ fd, POLLIN, 0 },
		{ status_fd(), POLLIN, 0 },
		{ pm_event_fd(), POLLIN, 0 },
		{ filters_report_fd(), POLLIN, 0 },
		{ filters_arrival_fd(), POLLIN, 0 },
		{ links_fd(), POLLIN, 0 },
	};

	while (!sources[0].revents) {
		/* Taken before the events and obeyed after them, so that we know each subflow that a command names. */
		struct arrival arrivals[ARRIVALS_PER_TURN];
		size_t arrived = filters_read_arrivals(arrivals, ARRIVALS_PER_TURN);
		bool drained = read_events();
		uint64_t start_ms, due_ms = NEVER;
		int timeout_ms;

		/* Events from before the loss are older than the audit's picture, so they go first. */
		if (drained)
			due_ms = audit_advance(clock_ms());
		for (size_t i = 0; i < arrived; i++)
			signed_receive(&arrivals[i], clock_ms());
		due_ms = earlier(due_ms, network_follow(clock_ms()));
		due_ms = earlier(due_ms, backups_advance(clock_ms()));
		if (sources[1].revents)
			status_serve(settings);
		start_ms = clock_ms();
		due_ms = earlier(due_ms, table_advance_due(start_ms));
		timeout_ms = !drained || due_ms <= start_ms ? 0 : (int)(due_ms - start_ms);
		if (poll(sources, sizeof(sources) / sizeof(*sources), timeout_ms) < 0 && errno != EINTR)
			return log_error("cannot wait for events: %m");
	}
	return true;
}

static void claim_path_ids(struct connection *connection)
{
	FOR_EACH_SUBFLOW(subflow, connection)
		if (subflow->lease.path_id)
			filters_claim(&subflow->lease);
}

/* It is not advanced here, since we have yet to learn what became of its subflows. */
static void resume(struct connection *connection)
{
	connection->kernel = &linux_kernel;
	if (table_find(connection->token) || !table_add(connection)) {
		state_release(connection);
		return;
	}
	counters.connections_resumed++;
	network_introduce(connection);
}

/* Events that systemd held for us are older than the audit's picture. If they never end, the main loop audits. */
static void catch_up(void)
{
	audit_request(&audit_handlers);
	for (int turn = 0; turn < MAX_CONNECTIONS / EVENTS_PER_TURN; turn++) {
		if (read_events()) {
			audit_advance(clock_ms());
			return;
		}
	}
}

static bool take_over_state(const struct settings *chosen, bool to_load)
{
	in_charge = privileges_suffice(to_load) && status_listen();
	return in_charge && privileges_become_owner(chosen->state_directory) &&
	       state_open(chosen->state_directory, chosen->max_subflows, !to_load);
}

/* A killed agent's choice is undone first, since ours may be another or none. */
static bool choose_congestion_control(void)
{
	const char *name = settings->congestion_control, *path = SYSCTL("ipv4/tcp_congestion_control");

	return host_reset(path) && (!name || (host_note(path) && congestion_start(name)));
}

bool agent_start(struct settings *chosen)
{
	settings = chosen;
	if (!take_over_state(settings, true) || !kernel_has_mptcp() || !diag_start() || !pm_start() ||
	    !filters_load(settings, on_report))
		return false;
	state_each_connection(claim_path_ids);
	if (!network_start(chosen))
		return false;
	state_each_connection(resume);
	catch_up();
	/* The path manager comes last: a connection that gets it while nobody listens rejects every join. */
	return choose_congestion_control() && host_keep_mptcp_on() && host_take_path_manager() && privileges_drop();
}

bool agent_stop(void)
{
	bool restored = congestion_stop();

	restored &= host_reset_all();
	restored &= !in_charge || network_stop();
	filters_stop();
	pm_stop();
	/* What could not be undone stays on record for the next attempt. */
	if (restored)
		state_remove();
	return restored;
}

bool agent_restore(const struct settings *chosen)
{
	return take_over_state(chosen, false) && agent_stop();
}
