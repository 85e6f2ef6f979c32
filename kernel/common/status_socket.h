/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The socket on which a daemon describes itself to any local user. It reads nothing from it. The socket is abstract, so
 * its name belongs to the network namespace, and is freed however the process ends.
 */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>

/* -1 on failure, with errno EADDRINUSE if another process has the name. */
int status_socket_listen(const char *name);
/* Answers a few of those who are waiting. */
void status_socket_serve(int listener, struct json_object *(*describe)(const void *context), const void *context);
/* The process that has the name, 0 if that is in another PID namespace or too busy to tell, or -1 if there is none. */
int status_socket_owner(const char *name);
/* The description, which the caller owns, or NULL. It is `absent` if no process has the name. */
struct json_object *status_socket_ask(const char *name, bool *absent);
