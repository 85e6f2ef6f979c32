// SPDX-License-Identifier: Apache-2.0
#include "failover.h"

#include <sys/param.h>
#include <unistd.h>

#include "clock.h"
#include "log.h"
#include "lookup.h"

#define FAILURES 2 /* of each link: the second test is without MPTCP */
#define SHORTEST_STAY_US (4 * US_PER_S) /* time for a hub to restart */
#define LONGEST_STAY_US (20 * US_PER_S)
#define FIRST_LOOKUP_PAUSE_US US_PER_S
#define MAX_LOOKUP_DOUBLINGS 3
#define CHECK_POLL_US (10 * US_PER_MS)

static struct hub {
	struct answers known;
	struct address proven; /* by the last connection, or all zeros. It is tried even if the name no longer has it. */
	struct address tried[MAX_HUB_ADDRESSES + 1]; /* in this round */
	size_t tried_count;
	struct lookup *lookup;
	uint32_t lookups; /* since the last connection */
	uint64_t lookup_due_us;
	bool wants_lookup, moved; /* an answer has come that lacks the present address */
} hubs[MAX_HUBS];
static const struct settings *settings;
static size_t present; /* hub */
static bool leaving, fallback_answered, waited_for_lookup;
static uint64_t since_us; /* the place was taken, or last worked */
static char reason[REASON_BYTES] = "the hub's name is being looked up";

void failover_start(const struct settings *given)
{
	settings = given;
	for (size_t i = 0; i < settings->hub_count; i++) {
		hubs[i].wants_lookup = *settings->hubs[i].name;
		hubs[i].known = (struct answers){ !hubs[i].wants_lookup, { settings->hubs[i].place.address }, NULL };
	}
	leaving = true;
}

void failover_stop(void)
{
	for (size_t i = 0; i < MAX_HUBS; i++)
		lookup_end(hubs[i].lookup);
}

static bool is_among(const struct address *address, const struct address *all, size_t count)
{
	while (count--)
		if (same_address(address, &all[count]))
			return true;
	return false;
}

static void follow_lookup(size_t i, const struct links *links, const struct place *place, uint64_t now_us)
{
	struct hub *hub = &hubs[i];
	const struct answers *answers;
	bool over;

	if (!hub->lookup && hub->wants_lookup && now_us >= hub->lookup_due_us) {
		hub->lookup = lookup_begin(settings->hubs[i].name, settings, links, now_us);
		hub->wants_lookup = false;
	}
	if (!hub->lookup)
		return;
	over = lookup_advance(hub->lookup, now_us);
	answers = lookup_answers(hub->lookup);
	/* Without an answer, the earlier addresses stay. */
	if (answers->count) {
		hub->moved |= is_among(&place->address, hub->known.addresses, hub->known.count) &&
			      !is_among(&place->address, answers->addresses, answers->count);
		hub->known = *answers;
	}
	if (!over)
		return;
	if (!answers->count) {
		snprintf(reason, sizeof(reason), "cannot look up %.120s: %s", settings->hubs[i].name, answers->error);
		if (hub->known.error != answers->error)
			log_notice("%s", reason);
	}
	hub->known.error = answers->count ? NULL : answers->error;
	hub->lookup_due_us = now_us + (FIRST_LOOKUP_PAUSE_US << MIN(hub->lookups, MAX_LOOKUP_DOUBLINGS));
	hub->lookups++;
	lookup_end(hub->lookup);
	hub->lookup = NULL;
}

static void begin_round(void)
{
	for (size_t i = 0; i < settings->hub_count; i++) {
		hubs[i].tried_count = 0;
		hubs[i].wants_lookup = *settings->hubs[i].name && !hubs[i].lookup;
	}
	waited_for_lookup = false;
}

static bool has_failed(const struct links *links, uint64_t now_us)
{
	bool confirming = fallback_answered && !present, any = false, all_failed = true;

	FOR_EACH_LINK(link, links) {
		any |= !link->absence;
		all_failed &= link->absence || link->failures >= (confirming ? 1 : FAILURES);
	}
	if (!any)
		return now_us - since_us >= US_PER_S;
	return now_us - since_us >= (!all_failed ? LONGEST_STAY_US : confirming ? 0 : SHORTEST_STAY_US);
}

