// SPDX-License-Identifier: Apache-2.0
/* Links that fail in silence and return, peers that are full, and addresses that are out of scope or out of reach. */
#include "fake_events.h"
#include "rounds.h"
#include "scope.h"
#include "watch.h"

#ifndef SEEDS
#define SEEDS 60
#endif
#define SOON_MS 15000
#define HOUR_MS 3600000

static unsigned int random_state;

static int below(int bound)
{
	return rand_r(&random_state) % bound;
}

/* A watched client whose addresses are on these links, in a string of ifindexes that begins with 1. */
static void start_with(int limit, const char *links)
{
	fake_start(limit, 1, false);
	fake.watched = true;
	for (int i = 1; links[i]; i++) {
		fake.link_of[i] = links[i] - '0';
		fake_set_local(i, true);
	}
}

static void a_link_is_used_however_late_it_comes_online(void)
{
	start_with(5, "12");
	fake.cut[2] = true;
	fake_established(NO_COMMAND);
	fake_run(HOUR_MS / 4);
	CHECK(fake.open_requests < HOUR_MS / 4 / MAX_REPAIR_DELAY_MS);
	fake.cut[2] = false;
	fake_run(MAX_REPAIR_DELAY_MS + 100);
	CHECK(fake_carrying_on(2) == 1);
}

static void an_unreachable_address_evicts_nothing_and_is_tried_ever_less(void)
{
	int requests;

	start_with(3, "1");
	fake_established(OPEN(2));
	fake_run(1000);
	fake.unreachable[1] = true;
	fake_add_address(1);
	fake_run(HOUR_MS / 4);
	requests = fake.open_requests;
	fake_run(HOUR_MS / 12);
	CHECK(fake_carrying_on(1) == 3 && counters.subflows_evicted == 0 && fake.open_requests - requests <= 6);
	fake.unreachable[1] = false;
	fake_run((SLOW_ROUND + 2) * MAX_REPAIR_DELAY_MS);
	CHECK(fake_live_on(0, 1) == 1 && fake_live() == 3);
}

static void many_addresses_crowd_no_link_out(void)
{
	start_with(3, "1111123");
	fake_established(NO_COMMAND);
	fake_run(1000);
	CHECK(fake_carrying_on(2) == 1 && fake_carrying_on(3) == 1 && fake.open_requests == 2);
}

static void the_last_subflow_outlasts_a_partition_although_joins_are_denied(void)
{
	start_with(5, "1");
	addresses_joins_denied(fake.connection);
	fake_established(NO_COMMAND);
	fake.cut[1] = true;
	fake_run(HOUR_MS / 4);
	fake.cut[1] = false;
	fake_run(SOON_MS);
	CHECK(fake_works(&fake.sockets[0]) && !fake.connection->subflows[0].silent && counters.subflows_silent == 1);
}

static void a_pair_that_the_controller_closed_stands_in_for_a_silent_one(void)
{
	start_with(5, "12");
	fake_established(NO_COMMAND);
	fake_run(1000);
	fake_command(COMMAND_REFUSE(2), 0, 0);
	fake.cut[1] = true;
	fake_run(SOON_MS);
	CHECK(fake_carrying_on(2) == 1);
}

static void a_peer_with_room_for_two_forgets_each_dead_subflow(void)
{
	start_with(5, "12");
	fake.peer_limit = 2;
	fake_established(NO_COMMAND);
	for (int round = 0; round < 10; round++) {
		fake_run(6000);
		CHECK(fake_carrying_on(1) == 1 && fake_carrying_on(2) == 1);
		for (int i = 0; i < fake.socket_count; i++)
			fake.sockets[i].forgotten |=
				same_address(&fake.sockets[i].tuple.local, &fake.connection->locals[round % 2].address);
	}
}

static void an_idle_subflow_is_probed_seldom(void)
{
	start_with(5, "1");
	fake.idle_ms = HOUR_MS;
	fake_established(NO_COMMAND);
	fake_run(10 * MAX_QUIET_MS);
	CHECK(fake.sockets[0].probes >= 9 && fake.sockets[0].probes <= 10);
}

static void a_server_announces_on_every_subflow_and_again_after_a_blackout(void)
{
	fake_start(5, 1, true);
	fake_established(NO_COMMAND);
	fake_peer_joins();
	fake.sockets[0].forgotten = true;
	fake_set_local(1, true);
	CHECK(fake.announcement_copies == 1);
	fake_wait(2 * PROBATION_MS);
	fake_peer_joins();
	CHECK(fake.announcement_copies == 2);
}

static void a_full_server_finds_its_dead_subflow_for_the_next_attempt(void)
{
	fake_start(2, 1, true);
	fake.watched = true;
	fake_established(NO_COMMAND);
	fake_peer_joins();
	fake_wait(2 * MIN_QUIET_MS);
	fake.sockets[1].forgotten = true;
	fake_peer_joins();
	fake_close(&fake.sockets[2]);
	fake_wait(PROBES * PROBE_INTERVAL_MS + 500);
	fake_peer_joins();
	CHECK(fake_works(&fake.sockets[0]) && fake_works(&fake.sockets[3]) && fake_live() == 2);
}

