// SPDX-License-Identifier: Apache-2.0
#include "fake_kernel.h"

#include <errno.h>

#define TOKEN 7

struct fake fake;

static struct address numbered(uint32_t number)
{
	uint32_t bytes = htonl(number);

	return address_from(AF_INET, &bytes);
}

struct address fake_local(int index)
{
	return numbered(0x0a000100 + index);
}

struct address fake_remote(int index)
{
	return numbered(0x0a000200 + index);
}

static struct fake_socket *add_socket(struct tuple tuple, enum socket_state state)
{
	CHECK(fake.socket_count < FAKE_SOCKETS);
	tuple.local_port = 1000 + fake.socket_count;
	fake.sockets[fake.socket_count] = (struct fake_socket){ .tuple = tuple, .state = state };
	return &fake.sockets[fake.socket_count++];
}

static struct fake_socket *socket_of(const struct tuple *tuple)
{
	CHECK(tuple->local_port >= 1000 && tuple->local_port < 1000 + fake.socket_count);
	return &fake.sockets[tuple->local_port - 1000];
}

int fake_live(void)
{
	int count = 0;

	for (int i = 0; i < fake.socket_count; i++)
		count += fake.sockets[i].state < SOCKET_DESTROYED;
	return count;
}

int fake_live_on(int local, int remote)
{
	struct tuple pair = { fake_local(local), fake_remote(remote), 0, FAKE_PORT };
	int count = 0;

	for (int i = 0; i < fake.socket_count; i++)
		count += fake.sockets[i].state < SOCKET_DESTROYED && same_pair(&fake.sockets[i].tuple, &pair);
	return count;
}

static bool works(const struct tuple *tuple, int ifindex __attribute__((unused)))
{
	return socket_of(tuple)->state == SOCKET_ESTABLISHED && !socket_of(tuple)->broken;
}

static int open_join(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup)
{
	struct address expected = fake_local(address_id);

	CHECK(token == TOKEN && fake.connection->established && !fake.connection->server);
	CHECK(same_address(&pair->local, &expected) && ifindex == (address_id ? address_id + 1 : 0));
	CHECK(fake_live() < fake.connection->limit);
	fake.open_requests++;
	if (!fake.open_error)
		add_socket(*pair, SOCKET_NEW)->backup = backup;
	return fake.open_error;
}

static int close_subflow(uint32_t token, const struct tuple *tuple)
{
	struct fake_socket *socket = socket_of(tuple);
	int working = 0;

	for (int i = 0; i < fake.socket_count; i++)
		working += works(&fake.sockets[i].tuple, 0);
	CHECK(token == TOKEN);
	CHECK(!works(tuple, 0) || working > 1);
	if (socket->state >= SOCKET_DESTROYED)
		return -ESRCH;
	socket->state = SOCKET_DESTROYED;
	return 0;
}

static int announce(uint32_t token, const struct address *address, uint8_t address_id)
{
	struct address expected = fake_local(address_id);

	CHECK(token == TOKEN && fake.connection->server && address_id == ++fake.announcements);
	CHECK(same_address(address, &expected));
	return 0;
}

static void release(const struct path_lease *lease)
{
	CHECK(fake.leased[lease->path_id]);
	fake.leased[lease->path_id] = false;
}

void fake_start(int limit, int local_addresses, bool server)
{
	static const struct kernel kernel = { open_join, close_subflow, announce, works, NULL, release };
	struct local_address addresses[2 * MAX_ADDRESSES];

	memset(&counters, 0, sizeof(counters));
	fake.now_ms = 1000;
	fake.due_ms = NEVER;
	fake.open_error = fake.open_requests = fake.announcements = fake.socket_count = fake.deaf = 0;
	add_socket((struct tuple){ fake_local(0), fake_remote(0), 0, FAKE_PORT }, SOCKET_ESTABLISHED);
	fake.connection = policy_new(&kernel, TOKEN, &fake.sockets[0].tuple, server, limit);
	for (int i = 0; i < local_addresses; i++)
		addresses[i] = (struct local_address){ fake_local(i), i + 1 };
	policy_local_addresses(fake.connection, addresses, local_addresses);
}

void fake_end(void)
{
	policy_free(fake.connection);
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
		policy_command(fake.connection, &fake.sockets[0].tuple, command);
	fake_advance();
	policy_established(fake.connection, fake.now_ms);
	fake_advance();
}

void fake_add_address(int index)
{
	struct address address = fake_remote(index);

	policy_address_added(fake.connection, index, &address, FAKE_PORT);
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
	policy_join_sent(fake.connection, &socket->tuple, &lease, fake.now_ms);
	fake_advance();
}

void fake_answer(struct fake_socket *socket, int command)
{
	CHECK(socket->state < SOCKET_ESTABLISHED);
	socket->state = SOCKET_ESTABLISHED;
	if (fake.deaf)
		return;
	policy_subflow_established(fake.connection, &socket->tuple, fake.now_ms);
	if (command != NO_COMMAND)
		policy_command(fake.connection, &socket->tuple, command);
	fake_advance();
}

void fake_close(struct fake_socket *socket)
{
	socket->state = SOCKET_GONE;
	if (fake.deaf)
		return;
	policy_subflow_closed(fake.connection, &socket->tuple, false, fake.now_ms);
	fake_advance();
}

void fake_peer_joins(void)
{
	fake_answer(add_socket((struct tuple){ fake_local(0), fake_remote(0), 0, 9999 }, SOCKET_NEW), NO_COMMAND);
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
	CHECK(policy_audit_end(fake.connection, fake.now_ms) == alive);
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
