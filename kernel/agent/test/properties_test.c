// SPDX-License-Identifier: Apache-2.0
/* Seeded random histories. The fake kernel checks the limit, the last working subflow and the path ids throughout. */
#include <errno.h>
#include <sys/param.h>

#include "fake_kernel.h"
#include "plan.h"

#define SEEDS 3000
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

/* With every join refused, each pair and each ordered subflow is tried at most once. */
static void refusals_end(void)
{
	int limit = 2 + below(7), locals = 1 + below(3), remotes = 1 + below(3), ordered = 1 + below(limit - 1);

	fake_start(limit, locals, false);
	fake_established(OPEN(ordered));
	for (int remote = 1; remote < remotes; remote++)
		fake_add_address(remote);
	for (int step = 0; step < STEPS; step++) {
		fake_wait(below(20));
		fake_step(any_socket(), REFUSE);
	}
	CHECK(fake_live() == 1 && fake.due_ms == NEVER);
	CHECK(fake.open_requests >= locals * remotes - 1 && fake.open_requests <= locals * remotes - 1 + ordered);
	fake_end();
}

static void random_event(void)
{
	static const int errors[] = { 0, 0, 0, -ENOTCONN, -ENETUNREACH };
	struct fake_socket *socket = any_socket();

	switch (below(16)) {
	case 0:
		fake_wait(below(below(8) ? RETRY_DELAY_MS : 2 * JOIN_TIMEOUT_MS));
		break;
	case 1:
		fake_add_address(below(MAX_ADDRESSES + 2));
		break;
	case 2:
		policy_address_removed(fake.connection, below(4 * MAX_ADDRESSES));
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
			fake_peer_joins();
		break;
	case 7:
		if (fake.deaf)
			fake_audit();
		else
			fake.deaf = !below(4);
		break;
	case 8:
		policy_command(fake.connection, &socket->tuple, below(2) ? REFUSE : below(256));
		fake_advance();
		break;
	default:
		fake_step(socket, below(2) ? OPEN(below(8)) : below(256));
	}
}

/* Whatever happens, the policy comes to rest within its limit, with a true picture of the kernel. */
static void anything_settles(void)
{
	fake_start(1 + below(MAX_PATH_ID), below(MAX_ADDRESSES + 2), !below(5));
	fake_established(below(256));
	for (int step = 0; step < STEPS; step++)
		random_event();
	if (fake.deaf)
		fake_audit();
	fake_settle();
	CHECK(fake_live() <= fake.connection->limit);
	CHECK(fake_live() == plan_count_in_kernel(fake.connection));
	FOR_EACH_SUBFLOW(subflow, fake.connection)
		CHECK(subflow->state == SUBFLOW_UNUSED || subflow->state == SUBFLOW_ESTABLISHED);
	fake_end();
}

int main(void)
{
	for (fake.seed = 1; fake.seed <= SEEDS; fake.seed++) {
		random_state = fake.seed;
		pairs_come_first();
		refusals_end();
		anything_settles();
	}
	puts("properties passed");
	return EXIT_SUCCESS;
}
