/* SPDX-License-Identifier: Apache-2.0 */
/* Requests and replies over libmnl. */
#pragma once

#include <libmnl/libmnl.h>
#include <stdint.h>

#include "address.h"

#define NETLINK_REQUEST_BYTES 256
#define NETLINK_REPLY_BYTES 32768 /* the most that the kernel puts in one part of a dump */
#define NETLINK_ATTRIBUTES 32     /* higher attribute types are skipped */

#define NETLINK_BUFFER(name, bytes) _Alignas(struct nlmsghdr) char name[bytes]

struct attributes {
	const struct nlattr *of[NETLINK_ATTRIBUTES];
};

/* Returns NULL and sets errno on failure. */
struct mnl_socket *netlink_open(int bus);
struct nlmsghdr *netlink_begin(void *buffer, uint16_t type, uint16_t flags);
/* Passes each reply to `on_reply`, which may be NULL, and returns 0 or a negative errno. */
int netlink_request(struct mnl_socket *socket, struct nlmsghdr *request, mnl_cb_t on_reply, void *context);
/* The same on the process's one routing socket, so `on_reply` must make no such request itself. */
int netlink_route_request(struct nlmsghdr *request, mnl_cb_t on_reply, void *context);
/* Of every family. */
int netlink_route_dump(uint16_t type, size_t header_bytes, mnl_cb_t on_reply, void *context);
void netlink_put_address(struct nlmsghdr *request, int type, const struct address *address);

struct attributes netlink_attributes(const struct nlmsghdr *message, size_t header_bytes);
struct attributes netlink_sequence(const void *first, size_t bytes);
/* `nest` may be NULL. */
struct attributes netlink_nested(const struct nlattr *nest);
/* The payload of an attribute, or NULL if it is absent or has another size. */
const void *netlink_payload(const struct attributes *attributes, int type, size_t bytes);
/* An attribute of 1, 2 or 4 bytes as it was sent, or 0 if it is absent. */
uint32_t netlink_number(const struct attributes *attributes, int type);
