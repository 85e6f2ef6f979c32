// SPDX-License-Identifier: Apache-2.0
#include "fake_events.h"

#include <limits.h>
#include <nettle/hmac.h>

/* The keys of the example in docs/protocol.md. */
static const struct keys keys = { { 1, 2, 3, 4, 5, 6, 7, 8 }, { 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18 } };

static void list_addresses(void)
{
	struct local_address addresses[FAKE_LOCALS];
	size_t count = 0;

	for (int i = 0; i < FAKE_LOCALS; i++)
		if (!fake.absent[i])
			addresses[count++] = (struct local_address){ fake_local(i), fake.link_of[i], .share = MAX_ADDRESSES };
	addresses_of_host(fake.connection, addresses, count);
}

void fake_set_local(int index, bool present)
{
	fake.absent[index] = !present;
	list_addresses();
	fake_advance();
}

struct signed_command fake_sign(uint8_t command, uint16_t counter, uint8_t flags, uint8_t address_id, bool to_server)
{
	uint8_t bytes[16] = { 30, 16, 0xf1, command, flags, address_id, counter >> 8, counter, to_server };
	struct signed_command option;
	struct hmac_sha256_ctx hmac;

	hmac_sha256_set_key(&hmac, sizeof(keys), (const uint8_t *)&keys);
	hmac_sha256_update(&hmac, 9, bytes);
	hmac_sha256_digest(&hmac, 8, bytes + 8);
	memcpy(&option, bytes, sizeof(option));
	return option;
}

void fake_command(uint8_t command, uint8_t flags, uint8_t address_id)
{
	struct signed_command option = fake_sign(command, ++fake.counter, flags, address_id, fake.connection->server);

	CHECK(obey_signed_command(fake.connection, &option));
	fake_advance();
}

void fake_start(int limit, int local_addresses, bool server)
{
	memset(&counters, 0, sizeof(counters));
	fake.now_ms = 1000;
	fake.due_ms = NEVER;
	fake.open_error = fake.open_requests = fake.announcements = fake.socket_count = fake.deaf = 0;
	fake.withdrawals = fake.relayed_count = fake.counter = fake.drain_ms = 0;
	for (int id = 0; id < MAX_ADDRESSES; id++)
		fake.announced[id] = id == 0;
	fake_add_socket((struct tuple){ fake_local(0), fake_remote(0), 0, FAKE_PORT }, SOCKET_ESTABLISHED)->path_id = FIRST_PATH_ID;
	CHECK((fake.connection = calloc(1, connection_bytes(limit))));
	policy_begin(fake.connection, &fake_kernel, TOKEN_OF(server), &fake.sockets[0].tuple, server, limit);
	seal_learn(&fake.connection->seal, server, TOKEN_OF(server), &keys);
	for (int i = 0; i < FAKE_LOCALS; i++) {
		fake.absent[i] = i >= local_addresses;
		fake.link_of[i] = i + 1;
	}
	memset(fake.cut, 0, sizeof(fake.cut));
	memset(fake.unreachable, 0, sizeof(fake.unreachable));
	fake.watched = false;
	fake.peer_limit = INT_MAX;
	fake.announcement_copies = fake.idle_ms = 0;
	fake.sockets[0].held = true;
	list_addresses();
}

void fake_end(void)
{
	policy_end(fake.connection);
	free(fake.connection);
	for (int id = 0; id <= MAX_PATH_ID; id++)
		CHECK(!fake.leased[id]);
}

void fake_advance(void)
{
	fake.due_ms = policy_advance(fake.connection, fake.now_ms);
	CHECK(fake.due_ms > fake.now_ms);
}

void fake_wait(uint64_t duration_ms)
{
	uint64_t end_ms = fake.now_ms + duration_ms;

	while (fake.due_ms <= end_ms) {
		fake.now_ms = fake.due_ms;
		fake_advance();
	}
	fake.now_ms = end_ms;
}

void fake_established(int command)
{
	if (command != NO_COMMAND)
		obey_command(fake.connection, &fake.sockets[0].tuple, command);
	fake_advance();
	policy_established(fake.connection, fake.now_ms);
	fake_advance();
}

void fake_add_address(int index)
{
	struct address address = fake_remote(index);

	addresses_peer_added(fake.connection, index, &address, FAKE_PORT);
	fake_advance();
}

