// SPDX-License-Identifier: Apache-2.0
#include "sockets.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "path_manager.h"
#include "pm_request.h"
#include "rest.h"

#define BACKLOG 256
#define STREAM (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)
/*
 * The receiver holds all that the other links deliver while one repairs a loss. Linux sizes its buffers for one round
 * trip of the present rate, and finds that too late on a long path. Memory is used only for what is in them.
 */
#define BUFFER_BYTES (8 << 20)
/* They keep a NAT's mapping for an idle subflow, and end one that has died unnoticed. */
#define NAT_KEEPALIVE_IDLE_S (REST_S + 2) /* so that a subflow which carries the reports needs none */
#define RARE_KEEPALIVE_IDLE_S 120
#define KEEPALIVE_INTERVAL_S 2
#define KEEPALIVE_COUNT 4

union socket_address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

bool place_parse(const char *text, struct place *place)
{
	bool bracketed = *text == '[';
	const char *end = bracketed ? strchr(text, ']') : strrchr(text, ':'), *port;
	char address[INET6_ADDRSTRLEN];

	place->port = DEFAULT_PORT;
	if (address_parse(text, &place->address))
		return true;
	if (!end || end - text >= (int)sizeof(address))
		return false;
	snprintf(address, sizeof(address), "%.*s", (int)(end - text - bracketed), text + bracketed);
	port = end + bracketed;
	if (!address_parse(address, &place->address) || bracketed != !!strchr(address, ':'))
		return false;
	if (!*port)
		return true;
	if (*port++ != ':' || strlen(port) > 5 || port[strspn(port, "0123456789")] || atoi(port) > UINT16_MAX)
		return false;
	return (place->port = atoi(port));
}

const char *place_text(const struct place *place, char text[PLACE_TEXT_BYTES])
{
	char address[INET6_ADDRSTRLEN];

	snprintf(text, PLACE_TEXT_BYTES, address_family(&place->address) == AF_INET ? "%s:%u" : "[%s]:%u",
		 address_text(&place->address, address), place->port);
	return text;
}

struct prefix place_prefix(const struct place *place)
{
	bool ipv6 = address_family(&place->address) == AF_INET6;

	return prefix_of_address(ipv6, &place->address.words[ipv6 ? 0 : 3]);
}

struct place place_from(const void *socket_address)
{
	const struct sockaddr_in *ipv4 = socket_address;
	const struct sockaddr_in6 *ipv6 = socket_address;

	if (ipv4->sin_family == AF_INET)
		return (struct place){ address_from(AF_INET, &ipv4->sin_addr), ntohs(ipv4->sin_port) };
	return (struct place){ address_from(AF_INET6, &ipv6->sin6_addr), ntohs(ipv6->sin6_port) };
}

int socket_call(int (*call)(int, const struct sockaddr *, socklen_t), int fd, const struct place *place)
{
	union socket_address address = { .ipv6 = { .sin6_family = AF_INET6, .sin6_port = htons(place->port) } };

	if (address_family(&place->address) == AF_INET)
		address.ipv4 = (struct sockaddr_in){ AF_INET, htons(place->port), { place->address.words[3] }, { 0 } };
	else
		memcpy(&address.ipv6.sin6_addr, &place->address, sizeof(place->address));
	return call(fd, &address.any, address.any.sa_family == AF_INET ? sizeof(address.ipv4) : sizeof(address.ipv6));
}

bool socket_set(int fd, int level, int name, int value)
{
	return !setsockopt(fd, level, name, &value, sizeof(value));
}

static bool set_congestion_control(int fd, const char *name)
{
	return !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name));
}

int socket_abandon(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
	return -1;
}

