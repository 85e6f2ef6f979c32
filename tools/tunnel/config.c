// SPDX-License-Identifier: Apache-2.0
#include "config.h"

#include <ctype.h>
#include <stdlib.h>

#include "lane_rules.h"
#include "log.h"
#include "packet.h"
#include "quota.h"
#include "site_settings.h"
#include "stream.h"

#define MAX_LINES 50000
#define MIN_MTU 1280 /* IPv6's */

static struct settings *settings_of(struct ini_file *file)
{
	return &((struct config *)file->target)->settings;
}

/* The one whose section is being read. */
static struct peer_settings *peer_of(struct ini_file *file)
{
	struct config *config = file->target;

	return &config->peers[config->peer_count - 1];
}

static bool set_number(struct ini_file *file, const char *value, int least, int most, int *number)
{
	if (!*value || strlen(value) > 9 || !consists_of(value, "0123456789") || atoi(value) < least || atoi(value) > most)
		return ini_fail(file, "%s must be a whole number from %d to %d, not '%s'", file->key->name, least, most, value);
	*number = atoi(value);
	return true;
}

#define NUMBER(field, least, most)                                                       \
	static bool set_##field(struct ini_file *file, const char *value)                \
	{                                                                                \
		return set_number(file, value, least, most, &settings_of(file)->field); \
	}
NUMBER(mtu, MIN_MTU, MAX_PACKET_BYTES)
NUMBER(batch_bytes, 1, RECORD_BYTES)
NUMBER(batch_delay_ms, 0, 50)
NUMBER(peer_timeout_s, 3, 3600)
NUMBER(retry_s, 1, 3600)

/* A relative path begins in the folder of the configuration file. */
static bool set_path(struct ini_file *file, const char *value, const char *of_what, char path[PATH_MAX])
{
	const char *slash = strrchr(file->path, '/');
	int folder_bytes = slash && *value != '/' ? slash + 1 - file->path : 0;

	if (!*value)
		return ini_fail(file, "%s must be the path of %s", file->key->name, of_what);
	return snprintf(path, PATH_MAX, "%.*s%s", folder_bytes, file->path, value) < PATH_MAX ||
	       ini_fail(file, "the %s's path is too long", file->key->name);
}

static bool set_key(struct ini_file *file, const char *value)
{
	return set_path(file, value, "the private key's file", settings_of(file)->key_path);
}

static bool set_state_folder(struct ini_file *file, const char *value)
{
	return set_path(file, value, "a folder", settings_of(file)->state_folder);
}

static bool set_listen(struct ini_file *file, const char *value)
{
	settings_of(file)->hub = true;
	return place_parse(value, &settings_of(file)->place) ||
	       ini_fail(file, "listen must be an IP address and a port, such as 192.0.2.1:%d or [2001:db8::1]:%d, not '%s'",
			DEFAULT_PORT, DEFAULT_PORT, value);
}

static bool set_endpoint(struct ini_file *file, const char *value)
{
	struct settings *settings = settings_of(file);

	if (!site_read_endpoint(file, value, &settings->hubs[0]))
		return false;
	if (!*settings->hubs[0].name)
		settings->place = settings->hubs[0].place;
	return true;
}

static bool set_backup_endpoint(struct ini_file *file, const char *value)
{
	return site_read_endpoint(file, value, &settings_of(file)->hubs[1]);
}

static bool add_link(struct ini_file *file, const char *name)
{
	struct settings *settings = settings_of(file);
	enum role role = ROLE_BOND;

	if (!ini_file_check_interface(file, name))
		return false;
	for (size_t i = 0; i < settings->link_count; i++)
		if (!strcmp(settings->links[i].name, name))
			return ini_fail(file, "the link '%s' is named twice", name);
	if (settings->link_count == MAX_UPLINKS)
		return ini_fail(file, "at most %d links can be named", MAX_UPLINKS);
	while (strcmp(role_name(role), file->key->name))
		role++;
	settings->links[settings->link_count].role = role;
	strcpy(settings->links[settings->link_count++].name, name);
	return true;
}

static bool set_device(struct ini_file *file, const char *name)
{
	if (!*name)
		return ini_fail(file, "device needs a name, such as " DEFAULT_DEVICE);
	return ini_file_check_interface(file, name) && strcpy(settings_of(file)->device, name);
}

static bool read_prefix(struct ini_file *file, const char *text, struct prefix *prefix)
{
	return prefix_parse(text, prefix) || ini_fail(file, "'%s' is no prefix, such as 10.1.0.0/24 or 2001:db8::/48", text);
}

