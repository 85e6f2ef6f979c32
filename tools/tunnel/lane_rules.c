// SPDX-License-Identifier: Apache-2.0
#include "lane_rules.h"

#include <stdlib.h>

#include "config.h"

#define DSCPS 64

static struct lane_settings *lane_of(struct ini_file *file)
{
	return &((struct config *)file->target)->settings.lane;
}

/* The number that the text begins with, or -1. */
static long read_number(const char **text)
{
	size_t digits = strspn(*text, "0123456789");
	long number = digits && digits <= 5 ? atol(*text) : -1;

	*text += digits;
	return number;
}

static int dscp_named(const char *word)
{
	for (int dscp = 0; dscp < DSCPS; dscp += 2) {
		int class = dscp / 8, drop = dscp % 8 / 2;
		char name[32];

		snprintf(name, sizeof(name), drop ? "af%d%d" : "cs%d", class, drop);
		if (!strcasecmp(word, name) && (!drop || (class >= 1 && class <= 4)))
			return dscp;
	}
	return !strcasecmp(word, "ef") ? 46 : -1;
}

bool add_lane_dscp(struct ini_file *file, const char *word)
{
	const char *rest = word;
	long dscp = read_number(&rest);

	if (*rest)
		dscp = dscp_named(word);
	if (dscp < 0 || dscp >= DSCPS)
		return ini_fail(file, "'%s' is no DSCP: expected 0 to 63, or a name such as EF, CS5 or AF41", word);
	lane_of(file)->dscps |= UINT64_C(1) << dscp;
	return true;
}

static bool has_room(struct ini_file *file, size_t count)
{
	return count < MAX_LANE_RULES || ini_fail(file, "%s can have at most %d entries", file->key->name, MAX_LANE_RULES);
}

bool add_lane_ports(struct ini_file *file, const char *word)
{
	struct lane_settings *lane = lane_of(file);
	const char *rest = word;
	long first = read_number(&rest), last = first;

	if (*rest == '-') {
		rest++;
		last = read_number(&rest);
	}
	if (*rest || first < 1 || last < first || last > UINT16_MAX)
		return ini_fail(file, "'%s' is no port from 1 to 65535, or range such as 10000-20000", word);
	if (!has_room(file, lane->port_count))
		return false;
	lane->ports[lane->port_count++] = (struct port_range){ first, last };
	return true;
}

bool add_lane_prefix(struct ini_file *file, const char *word)
{
	struct lane_settings *lane = lane_of(file);

	return has_room(file, lane->prefix_count) && config_read_network(file, word, &lane->prefixes[lane->prefix_count]) &&
	       ++lane->prefix_count;
}
