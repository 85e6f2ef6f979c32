// SPDX-License-Identifier: Apache-2.0
#include "fake_kernel.h"

#include <errno.h>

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

struct fake_socket *fake_add_socket(struct tuple tuple, enum socket_state state)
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

bool fake_passes(const struct fake_socket *socket)
{
	return !socket->forgotten && !fake.cut[fake.link_of[local_index(&socket->tuple.local)]] &&
	       !fake.unreachable[local_index(&socket->tuple.remote) % MAX_ADDRESSES];
}

int fake_carrying_on(int ifindex)
{
	int count = 0;

	for (const struct fake_socket *socket = fake.sockets; socket < fake.sockets + fake.socket_count; socket++)
		count += fake_works(socket) && fake_passes(socket) && fake.link_of[local_index(&socket->tuple.local)] == ifindex;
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
		fake_add_socket(*pair, SOCKET_NEW)->backup = backup;
	return fake.open_error;
}

static int close_subflow(uint32_t token, const struct tuple *tuple)
{
	struct fake_socket *socket = socket_of(tuple);
	int working = 0;

	for (int i = 0; i < fake.socket_count; i++)
		working += works(&fake.sockets[i].tuple, 0) && fake_passes(&fake.sockets[i]);
	CHECK(token == TOKEN);
	CHECK(!works(tuple, 0) || working > 1 || fake.watched);
	if (socket->state >= SOCKET_DESTROYED)
		return -ESRCH;
	socket->held &= !fake_passes(socket);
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
	} else if (option && fake_passes(socket_of(tuple)) && option->bytes[2] == 0x30) {
		fake.announcement_copies++;
	} else if (option && fake_passes(socket_of(tuple))) {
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
	if (fake_passes(socket))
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

const struct kernel fake_kernel = { open_join, close_subflow, announce, withdraw, works, send_ack,
				    exists, release, drain, resume, listen_to, probe };
