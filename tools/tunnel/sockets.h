/* SPDX-License-Identifier: Apache-2.0 */
/* The MPTCP sockets between gateways. */
#pragma once

#include <sys/socket.h>

#include "address.h"
#include "prefix.h"

#define DEFAULT_PORT 7400
#define KEEPALIVE_IDLE_S 5 /* while they are watchful */
#define PLACE_TEXT_BYTES (INET6_ADDRSTRLEN + 8)

struct place {
	struct address address;
	uint16_t port;
};

/* An address with or without a port. With one, an IPv6 address stands in brackets. */
bool place_parse(const char *text, struct place *place);
const char *place_text(const struct place *place, char text[PLACE_TEXT_BYTES]);
struct prefix place_prefix(const struct place *place);
struct place place_from(const void *socket_address);

/* Binds or connects. */
int socket_call(int (*call)(int, const struct sockaddr *, socklen_t), int fd, const struct place *place);
bool socket_set(int fd, int level, int name, int value);
/* Closes it, keeps errno, and returns -1. */
int socket_abandon(int fd);

/* An empty `congestion_control` stands for the default. These two return -1 and set errno on failure. */
int socket_listen(const struct place *place, const char *congestion_control);
enum socket_kind {
	SOCKET_MPTCP,
	SOCKET_OWN_MPTCP, /* gets subflows only on request */
	SOCKET_TCP,
};

/* Begins to connect, by an interface unless `ifindex` is 0, and from an address unless `source` is NULL. */
int socket_dial(const struct place *to, int ifindex, const struct address *source, const char *congestion_control,
		enum socket_kind kind);
/* One that no TCP socket has on that address now, or 0 with errno. */
uint16_t socket_free_port(const struct address *address);
/* The address that the kernel would choose on that interface. Nothing is sent. */
bool socket_source_for(const struct place *to, int ifindex, struct address *source);
enum keepalive {
	KEEPALIVE_WATCHFUL, /* as a socket begins */
	KEEPALIVE_FOR_NAT,  /* a resting terminal's */
	KEEPALIVE_RARE,     /* a resting hub's */
};

/* For every subflow. A shorter wait counts the time that has passed already. */
void socket_keep_alive(int fd, enum keepalive keepalive);
bool socket_has_congestion_control(const char *name);
bool socket_uses_bbr(int fd);
/* On every subflow. */
void socket_restart_bbr(int fd);
bool socket_is_plain_tcp(int fd);
/* Makes `close` reset the connection. Otherwise the kernel would go on sending stale packets for minutes. */
void socket_discard_on_close(int fd);
