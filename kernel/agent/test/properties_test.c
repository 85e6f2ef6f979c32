// SPDX-License-Identifier: Apache-2.0
/* Seeded random histories. The fake kernel checks the limit, the last working subflow and the path ids throughout. */
#include <errno.h>
#include <sys/param.h>

#include "fake_events.h"
#include "subflows.h"

#ifndef SEEDS
#define SEEDS 1000
#endif
#define STEPS 200

static unsigned int random_state;

static int below(int bound)
{
	return rand_r(&random_state) % bound;
}

static struct fake_socket *any_socket(void)
{
	int start = below(fake.socket_count);

	for (int i = 0; i < fake.socket_count; i++)
		if (fake.sockets[(start + i) % fake.socket_count].state != SOCKET_GONE)
			return &fake.sockets[(start + i) % fake.socket_count];
	return &fake.sockets[0];
}

/* However late the peer's addresses come, every pair that fits gets a subflow, and extras fill what is left. */
static void pairs_come_first(void)
{
	int limit = 2 + below(MAX_PATH_ID - 1), locals = 1 + below(3), remotes = 1 + below(4);
	int ordered = 1 + below(MIN(limit - 1, 7)), covered = 0;

	fake_start(limit, locals, false);
	fake_established(OPEN(ordered));
	for (int remote = 1; remote < remotes; remote++) {
		for (int steps = below(20); steps; steps--) {
			fake_wait(below(ADDRESS_WAIT_MS / 2));
			fake_step(any_socket(), NO_COMMAND);
		}
		fake_add_address(remote);
		fake_add_address(1 + below(remote));
	}
	fake_settle();
	for (int pair = 0; pair < locals * remotes; pair++) {
		int live = fake_live_on(pair % locals, pair / locals);

		CHECK(pair == 0 || live <= 1);
		covered += live > 0;
	}
	CHECK(covered == MIN(limit, locals * remotes));
	CHECK(fake_live() == MIN(limit, locals * remotes + ordered));
	fake_end();
}

/* With every join refused, each pair and each ordered subflow is refused at most once. */
static void refusals_end(void)
{
	int limit = 2 + below(7), locals = 1 + below(3), remotes = 1 + below(3), ordered = 1 + below(limit - 1), refused;

	fake_start(limit, locals, false);
	fake_established(OPEN(ordered));
	for (int remote = 1; remote < remotes; remote++)
		fake_add_address(remote);
	for (int step = 0; step < 2 * STEPS; step++) {
		fake_wait(below(20));
		fake_step(any_socket(), REFUSE);
	}
	fake_settle();
	CHECK(fake_live() == 1);
	refused = counters.subflows_refused;
	CHECK(refused >= locals * remotes - 1 && refused <= locals * remotes - 1 + ordered);
	fake_end();
}

static void random_event(void)
{
	static const int errors[] = { 0, 0, 0, -ENOTCONN, -ENETUNREACH };
	struct fake_socket *socket = any_socket();

	switch (below(20)) {
	case 0:
		fake_wait(below(below(8) ? RETRY_DELAY_MS : 2 * JOIN_TIMEOUT_MS));
		break;
	case 1:
		fake_add_address(below(MAX_ADDRESSES + 2));
		break;
	case 2:
		addresses_peer_removed(fake.connection, below(4 * MAX_ADDRESSES));
		fake_advance();
		break;
	case 3:
		if (socket->state != SOCKET_GONE)
			fake_close(socket);
		break;
	case 4:
		socket->broken = !below(3);
		break;
	case 5:
		fake.open_error = errors[below(5)];
		break;
	case 6:
		if (!fake.deaf && (fake.connection->server || !below(4)))
			fake_peer_joins_from(below(3));
		break;
	case 7:
		if (fake.deaf)
			fake_audit();
		else
			fake.deaf = !below(4);
		break;
	case 8:
		obey_command(fake.connection, &socket->tuple, below(2) ? REFUSE : below(256));
		fake_advance();
		break;
	case 9:
		fake_set_local(below(below(2) ? 3 : FAKE_LOCALS), below(3));
		break;
	case 10:
		fake.drain_ms = below(2) * below(2 * MAX_DRAIN_MS);
		fake_command(below(2) ? COMMAND_REFUSE(below(6)) : OPEN(below(4)) | below(6), below(4), below(MAX_ADDRESSES + 1));
		break;
	case 11:
		if (socket->state != SOCKET_GONE)
			fake_reset(socket);
		break;
	default:
		fake_step(socket, below(2) ? OPEN(below(8)) : below(256));
	}
}

