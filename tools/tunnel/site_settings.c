// SPDX-License-Identifier: Apache-2.0
#include "site_settings.h"

#include <stdlib.h>

#include "log.h"

#define DIGITS "0123456789"
#define MAX_LABEL_BYTES 63

static struct settings *settings_of(struct ini_file *file)
{
	return &((struct config *)file->target)->settings;
}

/* 0 if it is none. */
static uint16_t port_in(const char *text)
{
	return strlen(text) <= 5 && consists_of(text, DIGITS) && atoi(text) <= UINT16_MAX ? atoi(text) : 0;
}

/* A last label of digits is a mistyped address. */
static bool is_host_name(const char *name)
{
	size_t length = strspn(name, ALPHANUMERIC "-_");

	if (!length || length > MAX_LABEL_BYTES || *name == '-' || (name[length] && name[length] != '.'))
		return false;
	return name[length] && name[length + 1] ? is_host_name(name + length + 1) : strspn(name, DIGITS) < length;
}

bool site_read_endpoint(struct ini_file *file, const char *text, struct hub_settings *hub)
{
	static const uint8_t none[16];
	size_t length = strcspn(text, ":");

	if (place_parse(text, &hub->place))
		return memcmp(place_prefix(&hub->place).bytes, none, sizeof(none)) ||
		       ini_fail(file, "endpoint must be the hub's own address, not '%s'", text);
	hub->place = (struct place){ .port = text[length] ? port_in(text + length + 1) : DEFAULT_PORT };
	snprintf(hub->name, sizeof(hub->name), "%.*s", (int)length, text);
	return (hub->place.port && length < sizeof(hub->name) && is_host_name(hub->name)) ||
	       ini_fail(file, "endpoint must be a name or an IP address, and a port, such as hub.example.org:%d, 192.0.2.1:%d or "
			      "[2001:db8::1]:%d, not '%s'", DEFAULT_PORT, DEFAULT_PORT, DEFAULT_PORT, text);
}

/* The text must not be empty. */
static bool read_place(const char *text, uint16_t default_port, struct place *place)
{
	struct address bare;

	if (!place_parse(text, place))
		return false;
	if (address_parse(text, &bare) || text[strlen(text) - 1] == ']')
		place->port = default_port;
	return true;
}

bool site_add_name_server(struct ini_file *file, const char *text)
{
	struct settings *settings = settings_of(file);

	if (settings->name_server_count == MAX_NAME_SERVERS)
		return ini_fail(file, "at most %d name servers can be named", MAX_NAME_SERVERS);
	if (!read_place(text, DNS_PORT, &settings->name_servers[settings->name_server_count]))
		return ini_fail(file, "a name server must be an IP address, with or without a port, not '%s'", text);
	return ++settings->name_server_count;
}

bool site_add_bypass(struct ini_file *file, const char *text)
{
	struct settings *settings = settings_of(file);

	if (settings->bypass_count == MAX_BYPASSES)
		return ini_fail(file, "at most %d prefixes can bypass the tunnel", MAX_BYPASSES);
	return config_read_network(file, text, &settings->bypass[settings->bypass_count]) && ++settings->bypass_count;
}

bool site_set_metrics(struct ini_file *file, const char *text)
{
	struct place *place = &settings_of(file)->metrics;

	*place = (struct place){ address_from(AF_INET, &(uint32_t){ htonl(INADDR_LOOPBACK) }), port_in(text) };
	if (!strcasecmp(text, "yes"))
		place->port = DEFAULT_METRICS_PORT;
	return place->port || !strcasecmp(text, "no") || (*text && read_place(text, DEFAULT_METRICS_PORT, place)) ||
	       ini_fail(file, "metrics must be yes, no, a port on the loopback address, or an address and a port, "
			      "not '%s'", text);
}

bool site_is_whole(const char *path, const struct config *config)
{
	const struct settings *settings = &config->settings;
	char outer[PREFIX_TEXT_BYTES], inner[PREFIX_TEXT_BYTES];

	if (settings->hub && (settings->bypass_count || settings->name_server_count))
		return log_error("%s: bypass and name-servers belong in a terminal's file", path);
	if (settings->bypass_count && !settings->routes)
		return log_error("%s: with 'routes = no' the routes are all yours, so bypass would do nothing", path);
	if (config->backup_line && !settings->hubs[1].place.port)
		return log_error("%s:%d: the section lacks 'endpoint'", path, config->backup_line);
	for (const struct prefix *bypass = settings->bypass; bypass < settings->bypass + settings->bypass_count; bypass++)
		for (const struct claim *claim = config->claims; claim < config->claims + config->claim_count; claim++)
			if (prefix_contains(bypass, &claim->prefix))
				return log_error("%s:%d: all of the prefix %s would bypass the tunnel, as part of %s: "
						 "remove one of them", path, config->peers[0].line,
						 prefix_text(&claim->prefix, inner), prefix_text(bypass, outer));
	return true;
}
