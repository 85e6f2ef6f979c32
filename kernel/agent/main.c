// SPDX-License-Identifier: Apache-2.0
/* Runs the command, and takes the daemon's signals. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "agent.h"
#include "arguments.h"
#include "check.h"
#include "counters.h"
#include "filters.h"
#include "lia_default.h"
#include "log.h"
#include "services.h"
#include "state.h"
#include "systemd.h"

#define EXIT_BAD_INPUT 2

/* Blocked before the set-up, so that a signal during it still ends in a clean stop. */
static int open_signals(void)
{
	sigset_t signals;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Returns the signal that ended it, or 0 after a failure. */
static int work(int signals)
{
	struct signalfd_siginfo received;

	puts("ready");
	fflush(stdout);
	systemd_ready();
	do {
		if (!agent_run_until_readable(signals) || read(signals, &received, sizeof(received)) < 0)
			return 0;
		counters_print(stdout, filters_counters());
	} while (received.ssi_signo == SIGUSR1);
	return received.ssi_signo;
}

static bool serve(struct settings *settings)
{
	int signals = open_signals(), ending;

	if (signals < 0)
		return log_error("cannot receive signals: %m");
	/* A core dump would put the connections' keys on disk. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	ending = agent_start(settings) ? work(signals) : 0;
	return (ending == SIGUSR2 && state_outlives_us()) || (agent_stop() && ending);
}

static bool run(struct arguments *arguments)
{
	const struct address *peer = arguments->has_peer ? &arguments->peer : NULL;

	switch (arguments->command) {
	case COMMAND_CHECK:
		return check_command(&arguments->settings, peer, arguments->json);
	case COMMAND_STATUS:
		return status_command(&arguments->settings, peer, arguments->json);
	case COMMAND_RESTORE:
		return agent_restore(&arguments->settings);
	case COMMAND_GENERATE:
		return services_generate(&arguments->settings, arguments->operands[0]);
	case COMMAND_RUN:
		services_run(arguments->operands);
		return false;
	default:
		return serve(&arguments->settings);
	}
}

int main(int argc, char **argv)
{
	static struct arguments arguments;

	setvbuf(stderr, NULL, _IOLBF, 0);
	if (arguments_parse(argc, argv, &arguments))
		return run(&arguments) ? EXIT_SUCCESS : congestion_was_unknown() ? EXIT_BAD_INPUT : EXIT_FAILURE;
	if (arguments.json)
		print_error_as_json();
	return EXIT_BAD_INPUT;
}
