// SPDX-License-Identifier: Apache-2.0
#include "arguments.h"

#include <getopt.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"
#include "lia_default.h"
#include "log.h"
#include "wire.h"

static const char help[] =
	"usage: scmptcp-agent [OPTION]... INTERFACE...\n"
	"       scmptcp-agent --config FILE [OPTION]...\n"
	"       scmptcp-agent check|status [--json] [--peer ADDRESS] [OPTION]... [INTERFACE]...\n"
	"       scmptcp-agent restore [--state-directory DIRECTORY]\n"
	"       scmptcp-agent run PROGRAM [ARGUMENT]...\n"
	"\n"
	"Opens and closes this host's MPTCP subflows as an scMPTCP controller says.\n"
	"\n"
	"  check    explains what is wrong with the host and the configuration, and how to mend it\n"
	"  status   describes the running agent, and explains what is wrong\n"
	"  restore  undoes the changes of an agent that was killed\n"
	"  run      runs a program with MPTCP in place of TCP\n"
	"\n"
	"  --config FILE                read settings from FILE (check and status: " DEFAULT_CONFIG ")\n"
	"  --max-subflows N             the most subflows of a connection, the first included (1 to 15, default 5)\n"
	"  --backup INTERFACE           use this interface too, but only when the others fail\n"
	"  --congestion-control NAME    the default for new sockets: lia, or one of the kernel's\n"
	"  --state-directory DIRECTORY  where to keep state (default " DEFAULT_STATE_DIRECTORY ")\n"
	"  --verbose                    log every connection, command and subflow on standard error\n"
	"  --json                       print one JSON document\n"
	"  --peer ADDRESS               check the routes to this address, not the default routes\n"
	"  --version, --help            show the version, or this text\n"
	"\n"
	"Prints 'ready' once it is working, and its counters as a line of JSON on SIGUSR1 and at exit.\n"
	"SIGTERM, SIGINT or SIGHUP stops it and restores what it changed. SIGUSR2 leaves that to the next agent.\n";

static const char *const commands[] = {
	[COMMAND_CHECK] = "check", [COMMAND_STATUS] = "status", [COMMAND_RESTORE] = "restore",
	[COMMAND_RUN] = "run",     [COMMAND_GENERATE] = "generate",
};

/* What the command line says in place of the file. */
struct overrides {
	const char *config;
	struct settings settings;
};

static enum command find_command(const char *word)
{
	for (size_t i = COMMAND_CHECK; word && i < sizeof(commands) / sizeof(*commands); i++)
		if (!strcmp(word, commands[i]))
			return if_nametoindex(word) ? COMMAND_SERVE : i;
	return COMMAND_SERVE;
}

static bool name_interface(struct settings *settings, const char *name, bool backup)
{
	if (settings->interface_count == MAX_INTERFACES)
		return log_error("at most %d interfaces can be named", MAX_INTERFACES);
	settings->interfaces[settings->interface_count++] = (struct interface){ .name = name, .backup = backup };
	return true;
}

/* One that the file names may be a modem which is plugged in later. */
static bool find_interfaces(struct settings *settings, bool may_be_absent)
{
	for (struct interface *each = settings->interfaces; each < settings->interfaces + settings->interface_count; each++) {
		if (may_be_absent && !if_nametoindex(each->name))
			continue;
		if (!host_find_interface(each->name, each))
			return false;
		for (const struct interface *other = settings->interfaces; other < each; other++)
			if (other->index == each->index)
				return log_error("interface '%s' is named twice", each->name);
	}
	return true;
}

static bool take_option(int option, struct arguments *arguments, struct overrides *overrides)
{
	bool reports = arguments->command == COMMAND_CHECK || arguments->command == COMMAND_STATUS;

	switch (option) {
	case 'h':
	case 'V':
		fputs(option == 'h' ? help : "scmptcp-agent " VERSION "\n", stdout);
		exit(EXIT_SUCCESS);
	case 'm':
		return config_parse_limit(optarg, &overrides->settings.max_subflows) ||
		       log_error("--max-subflows must be a whole number from 1 to %d, not '%s'", MAX_PATH_ID, optarg);
	case 'b':
		return name_interface(&overrides->settings, optarg, true);
	case 'c':
		overrides->settings.congestion_control = optarg;
		return congestion_check_name(optarg);
	case 'f':
		overrides->config = optarg;
		return true;
	case 's':
		arguments->settings.state_directory = optarg;
		return true;
	case 'v':
		log_verbose = true;
		return true;
	case 'j':
		arguments->json = true;
		return reports || log_error("--json is for check and status");
	case 'p':
		arguments->has_peer = true;
		if (!address_parse(optarg, &arguments->peer))
			return log_error("--peer must be an IPv4 or IPv6 address, not '%s'", optarg);
		return reports || log_error("--peer is for check and status");
	default:
		/* getopt has said what is wrong with an option that it does not accept. */
		return false;
	}
}

