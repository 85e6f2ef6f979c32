// SPDX-License-Identifier: Apache-2.0
/* Cases that depend on the clock or on an exact order of events, which a real kernel cannot be made to keep. */
#include <arpa/inet.h>
#include <errno.h>

#include "fake_events.h"
#include "inbox.h"

static void an_address_that_comes_in_time_costs_no_subflow(void)
{
	fake_start(3, 1, false);
	fake_established(OPEN(2));
	fake_wait(ADDRESS_WAIT_MS - 1);
	fake_add_address(1);
	fake_settle();
	CHECK(fake_live_on(0, 0) == 2 && fake_live_on(0, 1) == 1 && fake.open_requests == 2);
}

static void a_tight_limit_uses_both_links_at_both_ends(void)
{
	struct address second = fake_remote(1);

	fake_start(2, 2, false);
	addresses_peer_added(fake.connection, 1, &second, FAKE_PORT);
	fake_established(NO_COMMAND);
	fake_settle();
	CHECK(fake_live_on(0, 0) == 1 && fake_live_on(1, 1) == 1);
}

static void a_pair_without_a_route_is_asked_for_once(void)
{
	fake_start(2, 2, false);
	fake.open_error = -ENETUNREACH;
	fake_established(NO_COMMAND);
	fake_settle();
	CHECK(fake.open_requests == 1);
}

static void a_kernel_that_is_not_ready_is_asked_again_later(void)
{
	fake_start(2, 2, false);
	fake.open_error = -ENOTCONN;
	fake_established(NO_COMMAND);
	fake_wait(RETRY_DELAY_MS - 1);
	CHECK(fake.open_requests == 1);
	fake_wait(60000);
	fake.open_error = 0;
	fake_run(MAX_REPAIR_DELAY_MS + 100);
	CHECK(fake_carrying_on(2) == 1);
}

static void a_silent_join_makes_way_for_the_next_pair(void)
{
	fake_start(2, 3, false);
	fake_established(NO_COMMAND);
	fake_send_syn(&fake.sockets[1]);
	fake_wait(JOIN_TIMEOUT_MS - 1);
	CHECK(fake_live_on(1, 0) == 1);
	fake_wait(1);
	fake_settle();
	CHECK(fake_live_on(1, 0) == 0 && fake_live_on(2, 0) == 1);
}

static void an_order_on_every_rejected_join_does_not_loop(void)
{
	fake_start(5, 1, false);
	fake_established(OPEN(1));
	for (int next = 1; next < fake.socket_count || fake.due_ms != NEVER;) {
		CHECK(fake.open_requests <= MAX_FAILED_JOINS + 5);
		if (next == fake.socket_count) {
			fake_wait(fake.due_ms - fake.now_ms);
			continue;
		}
		fake_answer(&fake.sockets[next], OPEN(2));
		fake_close(&fake.sockets[next++]);
	}
	CHECK(fake.open_requests >= MAX_FAILED_JOINS);
}

static void a_full_server_swaps_a_dead_subflow_for_a_join(void)
{
	fake_start(1, 1, true);
	fake_established(NO_COMMAND);
	fake.sockets[0].broken = true;
	fake_peer_joins();
	CHECK(fake.sockets[0].state == SOCKET_DESTROYED && fake.sockets[1].state == SOCKET_ESTABLISHED);
}

static void a_server_announces_a_bounded_number_of_addresses_one_at_a_time(void)
{
	fake_start(5, MAX_ADDRESSES + 2, true);
	fake_established(NO_COMMAND);
	CHECK(fake.announcements == 1);
	fake_settle();
	CHECK(fake.announcements == MAX_ADDRESSES - 1 && counters.addresses_ignored == 2);
}

