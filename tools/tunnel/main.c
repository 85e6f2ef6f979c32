// SPDX-License-Identifier: Apache-2.0
/* The command line. */
#include <getopt.h>

#include "check.h"
#include "control.h"
#include "daemon.h"
#include "guard.h"
#include "ini_file.h"
#include "log.h"
#include "output.h"
#include "status.h"
#include "wireguard.h"

#define EXIT_BAD_INPUT 2
#define DEFAULT_WIREGUARD_PORT 51820

static const char usage[] =
	"Usage: " PROGRAM " COMMAND [OPTION...]\n"
	"Carries IP packets between a terminal and a hub over one MPTCP connection, which bonds the terminal's links.\n\n"
	"  run [--config FILE]              runs a hub or a terminal; SIGHUP reads its peers again\n"
	"  check [--config FILE] [--json]   says what is wrong with the file or the host\n"
	"  status [--config FILE | --device NAME] [--json]\n"
	"                                   shows each peer, and each link's role, rate and round-trip time\n"
	"  reload [--config FILE] [--json]  has the gateway read its peers again, and fails if it could not\n"
	"  guard [--config FILE] [--json]   keeps the tunnel's packets from leaving any other way, as run does too\n"
	"  release [--json]                 ends that, once the gateway has stopped for good\n"
	"  keygen FILE [--json]             makes a private key, and prints its public key\n"
	"  pubkey FILE [--json]             prints the public key of a private one\n"
	"  wireguard --name TERMINAL --network PREFIX --output FOLDER [--port N] [--config FILE] [--json] [LINK...]\n"
	"                                   writes wg-quick's files for links that strip MPTCP's options\n"
	"  --help, --version\n\n"
	"The configuration is " DEFAULT_CONFIG " unless another is named. See " PROGRAM "(8).\n";

enum option_name { CONFIG, JSON, DEVICE, NAME, NETWORK, OUTPUT, PORT, HELP, SHOW_VERSION, OPTIONS };

static const struct option options[] = {
	{ "config", required_argument, NULL, CONFIG },
	{ "json", no_argument, NULL, JSON },
	{ "device", required_argument, NULL, DEVICE },
	{ "name", required_argument, NULL, NAME },
	{ "network", required_argument, NULL, NETWORK },
	{ "output", required_argument, NULL, OUTPUT },
	{ "port", required_argument, NULL, PORT },
	{ "help", no_argument, NULL, HELP },
	{ "version", no_argument, NULL, SHOW_VERSION },
	{ 0 },
};

struct arguments {
	const char *of[OPTIONS]; /* NULL unless it was given */
	char **operands;
	int operand_count;
};

static const char *config_path(const struct arguments *arguments)
{
	return arguments->of[CONFIG] ?: DEFAULT_CONFIG;
}

static int run(const struct arguments *arguments)
{
	bool sound, well;
	struct config *config = config_salvage(config_path(arguments), &sound);
	EVP_PKEY *key = sound ? key_load(config->settings.key_path) : NULL;

	/* Before anything else can fail. */
	if (config && config->claim_count)
		guard_add(config);
	if (!key) {
		free(config);
		return EXIT_BAD_INPUT;
	}
	well = daemon_run(config_path(arguments), config, key);
	EVP_PKEY_free(key);
	return !well;
}

static int say_done(const struct arguments *arguments, bool well)
{
	if (well && arguments->of[JSON])
		puts("{ \"ok\": true }");
	return !well;
}

static int guard(const struct arguments *arguments)
{
	bool sound;
	struct config *config = config_salvage(config_path(arguments), &sound);
	bool well = config && (sound || config->settings.hub || guard_in_doubt(config));

	well = config && guard_add(config) && well;
	free(config);
	return sound ? say_done(arguments, well) : EXIT_BAD_INPUT;
}

static int release(const struct arguments *arguments)
{
	return say_done(arguments, release_command());
}

/* The gateway is told even of a bad file, so that its status shows the failure. */
static int reload(const struct arguments *arguments)
{
	bool sound;
	struct config *config = config_salvage(config_path(arguments), &sound);
	bool well = config && reload_command(config->settings.device);

	free(config);
	return sound ? say_done(arguments, well) : EXIT_BAD_INPUT;
}

static int check(const struct arguments *arguments)
{
	struct config *config = config_read(config_path(arguments));
	int status = config ? !check_command(config, arguments->of[JSON]) : EXIT_BAD_INPUT;

	free(config);
	return status;
}

static int status(const struct arguments *arguments)
{
	struct config *config = NULL;
	bool well;

	if (!arguments->of[DEVICE] && !(config = config_read(config_path(arguments))))
		return EXIT_BAD_INPUT;
	well = status_command(config ? config->settings.device : arguments->of[DEVICE], arguments->of[JSON]);
	free(config);
	return !well;
}