/* Whatever happens, once the network is sound the policy comes to rest within its limit, with a true picture of the kernel. */
static void anything_settles(void)
{
	int known = 0;

	fake_start(1 + below(MAX_PATH_ID), below(MAX_ADDRESSES + 2), !below(5));
	fake_established(below(256));
	for (int step = 0; step < STEPS; step++)
		random_event();
	if (fake.deaf)
		fake_audit();
	fake.open_error = 0;
	for (int i = 0; i < fake.socket_count; i++)
		fake.sockets[i].broken = false;
	fake_advance();
	fake_settle();
	CHECK(fake_live() <= fake.connection->limit);
	FOR_EACH_SUBFLOW(subflow, fake.connection) {
		CHECK(subflow->state == SUBFLOW_UNUSED || (subflow->state == SUBFLOW_ESTABLISHED && !subflow->draining));
		known += in_kernel(subflow);
	}
	CHECK(fake_live() == known);
	fake_end();
}

/* A client with `locals` addresses and `ordered` extra subflows, all of them past their probation. */
static void start_settled(int limit, int locals, int ordered)
{
	fake_start(limit, locals, false);
	fake_established(ordered ? OPEN(ordered) : NO_COMMAND);
	fake_settle();
	fake_wait(PROBATION_MS);
}

/*
 * Subflows come back after a partition of any length, at a bounded cost. A pair that the controller closed does so
 * only if no other was left.
 */
static void losses_are_repaired(void)
{
	int locals = 1 + below(3), ordered = below(4), expected[3], requests;
	uint64_t start_ms, length_ms = below(20) ? below(60000) : 3600000;
	bool blackout;

	start_settled(locals + ordered + below(3), locals, ordered);
	for (int closes = below(3); closes; closes--) {
		fake_command(COMMAND_REFUSE(any_socket()->path_id), 0, 0);
		fake_settle();
	}
	for (int local = 0; local < locals; local++)
		expected[local] = fake_live_on(local, 0);
	for (int i = 0, count = fake.socket_count; i < count; i++)
		if (fake.sockets[i].state == SOCKET_ESTABLISHED && below(4))
			fake_reset(&fake.sockets[i]);
	requests = fake.open_requests;
	blackout = !fake_live();
	for (start_ms = fake.now_ms; fake.now_ms - start_ms < length_ms; fake_wait(below(4000))) {
		struct fake_socket *socket = any_socket();

		fake.open_error = below(3) ? 0 : -ENETUNREACH;
		if (socket->state == SOCKET_NEW || socket->state == SOCKET_DESTROYED)
			fake_step(socket, NO_COMMAND);
		else if (socket->state == SOCKET_SYN_SENT && below(2))
			fake_close(socket);
	}
	CHECK(fake.open_requests - requests <= (locals + ordered) * (6 + (int)((fake.now_ms - start_ms) / MAX_REPAIR_DELAY_MS)));
	fake.open_error = 0;
	fake_settle();
	for (int local = 0; local < locals; local++)
		CHECK(fake_live_on(local, 0) == expected[local] || (blackout && fake_live_on(local, 0) == expected[local] + 1));
	fake_end();
}

