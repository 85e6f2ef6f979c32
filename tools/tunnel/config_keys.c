// SPDX-License-Identifier: Apache-2.0
#include "config_keys.h"

#include <stdlib.h>

#include "lane_rules.h"
#include "log.h"
#include "packet.h"
#include "quota.h"
#include "site_settings.h"
#include "stream.h"

#define MIN_MTU 1280 /* IPv6's */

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

const struct ini_key link_keys[] = {
	{ "quota", set_quota, false },
	{ "quota-day", set_quota_day, false },
	{ "metered", set_metered, false },
	{ "copies", set_copies, false },
	{ 0 },
};

const struct ini_key own_keys[] = {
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

const struct ini_key hub_keys[] = {
	{ "endpoint", set_endpoint, false },
	{ "public-key", set_public_key, false },
	{ "prefixes", add_prefix, true },
	{ 0 },
};

const struct ini_key backup_hub_keys[] = {
	{ "endpoint", set_backup_endpoint, false },
	{ "public-key", set_backup_key, false },
	{ 0 },
};