static bool add_address(struct ini_file *file, const char *text)
{
	struct settings *settings = settings_of(file);

	if (settings->address_count == MAX_DEVICE_ADDRESSES)
		return ini_fail(file, "the device can have at most %d addresses", MAX_DEVICE_ADDRESSES);
	return read_prefix(file, text, &settings->addresses[settings->address_count]) && ++settings->address_count;
}

static bool set_routes(struct ini_file *file, const char *value)
{
	return ini_file_boolean(file, value, &settings_of(file)->routes);
}

static bool set_lane(struct ini_file *file, const char *value)
{
	return ini_file_boolean(file, value, &settings_of(file)->lane.enabled);
}

static bool set_lane_auto(struct ini_file *file, const char *value)
{
	return ini_file_boolean(file, value, &settings_of(file)->lane.automatic);
}

static bool set_lane_kbps(struct ini_file *file, const char *value)
{
	return set_number(file, value, MIN_LANE_KBPS, MAX_LANE_KBPS, &settings_of(file)->lane.kbps);
}

static bool set_whole_flows(struct ini_file *file, const char *value)
{
	return ini_file_boolean(file, value, &settings_of(file)->whole_flows);
}

static bool set_verbose(struct ini_file *file, const char *value)
{
	return ini_file_boolean(file, value, &settings_of(file)->verbose);
}

static bool set_congestion_control(struct ini_file *file, const char *value)
{
	return ini_file_check_congestion_control(file, value) && strcpy(settings_of(file)->congestion_control, value);
}

/* The error does not quote it, in case it is a secret that was pasted by mistake. */
static bool read_key(struct ini_file *file, const char *value, struct public_key *key)
{
	return key_parse(value, key) ||
	       ini_fail(file, "public-key must be the 44 characters that '" PROGRAM " pubkey FILE' prints");
}

static bool set_backup_key(struct ini_file *file, const char *value)
{
	struct config *config = file->target;

	return config->has_backup_key = read_key(file, value, &config->backup_key);
}

static bool set_public_key(struct ini_file *file, const char *value)
{
	struct config *config = file->target;
	struct public_key key;
	int other;

	if (!read_key(file, value, &key))
		return false;
	if (config->settings.hub && (other = config_find_peer(config, &key)) >= 0)
		return ini_fail(file, "this is the key of '%s' already: each terminal needs its own",
				config->peers[other].name);
	peer_of(file)->key = key;
	return peer_of(file)->has_key = true;
}

bool config_read_network(struct ini_file *file, const char *text, struct prefix *prefix)
{
	char meant[PREFIX_TEXT_BYTES];
	struct prefix network;

	if (!read_prefix(file, text, prefix))
		return false;
	network = prefix_network(prefix);
	return prefix_equal(prefix, &network) ||
	       ini_fail(file, "'%s' has bits beyond its length: write %s, or one address without a length", text,
			prefix_text(&network, meant));
}

static bool add_prefix(struct ini_file *file, const char *text)
{
	struct config *config = file->target;
	struct prefix prefix;

	if (!config_read_network(file, text, &prefix))
		return false;
	if (config->claim_count == MAX_PREFIXES)
		return ini_fail(file, "a file can have at most %d prefixes", MAX_PREFIXES);
	config->claims[config->claim_count++] = (struct claim){ prefix, config->peer_count - 1 };
	return peer_of(file)->has_prefixes = true;
}

static struct link_settings *link_of(struct ini_file *file)
{
	return &settings_of(file)->links[((struct config *)file->target)->section_link];
}

static bool set_metered(struct ini_file *file, const char *value)
{
	return link_of(file)->has_metered = ini_file_boolean(file, value, &link_of(file)->metered);
}

static bool set_copies(struct ini_file *file, const char *value)
{
	return link_of(file)->has_copies = ini_file_boolean(file, value, &link_of(file)->copies);
}

static bool set_quota(struct ini_file *file, const char *value)
{
	return quota_parse(value, &link_of(file)->quota_bytes) ||
	       ini_fail(file, "quota must be an amount with its unit, such as 500 MB, 1.5 GB or 2 TiB, "
			      "up to 1000 TB, not '%s'", value);
}

static bool set_quota_day(struct ini_file *file, const char *value)
{
	return set_number(file, value, 1, 31, &link_of(file)->quota_day);
}

static const struct ini_key link_keys[] = {
	{ "quota", set_quota, false },
	{ "quota-day", set_quota_day, false },
	{ "metered", set_metered, false },
	{ "copies", set_copies, false },
	{ 0 },
};