/* Takes the hub's next address of this round. */
static bool take(size_t i, const struct config *config, struct place *place)
{
	struct hub *hub = &hubs[i];

	for (size_t at = 0; at <= hub->known.count && hub->tried_count <= MAX_HUB_ADDRESSES; at++) {
		struct place next = { at < hub->known.count ? hub->known.addresses[at] : hub->proven,
				      settings->hubs[i].place.port };

		if (!address_is_set(&next.address) || is_among(&next.address, hub->tried, hub->tried_count))
			continue;
		hub->tried[hub->tried_count++] = next.address;
		if (config_swallows(config, settings, &next)) {
			strcpy(reason, "the hub's address lies in its own prefixes: name the links under 'bond'");
			continue;
		}
		*place = next;
		present = i;
		return true;
	}
	return false;
}

static bool move_on(const struct config *config, struct place *place)
{
	for (size_t i = 0; i < settings->hub_count; i++) {
		if (take(i, config, place))
			return true;
		/* Its name may yet bring another address. Once it has had that time, it holds the backup up no longer. */
		if (!i && settings->hub_count > 1 && hubs[i].lookup && !hubs[i].known.count && !waited_for_lookup)
			return false;
		waited_for_lookup = true;
	}
	/* The fallback has failed too, so what it once answered counts no more. */
	fallback_answered = false;
	begin_round();
	return take(0, config, place);
}

bool failover_advance(const struct config *config, const struct links *links, bool engaged, struct place *place,
		      uint64_t now_us)
{
	struct place before = *place;

	for (size_t i = 0; i < settings->hub_count; i++)
		follow_lookup(i, links, place, now_us);
	FOR_EACH_LINK(link, links) {
		if (engaged && link->works) {
			since_us = now_us;
			hubs[present].proven = place->address;
			hubs[present].moved = false;
		}
	}
	if (engaged || !(leaving || hubs[present].moved || has_failed(links, now_us)))
		return false;
	hubs[present].moved = false;
	if ((leaving = !move_on(config, place)))
		return false;
	since_us = now_us;
	return !same_address(&before.address, &place->address) || before.port != place->port;
}

static bool is_fallback(const struct place *place)
{
	const struct answers *known = &hubs[present].known;

	for (size_t i = 0; address_family(&place->address) == AF_INET6 && i < known->count; i++)
		if (address_family(&known->addresses[i]) == AF_INET)
			return true;
	return present;
}

bool failover_accepts(const struct place *place)
{
	if (!is_fallback(place) || (fallback_answered && !leaving))
		return true;
	if (!fallback_answered)
		begin_round();
	fallback_answered = leaving = true;
	return false;
}

void failover_restart(void)
{
	for (struct hub *hub = hubs; hub < hubs + settings->hub_count; hub++) {
		lookup_end(hub->lookup);
		hub->lookup = NULL;
		hub->lookups = hub->lookup_due_us = 0;
	}
	begin_round();
	leaving = present;
	if (!present)
		hubs[0].tried[hubs[0].tried_count++] = hubs[0].proven;
	fallback_answered = false;
}

const char *failover_reason(void)
{
	return reason;
}

void failover_describe(const struct place *place, struct json_object *description)
{
	char text[PLACE_TEXT_BYTES];

	add_text(description, "endpoint", place->port ? place_text(place, text) : NULL);
	json_object_object_add(description, "onBackupHub", json_object_new_boolean(present > 0));
}

struct place failover_check(struct findings *findings, const struct config *config, const struct links *links)
{
	struct place first = { 0 };
	char text[PLACE_TEXT_BYTES];

	for (size_t i = 0; i < config->settings.hub_count; i++) {
		const struct hub_settings *hub = &config->settings.hubs[i];
		struct lookup *lookup = *hub->name ? lookup_begin(hub->name, &config->settings, links, clock_us()) : NULL;
		struct place place = *hub->name ? (struct place){ 0 } : hub->place;

		while (lookup && !lookup_advance(lookup, clock_us()) && !lookup_answers(lookup)->count)
			usleep(CHECK_POLL_US);
		if (lookup && lookup_answers(lookup)->count) {
			place = (struct place){ lookup_answers(lookup)->addresses[0], hub->place.port };
			findings_note(findings, "endpoint", LEVEL_OK, NULL, "%s is at %s.", hub->name, place_text(&place, text));
		} else if (lookup) {
			findings_note(findings, "endpoint", LEVEL_WARNING,
				      "Check the name, or set 'name-servers' to some that the links reach. The terminal keeps trying.",
				      "%s cannot be looked up: %s.", hub->name, lookup_answers(lookup)->error);
		}
		lookup_end(lookup);
		if (!first.port)
			first = place;
	}
	return first;
}
