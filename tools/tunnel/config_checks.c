// SPDX-License-Identifier: Apache-2.0
/* What can be judged only once the whole configuration file has been read. */
#include "config.h"
#include "log.h"
#include "site_settings.h"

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

bool config_is_whole(const char *path, struct config *config)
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