static int print_public_key(EVP_PKEY *key, bool json)
{
	struct json_object *document = json_object_new_object();
	struct public_key public_key;
	char text[KEY_TEXT_BYTES];

	if (key_public(key, &public_key)) {
		add_text(document, "publicKey", key_text(public_key.bytes, text));
		if (json)
			print_json(document);
		else
			puts(text);
	}
	json_object_put(document);
	EVP_PKEY_free(key);
	return key ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int keygen(const struct arguments *arguments)
{
	return print_public_key(key_create(arguments->operands[0]), arguments->of[JSON]);
}

static int pubkey(const struct arguments *arguments)
{
	return print_public_key(key_load(arguments->operands[0]), arguments->of[JSON]);
}

static bool read_plan(const struct arguments *arguments, struct wireguard_plan *plan)
{
	const char *port = arguments->of[PORT];

	*plan = (struct wireguard_plan){ .folder = arguments->of[OUTPUT], .name = arguments->of[NAME],
					 .links = arguments->operands, .link_count = arguments->operand_count };
	if (!plan->folder || !plan->name || !arguments->of[NETWORK])
		return log_error("wireguard needs --name, --network and --output");
	if (!prefix_parse(arguments->of[NETWORK], &plan->network))
		return log_error("--network must be a prefix, such as 10.99.0.0/28, not '%s'", arguments->of[NETWORK]);
	plan->port = !port ? DEFAULT_WIREGUARD_PORT : strlen(port) <= 5 && consists_of(port, "0123456789") ? atoi(port) : 0;
	return (plan->port && plan->port <= UINT16_MAX) || log_error("--port must be from 1 to 65535, not '%s'", port);
}

static int wireguard(const struct arguments *arguments)
{
	struct config *config = NULL;
	struct wireguard_plan plan;
	int status = EXIT_BAD_INPUT;

	if (read_plan(arguments, &plan) && (config = config_read(config_path(arguments))) &&
	    wireguard_plan_fits(&plan, &config->settings))
		status = !wireguard_command(&plan, &config->settings, arguments->of[JSON]);
	free(config);
	return status;
}

static const struct command {
	const char *name;
	int (*call)(const struct arguments *arguments);
	unsigned options;
	int least_operands, most_operands;
} commands[] = {
	{ "run", run, 1 << CONFIG, 0, 0 },
	{ "check", check, 1 << CONFIG | 1 << JSON, 0, 0 },
	{ "status", status, 1 << CONFIG | 1 << DEVICE | 1 << JSON, 0, 0 },
	{ "reload", reload, 1 << CONFIG | 1 << JSON, 0, 0 },
	{ "guard", guard, 1 << CONFIG | 1 << JSON, 0, 0 },
	{ "release", release, 1 << JSON, 0, 0 },
	{ "keygen", keygen, 1 << JSON, 1, 1 },
	{ "pubkey", pubkey, 1 << JSON, 1, 1 },
	{ "wireguard", wireguard, 1 << CONFIG | 1 << JSON | 1 << NAME | 1 << NETWORK | 1 << OUTPUT | 1 << PORT, 0,
	  MAX_UPLINKS },
	{ 0 },
};

/* It reads on after an error, so that a later --json still counts. */
static bool parse(int argc, char **argv, struct arguments *arguments)
{
	bool well = true;
	int found;

	opterr = false;
	while ((found = getopt_long(argc, argv, ":", options, NULL)) >= 0) {
		if (found < OPTIONS)
			arguments->of[found] = optarg ?: "";
		else
			well = log_error(found == ':' ? "%s needs a value" : "unknown option '%s': see --help",
					 argv[optind - 1]);
	}
	arguments->operands = argv + optind + 1;
	arguments->operand_count = argc - optind - 1;
	return well;
}

static const struct command *choose(const struct arguments *arguments)
{
	const struct command *command = commands;

	while (command->name && (arguments->operand_count < 0 || strcmp(command->name, arguments->operands[-1])))
		command++;
	if (!command->name) {
		log_error("expected one of the commands run, check, status, reload, guard, release, keygen, pubkey and "
			  "wireguard: see --help");
		return NULL;
	}
	for (int i = 0; i < OPTIONS; i++) {
		if (arguments->of[i] && !(command->options & 1 << i)) {
			log_error("%s takes no --%s: see --help", command->name, options[i].name);
			return NULL;
		}
	}
	if (arguments->operand_count >= command->least_operands && arguments->operand_count <= command->most_operands)
		return command;
	log_error("%s has too %s arguments: see --help", command->name,
		  arguments->operand_count < command->least_operands ? "few" : "many");
	return NULL;
}

int main(int argc, char **argv)
{
	struct arguments arguments = { 0 };
	const struct command *command = NULL;
	int exit_status = EXIT_BAD_INPUT;

	setvbuf(stderr, NULL, _IOLBF, 0);
	if (parse(argc, argv, &arguments)) {
		if (arguments.of[HELP] || arguments.of[SHOW_VERSION])
			return fputs(arguments.of[HELP] ? usage : PROGRAM " " VERSION "\n", stdout) < 0;
		if ((command = choose(&arguments)))
			exit_status = command->call(&arguments);
	}
	/* The findings of `check` are its document, whatever they say. */
	if (arguments.of[JSON] && (exit_status == EXIT_BAD_INPUT || (exit_status && command->call != check)))
		print_error_as_json();
	return exit_status;
}
