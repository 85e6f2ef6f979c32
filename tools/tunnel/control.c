// SPDX-License-Identifier: Apache-2.0
#include "control.h"

#include <net/if.h>
#include <signal.h>
#include <unistd.h>

#include "clock.h"
#include "guard.h"
#include "log.h"
#include "output.h"
#include "routing.h"
#include "status.h"
#include "status_socket.h"

#define RELOAD_TIMEOUT_US (30 * US_PER_S)
#define RELOAD_POLL_US (20 * US_PER_MS)

static uint64_t reloads_in(struct json_object *status)
{
	return json_object_get_uint64(field(status, "reloads"));
}

bool reload_command(const char *device)
{
	char name[STATUS_NAME_BYTES];
	struct json_object *status = status_ask(device);
	uint64_t before = reloads_in(status), until_us = clock_us() + RELOAD_TIMEOUT_US;
	/* Not the one in the status, since anybody can have taken the socket's name. */
	int pid = status_socket_owner(status_socket_name(device, name));
	bool well = status && (pid > 0 || log_error("the gateway's process cannot be seen from here")) &&
		    (!kill(pid, SIGHUP) || log_error("cannot signal the gateway: %m"));

	while (well && reloads_in(status) == before) {
		json_object_put(status);
		usleep(RELOAD_POLL_US);
		well = (status = status_ask(device)) && (clock_us() < until_us || log_error("the gateway has not read its file"));
	}
	if (well && field(status, "reloadError"))
		well = log_error("%s", field_text(status, "reloadError"));
	json_object_put(status);
	return well;
}

static bool none_runs(void)
{
	struct if_nameindex *all = if_nameindex();
	char name[STATUS_NAME_BYTES];
	bool none = all || log_error("cannot list the interfaces: %m");

	for (const struct if_nameindex *each = all; none && each->if_index; each++)
		if (status_socket_owner(status_socket_name(each->if_name, name)) >= 0)
			none = log_error("a gateway is running on the device %s: stop it first", each->if_name);
	if (all)
		if_freenameindex(all);
	return none;
}

bool release_command(void)
{
	return none_runs() && guard_release() && routing_keep_sources(NULL) && routing_keep_mtus(NULL, NULL, true);
}