void fake_send_syn(struct fake_socket *socket)
{
	struct path_lease lease = { .path_id = FIRST_PATH_ID + 1 };

	while (lease.path_id <= MAX_PATH_ID && fake.leased[lease.path_id])
		lease.path_id++;
	CHECK(socket->state == SOCKET_NEW && lease.path_id <= MAX_PATH_ID);
	fake.leased[lease.path_id] = true;
	socket->state = SOCKET_SYN_SENT;
	socket->path_id = lease.path_id;
	policy_join_sent(fake.connection, &socket->tuple, &lease, fake.now_ms);
	fake_advance();
}

void fake_answer(struct fake_socket *socket, int command)
{
	CHECK(socket->state < SOCKET_ESTABLISHED);
	socket->state = SOCKET_ESTABLISHED;
	socket->heard_ms = fake.now_ms;
	if (fake.deaf)
		return;
	policy_subflow_established(fake.connection, &socket->tuple, fake.now_ms);
	if (command != NO_COMMAND)
		obey_command(fake.connection, &socket->tuple, command);
	fake_advance();
}

static void end(struct fake_socket *socket, enum ending ending)
{
	struct tuple reported = socket->tuple;

	/* A join that is closed before its answer has forgotten its destination port. */
	if (!socket->heard_ms && socket != fake.sockets && ending == ENDING_OTHER)
		reported.remote_port = 0;
	socket->state = SOCKET_GONE;
	if (fake.deaf)
		return;
	policy_subflow_closed(fake.connection, &reported, ending, fake.now_ms);
	fake_advance();
}

void fake_close(struct fake_socket *socket)
{
	end(socket, ENDING_OTHER);
}

void fake_reset(struct fake_socket *socket)
{
	end(socket, ENDING_RESET);
}

void fake_peer_joins_from(int remote)
{
	if (!fake.connection->follows_host || !fake.absent[0])
		fake_answer(fake_add_socket((struct tuple){ fake_local(0), fake_remote(remote), 0, 9999 }, SOCKET_NEW), NO_COMMAND);
}

void fake_peer_joins(void)
{
	fake_peer_joins_from(0);
}

void fake_audit(void)
{
	bool alive = fake_live() > 0;

	fake.deaf = false;
	for (struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++) {
		if (socket->state < SOCKET_DESTROYED)
			policy_audit_subflow(fake.connection, &socket->tuple, socket->state < SOCKET_ESTABLISHED, fake.now_ms);
		else
			socket->state = SOCKET_GONE;
	}
	CHECK(policy_audit_end(fake.connection, fake.now_ms) || !alive);
	fake_advance();
}

void fake_step(struct fake_socket *socket, int command)
{
	if (socket->state == SOCKET_NEW)
		fake_send_syn(socket);
	else if (socket->state == SOCKET_SYN_SENT)
		fake_answer(socket, command);
	else if (socket->state == SOCKET_DESTROYED)
		fake_close(socket);
}

void fake_settle(void)
{
	for (int round = 0, busy = true; busy; round++) {
		CHECK(round < 1000);
		busy = false;
		for (struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++) {
			busy |= socket->state != SOCKET_ESTABLISHED && socket->state != SOCKET_GONE;
			fake_step(socket, NO_COMMAND);
		}
		if (!busy && fake.due_ms != NEVER) {
			busy = true;
			fake_wait(fake.due_ms - fake.now_ms);
		}
	}
}

static void meet_peer(struct fake_socket *socket)
{
	int held = 0;

	for (int i = 0; i < fake.socket_count; i++)
		held += fake.sockets[i].held;
	socket->held = held < fake.peer_limit;
	fake_answer(socket, NO_COMMAND);
}

void fake_run(uint64_t duration_ms)
{
	const uint64_t step_ms = 50;

	for (uint64_t passed_ms = 0; passed_ms < duration_ms; passed_ms += step_ms) {
		for (struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++) {
			if (socket->state == SOCKET_NEW || socket->state == SOCKET_DESTROYED)
				fake_step(socket, NO_COMMAND);
			if (socket->state == SOCKET_SYN_SENT && fake_passes(socket))
				meet_peer(socket);
			if (socket->state == SOCKET_ESTABLISHED && fake_passes(socket) && !socket->held)
				fake_reset(socket);
		}
		fake_wait(step_ms);
	}
}