/* However addresses come and go, a client ends with one subflow from each that it has, as far as they fit. */
static void a_client_follows_its_addresses(void)
{
	int limit = 1 + below(6), present = 0, covered = 0;

	start_settled(limit, 1 + below(4), 0);
	for (int step = 0; step < STEPS / 4; step++) {
		if (!below(3))
			fake_set_local(below(6), below(2));
		fake_wait(below(40));
		fake_step(any_socket(), NO_COMMAND);
	}
	fake_set_local(below(6), true);
	fake_settle();
	for (int local = 0; local < 6; local++) {
		CHECK(fake_live_on(local, 0) <= !fake.absent[local]);
		present += !fake.absent[local];
		covered += fake_live_on(local, 0);
	}
	CHECK(covered == MIN(limit, present));
	fake_end();
}

/* The client ends up knowing exactly the server's addresses, however many have passed through its few ids. */
static void a_server_tells_of_its_addresses(void)
{
	int present = 0, announced = 0;

	fake_start(5, 1, true);
	fake_established(NO_COMMAND);
	for (int step = 0; step < STEPS / 4; step++) {
		fake_set_local(1 + below(FAKE_LOCALS - 1), !below(3));
		fake_wait(below(2 * ANNOUNCE_INTERVAL_MS));
	}
	fake_settle();
	fake_set_local(0, true);
	fake_settle();
	for (int i = 0; i < FAKE_LOCALS; i++)
		present += !fake.absent[i];
	for (int id = 0; id < MAX_ADDRESSES; id++)
		announced += fake.announced[id];
	CHECK(announced == MIN(present, MAX_ADDRESSES));
	fake_end();
}

/* A command is accepted exactly if it is untouched, meant for this end, and newer than the last of its kind. */
static void only_fresh_authentic_commands_count(void)
{
	bool server = below(2);
	int last[2] = { 0, 0 };

	fake_start(1, 1, server);
	for (int step = 0; step < STEPS / 10; step++) {
		bool relayed = below(2), reflected = !below(5), damaged = !below(3), accepted;
		uint16_t counter = below(10) ? last[relayed] + below(5) - 2 : below(UINT16_MAX + 1);
		struct signed_command option =
			fake_sign(below(256), counter, relayed * SIGNED_RELAYED | below(4), below(256), server != reflected);

		((uint8_t *)&option)[below(sizeof(option))] ^= damaged << below(8);
		accepted = obey_signed_command(fake.connection, &option);
		CHECK(accepted == (!damaged && !reflected && counter > last[relayed]));
		if (accepted)
			last[relayed] = counter;
	}
	fake_end();
}

/* A close hits the subflow whose SYN had that path id, whichever have gone before, and never the last. */
static void path_ids_name_their_subflows(void)
{
	start_settled(2 + below(MAX_PATH_ID - 1), 1, 1);
	for (int step = 0; step < STEPS / 10; step++) {
		struct fake_socket *socket = any_socket();
		int before = fake_live(), what = below(3);

		if (what == 0) {
			fake_command(OPEN(1) | socket->path_id, 0, 0);
		} else if (what == 1) {
			fake_command(COMMAND_REFUSE(socket->path_id), 0, 0);
			CHECK((socket->state == SOCKET_DESTROYED) == (before > 1) && fake_live() == MAX(before - 1, 1));
		} else {
			fake_reset(socket);
		}
		fake_settle();
		fake_wait(PROBATION_MS);
	}
	CHECK(counters.shared.commands_unknown_path == 0);
	fake_end();
}

int main(void)
{
	for (fake.seed = 1; fake.seed <= SEEDS; fake.seed++) {
		random_state = fake.seed;
		pairs_come_first();
		refusals_end();
		anything_settles();
		losses_are_repaired();
		a_client_follows_its_addresses();
		a_server_tells_of_its_addresses();
		only_fresh_authentic_commands_count();
		path_ids_name_their_subflows();
	}
	puts("properties passed");
	return EXIT_SUCCESS;
}