static void unfit_and_withdrawn_addresses_are_not_joined(void)
{
	static const char *const unfit[] = { "::ffff:127.0.0.1", "::ffff:0.0.0.0", "::ffff:224.0.0.1", "::ffff:169.254.0.1",
					     "fd00::1" };

	fake_start(5, 1, false);
	for (size_t i = 0; i < sizeof(unfit) / sizeof(*unfit); i++) {
		struct address address;

		CHECK(inet_pton(AF_INET6, unfit[i], &address) == 1);
		addresses_peer_added(fake.connection, 10 + i, &address, FAKE_PORT);
	}
	fake_add_address(1);
	addresses_peer_removed(fake.connection, 1);
	fake_established(NO_COMMAND);
	fake_settle();
	CHECK(fake.open_requests == 0 && counters.addresses_ignored == 5);
}

static void the_inbox_gives_a_command_once_and_forgets_old_ones(void)
{
	static struct inbox inbox;
	struct tuple tuple = { 0 };
	uint8_t command;

	fake_start(1, 1, false);
	for (tuple.local_port = 0; tuple.local_port <= INBOX_CAPACITY; tuple.local_port++)
		inbox_put(&inbox, &tuple, tuple.local_port, 0);
	tuple.local_port = 0;
	CHECK(!inbox_take(&inbox, &tuple, &command, 0));
	tuple.local_port = 5;
	CHECK(inbox_take(&inbox, &tuple, &command, INBOX_LIFETIME_MS - 1) && command == 5);
	CHECK(!inbox_take(&inbox, &tuple, &command, 0));
	tuple.local_port = 6;
	CHECK(!inbox_take(&inbox, &tuple, &command, INBOX_LIFETIME_MS));
	CHECK(counters.commands_expired == INBOX_CAPACITY);
}

static void the_protocols_example_is_obeyed(void)
{
	struct signed_command option;

	memcpy(&option, "\x1e\x10\xf1\x91\x00\x00\x00\x01\x38\x05\xcc\x0d\x72\x1a\x47\x31", sizeof(option));
	fake_start(5, 1, false);
	fake_established(NO_COMMAND);
	CHECK(obey_signed_command(fake.connection, &option));
	fake_advance();
	fake_settle();
	CHECK(fake_live() == 2);
}

static void keys_that_do_not_give_the_token_are_not_kept(void)
{
	struct seal seal = { 0 };

	fake_start(5, 1, false);
	seal_learn(&seal, true, fake.connection->token, &fake.connection->seal.keys);
	CHECK(fake.connection->seal.has_keys && !seal.has_keys);
}

static void relays_go_in_order_and_are_bounded(void)
{
	fake_start(5, 1, true);
	fake_established(NO_COMMAND);
	fake_peer_joins();
	for (int i = 0; i <= RELAY_QUEUE; i++)
		relay_add(&fake.connection->relay, i);
	fake_advance();
	fake.sockets[0].broken = true;
	fake_settle();
	CHECK(counters.relays_dropped == 1 && fake.relayed_count == RELAY_COPIES * RELAY_QUEUE);
	CHECK(fake.sockets[0].acks == 1 && fake.sockets[1].acks == fake.relayed_count - 1);
	for (int i = 0; i < fake.relayed_count; i++) {
		struct signed_command expected = fake_sign(i / RELAY_COPIES, i / RELAY_COPIES + 1, SIGNED_RELAYED, 0, false);

		CHECK(!memcmp(&fake.relayed[i], &expected, sizeof(expected)));
	}
	fake.connection->seal.last_sent = UINT32_MAX;
	relay_add(&fake.connection->relay, REFUSE);
	fake_wait(RELAY_INTERVAL_MS);
	fake_advance();
	CHECK(counters.relays_dropped == 2);
}

static void a_peer_that_has_lost_the_connection_is_left_alone_in_the_end(void)
{
	fake_start(5, 1, false);
	fake_established(NO_COMMAND);
	fake_reset(&fake.sockets[0]);
	while (fake.due_ms != NEVER) {
		CHECK(fake.open_requests <= MAX_FAILED_JOINS);
		fake_wait(fake.due_ms - fake.now_ms);
		if (fake_live())
			fake_reset(&fake.sockets[fake.socket_count - 1]);
	}
	CHECK(fake.open_requests == MAX_FAILED_JOINS);
}

