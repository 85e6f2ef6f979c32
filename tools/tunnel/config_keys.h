/* SPDX-License-Identifier: Apache-2.0 */
/* The keys that each section of the configuration file may have, and how their values are read. */
#pragma once

#include "config.h"

/* The first are for above the first section. A terminal's section has all of the hub's but the first. */
extern const struct ini_key own_keys[], link_keys[], hub_keys[], backup_hub_keys[];

static inline struct settings *settings_of(struct ini_file *file)
{
	return &((struct config *)file->target)->settings;
}

/* The one whose section is being read. */
static inline struct peer_settings *peer_of(struct ini_file *file)
{
	struct config *config = file->target;

	return &config->peers[config->peer_count - 1];
}

static inline struct link_settings *link_of(struct ini_file *file)
{
	return &settings_of(file)->links[((struct config *)file->target)->section_link];
}
