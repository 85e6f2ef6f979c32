// SPDX-License-Identifier: Apache-2.0
#include "daemon.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "clock.h"
#include "hub.h"
#include "kernel.h"
#include "lane_ends.h"
#include "log.h"
#include "metrics.h"
#include "peers.h"
#include "privileges.h"
#include "status.h"
#include "status_socket.h"
#include "systemd.h"
#include "terminal.h"

static struct watch signals, status;

/* Blocked before the set-up, so that a signal during it still ends in a clean stop. */
static bool catch_signals(void)
{
	sigset_t caught;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&caught);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGHUP);
	sigprocmask(SIG_BLOCK, &caught, NULL);
	return watch_open(&signals, signalfd(-1, &caught, SFD_CLOEXEC), false) || log_error("cannot receive signals: %m");
}

static void set_limits(void)
{
	struct rlimit files;

	/* A core dump would put the keys on disk. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

static bool listen_for_status(const char *device)
{
	char name[STATUS_NAME_BYTES];

	return watch_open(&status, status_socket_listen(status_socket_name(device, name)), false) ||
	       (errno == EADDRINUSE ? log_error("another gateway is running on the device %s", device) :
				      log_error("cannot open the status socket: %m"));
}

static bool has_congestion_control(const char *name)
{
	return socket_has_congestion_control(name) ||
	       log_error("the kernel has no congestion control named %s: see net.ipv4.tcp_available_congestion_control", name);
}

static bool start_lanes(void)
{
	lanes_start(&gateway.settings);
	return true;
}

static void reload(const char *path, uint64_t now_us)
{
	struct config *config = config_read(path);

	if (config && config->settings.hub != gateway.settings.hub) {
		log_error("%s: a change between hub and terminal needs a restart", path);
	} else if (config) {
		if (!config->settings.hub)
			config->settings.place = gateway.settings.place;
		if (memcmp(&config->settings, &gateway.settings, sizeof(gateway.settings)))
			log_notice("%s: changes other than to peers' keys and prefixes need a restart", path);
		if (config_is_routable(path, config, &gateway.settings)) {
			peers_reload(config, now_us);
			log_notice("%s: read again", path);
			return;
		}
	}
	free(config);
	log_notice("the earlier configuration stays");
}

static bool work(const char *path)
{
	struct signalfd_siginfo received;

	puts("ready");
	fflush(stdout);
	systemd_ready();
	for (;;) {
		uint64_t now_us = clock_us(), role_due_us, peers_due_us, metrics_due_us;

		if (watch_take(&signals) && read(signals.fd, &received, sizeof(received)) > 0) {
			if (received.ssi_signo != SIGHUP)
				return true;
			log_forget_error();
			reload(path, now_us);
			gateway.reloads++;
			snprintf(gateway.reload_error, sizeof(gateway.reload_error), "%s", log_first_error() ?: "");
		}
		role_due_us = gateway.settings.hub ? hub_advance(now_us) : terminal_advance(now_us);
		if (!(peers_due_us = peers_advance(now_us)))
			return false;
		if (watch_take(&status))
			status_socket_serve(status.fd, status_describe, NULL);
		metrics_due_us = metrics_advance(now_us);
		loop_wait(MIN(metrics_due_us, MIN(role_due_us, peers_due_us)));
	}
}

bool daemon_run(const char *path, struct config *config, EVP_PKEY *key)
{
	bool hub = config->settings.hub, well;

	log_verbose = config->settings.verbose;
	gateway.config = config;
	set_limits();
	well = loop_start() && catch_signals() && privileges_suffice(false) && kernel_has_mptcp() && diag_start() &&
	       has_congestion_control(config->settings.congestion_control) && listen_for_status(config->settings.device) &&
	       channels_start(key, peers_know) && peers_start(config) && (hub ? hub_start() : terminal_start()) &&
	       start_lanes() && metrics_start(&gateway.settings.metrics) && privileges_drop() && work(path);
	/* The connections end first, so that the peers learn of that, and not of subflows being taken away. */
	peers_stop();
	hub_stop();
	terminal_stop();
	lanes_stop();
	metrics_stop();
	channels_stop();
	return well;
}