static void a_closed_pair_returns_only_as_the_last_resort(void)
{
	fake_start(5, 2, false);
	fake_established(NO_COMMAND);
	fake_settle();
	fake_command(COMMAND_REFUSE(2), 0, 0);
	fake_set_local(2, false);
	fake_settle();
	CHECK(fake_live_on(1, 0) == 0);
	fake_set_local(0, false);
	fake_settle();
	CHECK(fake_live_on(1, 0) == 1 && fake_live() == 1);
}

static void a_closed_pair_is_used_again_when_its_address_returns(void)
{
	fake_start(5, 2, false);
	fake_established(NO_COMMAND);
	fake_settle();
	fake_command(COMMAND_REFUSE(2), 0, 0);
	fake_set_local(1, false);
	fake_settle();
	fake_set_local(1, true);
	fake_settle();
	CHECK(fake_live_on(0, 0) == 1 && fake_live_on(1, 0) == 1);
}

static void a_deserted_address_comes_last_until_it_is_announced_anew(void)
{
	struct address first = fake_remote(0);

	fake_start(2, 1, false);
	fake_established(NO_COMMAND);
	fake_add_address(1);
	fake_settle();
	fake_command(COMMAND_REFUSE(FIRST_PATH_ID), 0, 0);
	fake_settle();
	fake_set_local(1, true);
	fake_settle();
	CHECK(fake_live_on(0, 1) == 1 && fake_live_on(1, 1) == 1);
	fake_set_local(1, false);
	fake_settle();
	CHECK(fake_live() == 1);
	addresses_peer_added(fake.connection, 2, &first, FAKE_PORT);
	fake_advance();
	fake_settle();
	CHECK(fake_live_on(0, 0) == 1);
}

static void a_join_that_linux_disconnects_is_tried_again(void)
{
	struct tuple reported;

	fake_start(2, 2, false);
	fake_established(NO_COMMAND);
	reported = fake.sockets[1].tuple;
	reported.remote_port = 0;
	fake.sockets[1].state = SOCKET_GONE;
	policy_subflow_closed(fake.connection, &reported, ENDING_OTHER, fake.now_ms);
	fake_advance();
	fake_settle();
	CHECK(fake_live_on(1, 0) == 1);
}

static void start_draining_the_second_of_two(void)
{
	fake_start(5, 2, false);
	fake_established(NO_COMMAND);
	fake_settle();
	fake.drain_ms = 100;
	fake_command(COMMAND_REFUSE(2), 0, 0);
	fake_wait(99);
	CHECK(fake.sockets[1].backup && fake_live() == 2);
}

static void a_busy_subflow_drains_before_it_closes_and_is_no_heir(void)
{
	start_draining_the_second_of_two();
	fake_command(COMMAND_REFUSE(FIRST_PATH_ID), 0, 0);
	fake_wait(1);
	CHECK(fake_live() == 1 && fake_works(&fake.sockets[0]) && !fake.sockets[0].backup);
	CHECK(counters.commands_obeyed == 1 && counters.commands_last_subflow == 1);
}

static void a_draining_subflow_resumes_if_it_has_become_the_last(void)
{
	start_draining_the_second_of_two();
	fake.sockets[0].broken = true;
	fake_settle();
	CHECK(fake_works(&fake.sockets[1]) && !fake.sockets[1].backup && counters.commands_obeyed == 0);
}

static void a_subflow_drains_for_as_long_as_data_comes_but_not_for_ever(void)
{
	start_draining_the_second_of_two();
	fake.watched = true;
	fake_wait(300);
	CHECK(fake_live() == 2);
	fake.idle_ms = fake.drain_ms;
	fake_wait(fake.drain_ms);
	CHECK(fake_live() == 1 && counters.commands_obeyed == 1);
	fake_end();

	start_draining_the_second_of_two();
	fake.watched = true;
	fake.idle_ms = 0;
	fake_wait(MAX_DRAIN_MS - 100);
	CHECK(fake_live() == 2);
	fake_wait(1);
	CHECK(fake_live() == 1 && counters.commands_obeyed == 1);
}