/* Accepted connections and later subflows inherit all of this. A kernel that lacks one of the options does without. */
static int open_socket(const struct place *hub, const char *congestion_control, enum socket_kind kind)
{
	int family = address_family(&hub->address);
	int fd = kind == SOCKET_OWN_MPTCP ? path_manager_own_socket(family, STREAM) :
					    socket(family, STREAM, kind == SOCKET_TCP ? IPPROTO_TCP : IPPROTO_MPTCP);

	if (fd < 0)
		return -1;
	if (*congestion_control && !set_congestion_control(fd, congestion_control))
		return socket_abandon(fd);
	/* BBR keeps its rate under a radio link's random loss. The agent's operator has chosen for all connections. */
	if (!*congestion_control && !path_manager_is_agent())
		set_congestion_control(fd, "bbr");
	socket_set(fd, IPPROTO_TCP, TCP_NODELAY, true);
	socket_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, BUFFER_BYTES);
	socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, BUFFER_BYTES);
	socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, true);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_COUNT);
	return fd;
}

void socket_keep_alive(int fd, enum keepalive keepalive)
{
	static const int idle_s[] = { KEEPALIVE_IDLE_S, NAT_KEEPALIVE_IDLE_S, RARE_KEEPALIVE_IDLE_S };

	socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, idle_s[keepalive]);
}

int socket_listen(const struct place *place, const char *congestion_control)
{
	int fd = open_socket(place, congestion_control, SOCKET_MPTCP);

	if (fd >= 0 && (!socket_set(fd, SOL_SOCKET, SO_REUSEADDR, true) || socket_call(bind, fd, place) || listen(fd, BACKLOG)))
		return socket_abandon(fd);
	return fd;
}

int socket_dial(const struct place *to, int ifindex, const struct address *source, const char *congestion_control,
		enum socket_kind kind)
{
	int fd = open_socket(to, congestion_control, kind);

	if (fd >= 0 && ((ifindex && !socket_set(fd, SOL_SOCKET, SO_BINDTOIFINDEX, ifindex)) ||
			(source && socket_call(bind, fd, &(struct place){ *source, 0 })) ||
			(socket_call(connect, fd, to) && errno != EINPROGRESS)))
		return socket_abandon(fd);
	return fd;
}

/* Closes the socket. The port is 0 unless it has a name. */
static struct place name_of(int fd, bool named)
{
	struct sockaddr_storage name = { 0 };

	if (named)
		getsockname(fd, (struct sockaddr *)&name, &(socklen_t){ sizeof(name) });
	socket_abandon(fd);
	return place_from(&name);
}

uint16_t socket_free_port(const struct address *address)
{
	int fd = socket(address_family(address), STREAM, 0);

	return fd < 0 ? 0 : name_of(fd, !socket_call(bind, fd, &(struct place){ *address, 0 })).port;
}

bool socket_source_for(const struct place *to, int ifindex, struct address *source)
{
	int fd = socket(address_family(&to->address), SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct place chosen = name_of(fd, socket_set(fd, SOL_SOCKET, SO_BINDTOIFINDEX, ifindex) && !socket_call(connect, fd, to));

	*source = chosen.address;
	return chosen.port;
}

/* After a fallback, Linux hands all options to TCP, which knows none of MPTCP's. */
bool socket_is_plain_tcp(int fd)
{
	struct mptcp_info info = { 0 };

	return getsockopt(fd, SOL_MPTCP, MPTCP_INFO, &info, &(socklen_t){ sizeof(info) }) ||
	       info.mptcpi_flags & MPTCP_INFO_FLAG_FALLBACK;
}

void socket_discard_on_close(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = true }, sizeof(struct linger));
}

/* Asking for one also loads its module. */
bool socket_has_congestion_control(const char *name)
{
	int fd = open_socket(&(struct place){ address_from(AF_INET, &in6addr_any), 0 }, name, SOCKET_MPTCP);

	return fd >= 0 && !close(fd);
}

bool socket_uses_bbr(int fd)
{
	char name[16] = "";

	return !getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &(socklen_t){ sizeof(name) - 1 }) && !strcmp(name, "bbr");
}

/* Choosing the one that it has would change nothing. */
void socket_restart_bbr(int fd)
{
	set_congestion_control(fd, "reno");
	set_congestion_control(fd, "bbr");
}
