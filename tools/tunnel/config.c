// SPDX-License-Identifier: Apache-2.0
#include "config.h"

#include <ctype.h>
#include <stdlib.h>

#include "config_keys.h"
#include "log.h"

#define MAX_LINES 50000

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
	*sound = ini_file_read(&file) && config_is_whole(path, config);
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