static void a_draining_subflow_gives_up_its_place_to_an_ordered_one(void)
{
	start_draining_the_second_of_two();
	fake_command(OPEN(3) | FIRST_PATH_ID, 0, 0);
	CHECK(fake.sockets[1].state == SOCKET_ESTABLISHED);
	fake_command(OPEN(1) | FIRST_PATH_ID, 0, 0);
	CHECK(fake.sockets[1].state != SOCKET_ESTABLISHED);
	fake_settle();
	CHECK(fake_live() == 5 && counters.subflows_without_room == 0);
}

static void the_only_subflow_waits_for_its_address(void)
{
	fake_start(5, 1, false);
	fake_established(NO_COMMAND);
	fake_set_local(0, false);
	fake_wait(3600000);
	fake_set_local(0, true);
	fake_settle();
	CHECK(fake_works(&fake.sockets[0]) && fake.open_requests == 0 && fake.withdrawals == 0);
}

static void a_lost_address_is_withdrawn_by_a_join_whose_event_has_not_come(void)
{
	fake_start(5, 2, false);
	fake_established(NO_COMMAND);
	fake_send_syn(&fake.sockets[1]);
	fake.deaf = true;
	fake_answer(&fake.sockets[1], NO_COMMAND);
	fake.deaf = false;
	fake_set_local(0, false);
	CHECK(counters.addresses_withdrawn == 1 && !fake.sockets[0].held);
}

static void a_full_server_lets_a_new_address_in(void)
{
	fake_start(2, 1, true);
	fake_established(NO_COMMAND);
	fake_peer_joins();
	fake_peer_joins_from(1);
	CHECK(fake_works(&fake.sockets[0]) && fake_works(&fake.sockets[2]) && fake_live() == 2);
}

static void a_connection_under_repair_survives_an_audit(void)
{
	fake_start(2, 1, false);
	fake_established(NO_COMMAND);
	fake_reset(&fake.sockets[0]);
	CHECK(policy_audit_end(fake.connection, fake.now_ms));
}

int main(void)
{
	static void (*const tests[])(void) = {
		an_address_that_comes_in_time_costs_no_subflow,
		a_tight_limit_uses_both_links_at_both_ends,
		a_pair_without_a_route_is_asked_for_once,
		a_kernel_that_is_not_ready_is_asked_again_later,
		a_silent_join_makes_way_for_the_next_pair,
		an_order_on_every_rejected_join_does_not_loop,
		a_full_server_swaps_a_dead_subflow_for_a_join,
		a_server_announces_a_bounded_number_of_addresses_one_at_a_time,
		unfit_and_withdrawn_addresses_are_not_joined,
		the_inbox_gives_a_command_once_and_forgets_old_ones,
		the_protocols_example_is_obeyed,
		keys_that_do_not_give_the_token_are_not_kept,
		relays_go_in_order_and_are_bounded,
		a_peer_that_has_lost_the_connection_is_left_alone_in_the_end,
		a_closed_pair_returns_only_as_the_last_resort,
		a_closed_pair_is_used_again_when_its_address_returns,
		a_deserted_address_comes_last_until_it_is_announced_anew,
		a_join_that_linux_disconnects_is_tried_again,
		a_busy_subflow_drains_before_it_closes_and_is_no_heir,
		a_draining_subflow_resumes_if_it_has_become_the_last,
		a_subflow_drains_for_as_long_as_data_comes_but_not_for_ever,
		a_draining_subflow_gives_up_its_place_to_an_ordered_one,
		the_only_subflow_waits_for_its_address,
		a_lost_address_is_withdrawn_by_a_join_whose_event_has_not_come,
		a_full_server_lets_a_new_address_in,
		a_connection_under_repair_survives_an_audit,
	};

	for (size_t i = 0; i < sizeof(tests) / sizeof(*tests); i++) {
		tests[i]();
		fake_end();
	}
	puts("examples passed");
	return EXIT_SUCCESS;
}
