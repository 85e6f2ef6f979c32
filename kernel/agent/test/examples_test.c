// SPDX-License-Identifier: Apache-2.0
/* Cases that depend on the clock or on an exact order of events, which a real kernel cannot be made to keep. */
#include <arpa/inet.h>
#include <errno.h>

#include "fake_kernel.h"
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
	policy_address_added(fake.connection, 1, &second, FAKE_PORT);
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
	fake_settle();
	CHECK(fake.open_requests == MAX_JOIN_ATTEMPTS && counters.joins_abandoned == 1);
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
		policy_address_added(fake.connection, 10 + i, &address, FAKE_PORT);
	}
	fake_add_address(1);
	policy_address_removed(fake.connection, 1);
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
	};

	for (size_t i = 0; i < sizeof(tests) / sizeof(*tests); i++) {
		tests[i]();
		fake_end();
	}
	puts("examples passed");
	return EXIT_SUCCESS;
}
