/* SPDX-License-Identifier: Apache-2.0 */
/* What a running gateway says of itself, and the command that prints it. It holds no key. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>

#define STATUS_NAME_BYTES 64

const char *status_socket_name(const char *device, char name[STATUS_NAME_BYTES]);
struct json_object *status_describe(const void *unused);
/* False, with a message, if no gateway answers for the device. */
/* The caller owns it. NULL after an error, which is logged. */
struct json_object *status_ask(const char *device);
bool status_command(const char *device, bool json);
