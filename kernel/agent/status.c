// SPDX-License-Identifier: Apache-2.0
#include "status.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters.h"
#include "filters.h"
#include "health.h"
#include "links.h"
#include "log.h"
#include "output.h"
#include "pm.h"
#include "status_socket.h"
#include "table.h"

#define SOCKET_NAME "scmptcp-agent"
#define COUNTERS_BYTES 8192

static int listener = -1;

bool status_listen(void)
{
	if ((listener = status_socket_listen(SOCKET_NAME)) >= 0)
		return true;
	return errno == EADDRINUSE ? log_error("another agent is running in this network namespace") :
				     log_error("cannot check for another agent: %m");
}

int status_fd(void)
{
	return listener;
}

static void count(struct connection *connection, void *health)
{
	health_add(health, connection);
}

static void describe_health(struct json_object *description, int ifindex)
{
	struct link_health health = { .ifindex = ifindex };
	struct json_object *failing;

	if (ifindex)
		table_each(count, &health);
	add_number(description, "subflows", health.subflows);
	failing = add_part(description, "failing", json_object_new_object());
	add_number(failing, "unanswered", health.unanswered);
	add_number(failing, "rejected", health.rejected);
	add_number(failing, "unrouted", health.unrouted);
	add_number(failing, "denied", health.denied);
}

static struct json_object *describe_interface(const struct interface *interface)
{
	struct json_object *description = json_object_new_object(), *addresses = json_object_new_array();
	const struct host_addresses *host = links_addresses();
	char text[INET6_ADDRSTRLEN];

	for (size_t i = 0; i < host->count; i++)
		if (host->addresses[i].ifindex == interface->index)
			json_object_array_add(addresses, json_object_new_string(address_text(&host->addresses[i].address, text)));
	json_object_object_add(description, "name", json_object_new_string(interface->name));
	json_object_object_add(description, "present", json_object_new_boolean(interface->index != 0));
	json_object_object_add(description, "backup", json_object_new_boolean(interface->backup));
	json_object_object_add(description, "addresses", addresses);
	describe_health(description, interface->index);
	return description;
}

static struct json_object *describe_counters(void)
{
	char text[COUNTERS_BYTES] = "";
	FILE *stream = fmemopen(text, sizeof(text) - 1, "w");

	if (stream) {
		counters_print(stream, filters_counters());
		fclose(stream);
	}
	return json_tokener_parse(text);
}

static struct json_object *describe(const void *context)
{
	const struct settings *settings = context;
	struct json_object *description = json_object_new_object(), *interfaces = json_object_new_array();
	struct stat events = { 0 };

	fstat(pm_event_fd(), &events);
	for (int i = 0; i < settings->interface_count; i++)
		json_object_array_add(interfaces, describe_interface(&settings->interfaces[i]));
	json_object_object_add(description, "version", json_object_new_string(VERSION));
	json_object_object_add(description, "pid", json_object_new_int(getpid()));
	json_object_object_add(description, "eventSocketInode", json_object_new_uint64(events.st_ino));
	json_object_object_add(description, "maxSubflows", json_object_new_int(settings->max_subflows));
	json_object_object_add(description, "congestionControl",
			       settings->congestion_control ? json_object_new_string(settings->congestion_control) : NULL);
	json_object_object_add(description, "interfaces", interfaces);
	json_object_object_add(description, "counters", describe_counters());
	return description;
}

void status_serve(const struct settings *settings)
{
	status_socket_serve(listener, describe, settings);
}

enum presence status_ask(struct json_object **description)
{
	bool absent;

	*description = status_socket_ask(SOCKET_NAME, &absent);
	if (json_object_is_type(json_object_object_get(*description, "interfaces"), json_type_array) &&
	    json_object_is_type(json_object_object_get(*description, "counters"), json_type_object))
		return AGENT_RUNNING;
	json_object_put(*description);
	*description = NULL;
	return absent ? AGENT_ABSENT : AGENT_SILENT;
}