static bool parse_options(int argc, char **argv, struct arguments *arguments, struct overrides *overrides)
{
	static const struct option options[] = {
		{ "max-subflows", required_argument, NULL, 'm' },
		{ "backup", required_argument, NULL, 'b' },
		{ "congestion-control", required_argument, NULL, 'c' },
		{ "config", required_argument, NULL, 'f' },
		{ "state-directory", required_argument, NULL, 's' },
		{ "verbose", no_argument, NULL, 'v' },
		/* Or else --version would make these abbreviations ambiguous. */
		{ "v", no_argument, NULL, 'v' },
		{ "ve", no_argument, NULL, 'v' },
		{ "ver", no_argument, NULL, 'v' },
		{ "json", no_argument, NULL, 'j' },
		{ "peer", required_argument, NULL, 'p' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	bool valid = true;
	int option;

	/* The command's word is dropped, since getopt names the program by the first. */
	if (arguments->command != COMMAND_SERVE) {
		argv[1] = argv[0];
		argv++;
		argc--;
	}
	/* It goes on after an error, which a later --json would want as JSON. */
	while ((option = getopt_long(argc, argv, arguments->command == COMMAND_RUN ? "+h" : "h", options, NULL)) != -1)
		valid &= take_option(option, arguments, overrides);
	arguments->operands = argv + optind;
	return valid;
}

static bool choose_settings(struct arguments *arguments, struct overrides *overrides)
{
	struct settings *settings = &arguments->settings, *given = &overrides->settings;
	bool serves = arguments->command == COMMAND_SERVE;

	for (char **name = arguments->operands; *name; name++)
		if (!name_interface(given, *name, false))
			return false;
	if (!overrides->config && !serves && !given->interface_count && !access(DEFAULT_CONFIG, F_OK))
		overrides->config = DEFAULT_CONFIG;
	if (overrides->config && !config_read(overrides->config, settings))
		return false;
	settings->max_subflows = given->max_subflows ?: settings->max_subflows;
	if (given->congestion_control) {
		free((void *)settings->congestion_control);
		settings->congestion_control = given->congestion_control;
	}
	if (given->interface_count) {
		for (int i = 0; i < settings->interface_count; i++)
			free((void *)settings->interfaces[i].name);
		memcpy(settings->interfaces, given->interfaces, sizeof(given->interfaces));
		settings->interface_count = given->interface_count;
	}
	if (serves && !settings->interface_count)
		return overrides->config ? log_error("%s: name at least one interface, as by 'interfaces = eth0'", overrides->config) :
					   log_error("name at least one interface (see --help)");
	return find_interfaces(settings, !serves || !given->interface_count);
}

bool arguments_parse(int argc, char **argv, struct arguments *arguments)
{
	struct overrides overrides = { 0 };

	*arguments = (struct arguments){
		.command = find_command(argc > 1 ? argv[1] : NULL),
		.settings = { .max_subflows = DEFAULT_MAX_SUBFLOWS, .state_directory = DEFAULT_STATE_DIRECTORY },
	};
	if (!parse_options(argc, argv, arguments, &overrides))
		return false;
	switch (arguments->command) {
	case COMMAND_RESTORE:
		return !arguments->operands[0] || log_error("restore takes no interface: it knows which were changed");
	case COMMAND_RUN:
		return arguments->operands[0] || log_error("name the program to run");
	case COMMAND_GENERATE:
		if (!arguments->operands[0])
			return log_error("name the directory for the drop-ins");
		return config_read(overrides.config ?: DEFAULT_CONFIG, &arguments->settings);
	default:
		return choose_settings(arguments, &overrides);
	}
}
