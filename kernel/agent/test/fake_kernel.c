// SPDX-License-Identifier: Apache-2.0
#include "fake_kernel.h"

#include <errno.h>
#include <limits.h>
#include <nettle/hmac.h>

/* The keys of the example in docs/protocol.md, and the top of each one's SHA-256. */
static const struct keys keys = { { 1, 2, 3, 4, 5, 6, 7, 8 }, { 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18 } };
#define TOKEN_OF(server) ((server) ? 0xccad45acU : 0x66840ddaU)
#define TOKEN TOKEN_OF(fake.connection->server)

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

static int local_index(const struct address *address)
{
	return ntohl(address->words[3]) & 0xff;
}

static bool passes(const struct fake_socket *socket)
{
	return !socket->forgotten && !fake.cut[fake.link_of[local_index(&socket->tuple.local)]] &&
	       !fake.unreachable[local_index(&socket->tuple.remote) % MAX_ADDRESSES];
}

int fake_carrying_on(int ifindex)
{
	int count = 0;

	for (const struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++)
		count += fake_works(socket) && passes(socket) && fake.link_of[local_index(&socket->tuple.local)] == ifindex;
	return count;
}

bool fake_works(const struct fake_socket *socket)
{
	return socket->state == SOCKET_ESTABLISHED && !socket->broken &&
	       !(fake.connection->follows_host && fake.absent[local_index(&socket->tuple.local)]);
}

static bool works(const struct tuple *tuple, int ifindex __attribute__((unused)))
{
	return fake_works(socket_of(tuple));
}

static int open_join(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup)
{
	int local = local_index(&pair->local);

	CHECK(token == TOKEN && fake.connection->established && !fake.connection->server);
	CHECK(!(fake.connection->follows_host && fake.absent[local]));
	CHECK((address_id == 0) == (local == 0) && ifindex == (local ? fake.link_of[local] : 0));
	CHECK(address_id < MAX_ADDRESSES && same_address(&pair->local, &fake.connection->locals[address_id].address));
	CHECK(fake_live() < subflow_capacity(fake.connection));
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
		working += works(&fake.sockets[i].tuple, 0) && passes(&fake.sockets[i]);
	CHECK(token == TOKEN);
	CHECK(!works(tuple, 0) || working > 1 || fake.watched);
	if (socket->state >= SOCKET_DESTROYED)
		return -ESRCH;
	socket->held &= !passes(socket);
	socket->state = SOCKET_DESTROYED;
	return 0;
}

static int announce(uint32_t token, const struct address *address, uint8_t address_id, bool backup)
{
	CHECK(token == TOKEN && !backup && fake.connection->server && !fake.absent[local_index(address)]);
	CHECK(address_id > 0 && !fake.announced[address_id]);
	fake.announced[address_id] = true;
	fake.announcements++;
	return 0;
}

static int withdraw(uint32_t token, uint8_t address_id)
{
	CHECK(token == TOKEN && fake.absent[local_index(&fake.connection->locals[address_id].address)]);
	CHECK(!fake.connection->server || fake.announced[address_id]);
	fake.announced[address_id] = false;
	fake.withdrawals++;
	return 0;
}

static int send_ack(uint32_t token, const struct tuple *tuple, int ifindex, const struct ack_option *option)
{
	CHECK(token == TOKEN && (!option || works(tuple, ifindex)));
	socket_of(tuple)->acks++;
	if (option && option->command.subtype == SIGNED_SUBTYPE) {
		CHECK(fake.relayed_count < RELAY_COPIES * RELAY_QUEUE);
		fake.relayed[fake.relayed_count++] = option->command;
	} else if (option && passes(socket_of(tuple)) && option->bytes[2] == 0x30) {
		fake.announcement_copies++;
	} else if (option && passes(socket_of(tuple))) {
		for (struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++)
			socket->held &= !same_address(&socket->tuple.local, &fake.connection->locals[option->bytes[3]].address);
	}
	return 0;
}

static bool listen_to(const struct tuple *tuple, int ifindex __attribute__((unused)), struct signs_of_life *signs)
{
	*signs = (struct signs_of_life){ .silent_ms = fake.now_ms - socket_of(tuple)->heard_ms, .idle_ms = fake.idle_ms };
	return fake.watched;
}

static bool probe(uint32_t token, const struct tuple *tuple, int ifindex __attribute__((unused)))
{
	struct fake_socket *socket = socket_of(tuple);

	CHECK(token == TOKEN);
	socket->probes++;
	if (passes(socket))
		socket->heard_ms = fake.now_ms;
	return true;
}

static bool exists(uint32_t token)
{
	return token == TOKEN;
}

static void release(const struct path_lease *lease)
{
	CHECK(fake.leased[lease->path_id]);
	fake.leased[lease->path_id] = false;
}

static uint32_t drain(uint32_t token, const struct tuple *tuple, int ifindex __attribute__((unused)))
{
	CHECK(token == TOKEN);
	socket_of(tuple)->backup |= fake.drain_ms > 0;
	return fake.drain_ms;
}

static void resume(uint32_t token, const struct tuple *tuple)
{
	CHECK(token == TOKEN && socket_of(tuple)->backup);
	socket_of(tuple)->backup = false;
}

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
	static const struct kernel kernel = { open_join, close_subflow, announce, withdraw,
					      works, send_ack, exists, release, drain, resume, listen_to, probe };

	memset(&counters, 0, sizeof(counters));
	fake.now_ms = 1000;
	fake.due_ms = NEVER;
	fake.open_error = fake.open_requests = fake.announcements = fake.socket_count = fake.deaf = 0;
	fake.withdrawals = fake.relayed_count = fake.counter = fake.drain_ms = 0;
	for (int id = 0; id < MAX_ADDRESSES; id++)
		fake.announced[id] = id == 0;
	add_socket((struct tuple){ fake_local(0), fake_remote(0), 0, FAKE_PORT }, SOCKET_ESTABLISHED)->path_id = FIRST_PATH_ID;
	CHECK((fake.connection = calloc(1, connection_bytes(limit))));
	policy_begin(fake.connection, &kernel, TOKEN_OF(server), &fake.sockets[0].tuple, server, limit);
	seal_learn(&fake.connection->seal, server, TOKEN, &keys);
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
		fake_answer(add_socket((struct tuple){ fake_local(0), fake_remote(remote), 0, 9999 }, SOCKET_NEW), NO_COMMAND);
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
			if (socket->state == SOCKET_SYN_SENT && passes(socket))
				meet_peer(socket);
			if (socket->state == SOCKET_ESTABLISHED && passes(socket) && !socket->held)
				fake_reset(socket);
		}
		fake_wait(step_ms);
	}
}