static const struct ini_key own_keys[] = {
	{ "key", set_key, false },
	{ "listen", set_listen, false },
	{ "bond", add_link, true },
	{ "overflow", add_link, true },
	{ "backup", add_link, true },
	{ "device", set_device, false },
	{ "addresses", add_address, true },
	{ "mtu", set_mtu, false },
	{ "routes", set_routes, false },
	{ "congestion-control", set_congestion_control, false },
	{ "batch-bytes", set_batch_bytes, false },
	{ "batch-delay-ms", set_batch_delay_ms, false },
	{ "peer-timeout-s", set_peer_timeout_s, false },
	{ "retry-s", set_retry_s, false },
	{ "lane", set_lane, false },
	{ "lane-auto", set_lane_auto, false },
	{ "lane-dscp", add_lane_dscp, true },
	{ "lane-ports", add_lane_ports, true },
	{ "lane-prefixes", add_lane_prefix, true },
	{ "lane-kbps", set_lane_kbps, false },
	{ "whole-flows", set_whole_flows, false },
	{ "bypass", site_add_bypass, true },
	{ "name-servers", site_add_name_server, true },
	{ "metrics", site_set_metrics, false },
	{ "state-folder", set_state_folder, false },
	{ "verbose", set_verbose, false },
	{ 0 },
};

/* A terminal's section has all but the first. */
static const struct ini_key hub_keys[] = {
	{ "endpoint", set_endpoint, false },
	{ "public-key", set_public_key, false },
	{ "prefixes", add_prefix, true },
	{ 0 },
};

static const struct ini_key backup_hub_keys[] = {
	{ "endpoint", set_backup_endpoint, false },
	{ "public-key", set_backup_key, false },
	{ 0 },
};

bool config_is_name(const char *name)
{
	return isalnum((unsigned char)*name) && strlen(name) < PEER_NAME_BYTES && consists_of(name, ALPHANUMERIC "_-.");
}

static bool add_peer(struct ini_file *file, const char *name)
{
	struct config *config = file->target;

	if (!config_is_name(name))
		return ini_fail(file, "'%s' is no name of a terminal: expected up to %d letters, digits and _-.", name,
				PEER_NAME_BYTES - 1);
	for (size_t i = 0; i < config->peer_count; i++)
		if (!strcmp(config->peers[i].name, name))
			return ini_fail(file, "'%s' has a section on line %d already", name, config->peers[i].line);
	if (config->peer_count == MAX_TERMINALS)
		return ini_fail(file, "a hub can have at most %d terminals", MAX_TERMINALS);
	config->peer_count++;
	peer_of(file)->line = file->line;
	strcpy(peer_of(file)->name, name);
	return true;
}

static bool begin_link(struct ini_file *file, const char *name)
{
	struct config *config = file->target;

	for (config->section_link = 0; config->section_link < config->settings.link_count; config->section_link++) {
		if (strcmp(link_of(file)->name, name))
			continue;
		if (link_of(file)->has_section)
			return ini_fail(file, "the link '%s' has a section already", name);
		return link_of(file)->has_section = true;
	}
	return ini_fail(file, "'%s' is no link: name it under bond, overflow or backup, above the first section", name);
}

static void complete_links(struct settings *settings)
{
	for (struct link_settings *link = settings->links; link < settings->links + settings->link_count; link++) {
		if (!link->has_metered)
			link->metered = link->quota_bytes || link->role != ROLE_BOND;
		if (!link->has_copies)
			link->copies = !link->metered;
		link->quota_day = link->quota_day ?: 1;
	}
}

static bool begin_backup_hub(struct ini_file *file)
{
	struct config *config = file->target;

	if (config->settings.hub)
		return ini_fail(file, "a file with 'listen' is a hub's, and has no [backup-hub] section");
	if (config->backup_line)
		return ini_fail(file, "[backup-hub] is on line %d already", config->backup_line);
	return (config->backup_line = file->line);
}

static const struct ini_key *on_section(struct ini_file *file, char *title)
{
	char *rest, *kind = strtok_r(title, " \t", &rest) ?: "", *name = strtok_r(NULL, " \t" INI_QUOTES, &rest);
	bool of_hub = !strcasecmp(kind, "hub") && !name;
	bool of_link = !strcasecmp(kind, "link");

	if (!strcasecmp(kind, "backup-hub") && !name)
		return begin_backup_hub(file) ? backup_hub_keys : NULL;
	if (!of_hub && ((!of_link && strcasecmp(kind, "terminal")) || !name || strtok_r(NULL, " \t", &rest)))
		ini_fail(file, "expected [hub] or [terminal NAME], [backup-hub] or [link NAME], with a name of one word");
	else if (of_link)
		return begin_link(file, name) ? link_keys : NULL;
	else if (of_hub == settings_of(file)->hub)
		ini_fail(file, of_hub ? "a file with 'listen' is a hub's, and has no [hub] section" :
					"only a hub has terminals: set 'listen' above the first section");
	else if (add_peer(file, of_hub ? "hub" : name))
		return hub_keys + !of_hub;
	return NULL;
}

