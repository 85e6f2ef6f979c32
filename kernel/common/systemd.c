// SPDX-License-Identifier: Apache-2.0
#include "systemd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "log.h"

#define NOTICE_BYTES 96

static void report(int result)
{
	if (result < 0)
		log_error("cannot notify systemd: %s", strerror(-result));
}

void systemd_ready(void)
{
	report(sd_notify(false, "READY=1"));
}

void systemd_drop(const char *name)
{
	report(sd_notifyf(false, "FDSTOREREMOVE=1\nFDNAME=%s", name));
}

void systemd_keep(const char *name, int fd)
{
	char text[NOTICE_BYTES];

	systemd_drop(name);
	/* If systemd polled the event socket, it would close it at the first overflow. */
	snprintf(text, sizeof(text), "FDSTORE=1\nFDPOLL=0\nFDNAME=%s", name);
	report(sd_pid_notify_with_fds(0, false, text, &fd, 1));
}

int systemd_take(const char *name)
{
	char **names = NULL;
	int count = sd_listen_fds_with_names(false, &names), fd = -1;

	for (int i = 0; i < count; i++) {
		if (!strcmp(names[i], name))
			fd = SD_LISTEN_FDS_START + i;
		free(names[i]);
	}
	free(names);
	return fd;
}