/* Whatever came before, each link that works soon has a subflow, within both ends' limits, and then they stay. */
static void every_working_link_is_soon_used(void)
{
	static const char *const layouts[] = { "12", "112", "11122", "123", "1123" };
	const char *layout = layouts[below(5)];
	int links = layout[strlen(layout) - 1] - '0', limit = links + below(3), remotes = 1 + below(3), total = 0;
	uint64_t evicted;

	start_with(limit, layout);
	fake.peer_limit = below(3) ? fake.peer_limit : 2 * limit;
	fake.cut[links] = below(2);
	fake_established(below(2) ? NO_COMMAND : OPEN(1));
	for (int remote = 1; remote < remotes; remote++) {
		fake.unreachable[remote] = !below(3);
		fake_add_address(remote);
	}
	for (int step = 0; step < 8; step++) {
		int link = 1 + below(links);

		fake_run(below(20000));
		fake.cut[link] = fake.peer_limit > 2 * limit || link > 1 ? below(2) : false;
		for (int i = 0; !below(3) && link > 1 && i < fake.socket_count; i++)
			fake.sockets[i].forgotten = i > 0;
	}
	memset(fake.cut, 0, sizeof(fake.cut));
	fake_run(SOON_MS);
	for (int link = 1; link <= links; link++) {
		CHECK(fake_carrying_on(link) > 0);
		total += fake_carrying_on(link);
	}
	CHECK(total <= limit);
	fake_run(SOON_MS);
	evicted = counters.subflows_evicted + counters.subflows_lost;
	fake_run(4 * SOON_MS);
	CHECK(counters.subflows_evicted + counters.subflows_lost == evicted);
}

static void a_late_link_wins_a_place_at_a_server_with_a_lower_limit(void)
{
	start_with(8, "1112");
	fake.peer_limit = 3;
	fake.cut[2] = true;
	fake_established(NO_COMMAND);
	fake_run(SOON_MS);
	CHECK(fake_carrying_on(1) == 3);
	fake.cut[2] = false;
	fake_run(SOON_MS);
	CHECK(fake_carrying_on(1) == 2 && fake_carrying_on(2) == 1);
}

static struct address parsed(const char *text)
{
	struct address address;

	CHECK(address_parse(text, &address));
	return address;
}

static void private_addresses_stay_in_their_networks(void)
{
	static const char *const private[] = { "10.0.0.1", "172.16.0.1", "172.31.255.1", "192.168.1.1", "100.64.0.1",
					       "100.127.0.1", "fc00::1", "fdff::1", "fec0::1" };
	static const char *const public[] = { "11.0.0.1", "172.32.0.1", "192.169.0.1", "100.128.0.1", "2001:db8::1" };
	struct address inside = parsed("10.0.0.1"), outside = parsed("192.0.2.1");
	struct address ula = parsed("fd00::1"), global = parsed("2001:db8::1");
	struct tuple lan = { .local = inside, .remote = inside }, nat = { .local = inside, .remote = outside };
	struct tuple ipv6 = { .local = global, .remote = global }, nat66 = { .local = ula, .remote = global };

	fake_start(1, 1, false);
	for (size_t i = 0; i < sizeof(private) / sizeof(*private); i++)
		CHECK(scope_is_private((struct address[]){ parsed(private[i]) }));
	for (size_t i = 0; i < sizeof(public) / sizeof(*public); i++)
		CHECK(!scope_is_private((struct address[]){ parsed(public[i]) }));
	CHECK(scope_may_announce(&lan, &inside) && !scope_may_announce(&nat, &inside) && scope_may_announce(&nat, &outside));
	CHECK(scope_may_follow(&lan, &inside) && !scope_may_follow(&nat, &inside) && scope_may_follow(&lan, &outside));
	CHECK(scope_may_join(&nat, &inside, &outside) && !scope_may_join(&lan, &outside, &inside));
	CHECK(!scope_may_join(&ipv6, &ula, &global) && scope_may_join(&nat66, &ula, &global));
}

int main(void)
{
	static void (*const tests[])(void) = {
		a_link_is_used_however_late_it_comes_online,
		an_unreachable_address_evicts_nothing_and_is_tried_ever_less,
		many_addresses_crowd_no_link_out,
		the_last_subflow_outlasts_a_partition_although_joins_are_denied,
		a_pair_that_the_controller_closed_stands_in_for_a_silent_one,
		a_peer_with_room_for_two_forgets_each_dead_subflow,
		an_idle_subflow_is_probed_seldom,
		a_server_announces_on_every_subflow_and_again_after_a_blackout,
		a_full_server_finds_its_dead_subflow_for_the_next_attempt,
		a_late_link_wins_a_place_at_a_server_with_a_lower_limit,
		private_addresses_stay_in_their_networks,
	};

	for (size_t i = 0; i < sizeof(tests) / sizeof(*tests); i++) {
		tests[i]();
		fake_end();
	}
	for (fake.seed = 1; fake.seed <= SEEDS; fake.seed++) {
		random_state = fake.seed;
		every_working_link_is_soon_used();
		fake_end();
	}
	puts("links passed");
	return EXIT_SUCCESS;
}