static bool has_complete_peers(const char *path, const struct config *config)
{
	for (const struct peer_settings *peer = config->peers; peer < config->peers + config->peer_count; peer++) {
		bool has_place = config->settings.hub || config->settings.hubs[0].place.port;
		const char *missing = !has_place ? "endpoint" : !peer->has_key ? "public-key" :
				      !peer->has_prefixes ? "prefixes" : NULL;

		if (missing)
			return log_error("%s:%d: the section lacks '%s'", path, peer->line, missing);
	}
	return true;
}

bool config_swallows(const struct config *config, const struct settings *settings, const struct place *hub)
{
	struct prefix address = place_prefix(hub);

	return settings->routes && !settings->link_count && claims_find(config->claims, config->claim_count, &address);
}

bool config_is_routable(const char *path, const struct config *config, const struct settings *settings)
{
	bool has_default = false;

	for (size_t i = 0; i < config->claim_count; i++)
		has_default |= !config->claims[i].prefix.bits;
	for (const struct hub_settings *hub = settings->hubs; hub < settings->hubs + settings->hub_count; hub++)
		if (*hub->name ? has_default && settings->routes && !settings->link_count :
				 config_swallows(config, settings, &hub->place))
			return log_error("%s:%d: the prefixes include the endpoint, so the tunnel would be routed into "
					 "itself: name its links under 'bond', or set 'routes = no'", path,
					 config->peers[0].line);
	return true;
}

static bool is_whole(const char *path, struct config *config)
{
	const struct settings *settings = &config->settings;
	char outer[PREFIX_TEXT_BYTES], inner[PREFIX_TEXT_BYTES];
	int at = claims_sort(config->claims, config->claim_count);

	if (!settings->hub && !config->peer_count)
		return log_error("%s: expected 'listen' for a hub, or a [hub] section for a terminal", path);
	if (!*settings->key_path)
		return log_error("%s: 'key' is missing: make one with '" PROGRAM " keygen FILE'", path);
	if (settings->hub && settings->link_count)
		return log_error("%s: a hub has no links: bond, overflow and backup belong in a terminal's file", path);
	if (!has_complete_peers(path, config))
		return false;
	if (at >= 0) {
		const struct peer_settings *first = &config->peers[config->claims[at].owner];
		const struct peer_settings *second = &config->peers[config->claims[at + 1].owner];

		return log_error("%s:%d: the prefix %s of '%s' lies within %s of '%s' (line %d)", path, second->line,
				 prefix_text(&config->claims[at + 1].prefix, inner), second->name,
				 prefix_text(&config->claims[at].prefix, outer), first->name, first->line);
	}
	config->settings.hub_count = settings->hub ? 0 : config->backup_line ? 2 : 1;
	return site_is_whole(path, config) && config_is_routable(path, config, settings);
}

struct config *config_salvage(const char *path, bool *sound)
{
	struct config *config = calloc(1, sizeof(*config));
	struct ini_file file = { .path = path, .max_lines = MAX_LINES, .target = config, .keys = own_keys,
				 .on_section = on_section };

	*sound = false;
	if (!config) {
		log_error("%s: out of memory", path);
		return NULL;
	}
	strcpy(config->settings.device, DEFAULT_DEVICE);
	config->settings.routes = true;
	config->settings.whole_flows = config->settings.lane.enabled = config->settings.lane.automatic = true;
	config->settings.lane.kbps = 1000;
	config->settings.mtu = 1500;
	config->settings.batch_bytes = 1400;
	config->settings.batch_delay_ms = 1;
	config->settings.peer_timeout_s = DEFAULT_PEER_TIMEOUT_S;
	strcpy(config->settings.state_folder, DEFAULT_STATE_FOLDER);
	*sound = ini_file_read(&file) && is_whole(path, config);
	complete_links(&config->settings);
	/* A damaged file opens no gap in the guard. */
	if (!*sound)
		config->settings.bypass_count = 0;
	return config;
}

struct config *config_read(const char *path)
{
	bool sound;
	struct config *config = config_salvage(path, &sound);

	if (sound)
		return config;
	free(config);
	return NULL;
}

int config_find_peer(const struct config *config, const struct public_key *key)
{
	for (size_t i = 0; i < config->peer_count; i++)
		if (config->peers[i].has_key && !memcmp(&config->peers[i].key, key, sizeof(*key)))
			return i;
	return config->has_backup_key && !memcmp(&config->backup_key, key, sizeof(*key)) ? 0 : -1;
}
