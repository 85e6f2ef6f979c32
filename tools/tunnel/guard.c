// SPDX-License-Identifier: Apache-2.0
#include "guard.h"

#include <net/if.h>

#include "fence.h"
#include "log.h"

/* The metric tells our routes from all others, and its lower half those of two gateways from each other. */
#define METRIC_BASE 0xfffe0000
#define METRIC_TAGS 0x10000

enum scope { NOTHING, OWN, ALL }; /* which of the present guards are replaced */

struct survey {
	uint32_t metric;
	enum scope scope;
	struct fib_routes replaced;
	bool any;
	bool default_stays[2]; /* IPv4's and IPv6's */
};

static uint32_t metric_of(const char *device)
{
	uint32_t tag = 0;

	while (*device)
		tag = 31 * tag + *device++;
	return METRIC_BASE + tag % METRIC_TAGS;
}

static void note_route(const struct fib_route *route, void *context)
{
	struct survey *survey = context;

	if (route->table != RT_TABLE_MAIN || route->type != RTN_UNREACHABLE || route->metric - METRIC_BASE >= METRIC_TAGS)
		return;
	survey->any = true;
	if (survey->scope == ALL || (survey->scope == OWN && route->metric == survey->metric))
		fib_routes_add(&survey->replaced, *route);
	else if (!route->bits)
		survey->default_stays[route->family == AF_INET6] = true;
}

static bool owns_rule(const struct fib_rule *rule, const void *family)
{
	return rule->family == *(const int *)family && rule->priority == FIB_RULE_PRIORITY &&
	       (!rule->table || fence_has_table(rule->table) || (rule->table == RT_TABLE_MAIN && rule->no_default));
}

static void add_rule(struct fib_rules *rules, struct fib_rule whom, uint32_t table)
{
	whom.table = table;
	whom.no_default = table == RT_TABLE_MAIN;
	rules->all[rules->count++] = whom;
}

/* The tunnel's own default route comes as two halves, and so is not barred. */
static void confine(struct fib_rules *rules, struct fib_rule whom, bool fenced, bool barred)
{
	if (fenced)
		add_rule(rules, whom, FENCE_FORWARDED);
	if (barred) {
		add_rule(rules, whom, RT_TABLE_MAIN);
		add_rule(rules, whom, 0);
	}
}

/* The main table still serves a LAN that has its address by DHCP, or that is a link too. */
static void let_arrive(struct fib_rules *rules, int family, const char *device)
{
	struct fib_rule whom = { .family = family };

	strcpy(whom.arrived_by, device);
	add_rule(rules, whom, FENCE_ARRIVED);
	add_rule(rules, whom, RT_TABLE_MAIN);
}

/*
 * Source routing comes before the rule for the terminal's own packets, so it answers at a modem's address. With no gateway
 * to do that, or to note a new LAN, it holds only what has no source yet, and so answers anywhere. IPv6 has no such rule,
 * but it has link-local addresses.
 */
static int set_rules(const struct settings *settings, int family, bool fenced, bool barred)
{
	bool answers_anywhere = family == AF_INET && !if_nametoindex(settings->device);
	struct fib_rules rules = { .general_last = fenced };
	struct fib_rule itself = { .family = family };

	for (const struct prefix *own = settings->addresses; own < settings->addresses + settings->address_count; own++)
		if (prefix_family(own) == family)
			confine(&rules, (struct fib_rule){ .family = family, .from = address_from(family, own->bytes) },
				fenced && !answers_anywhere, barred);
	if (fenced)
		let_arrive(&rules, family, settings->device);
	confine(&rules, (struct fib_rule){ .family = family, .forwarded = true }, fenced, barred);
	if (answers_anywhere)
		itself.from = address_from(family, &in6addr_any);
	if (fenced)
		add_rule(&rules, itself, FENCE_OWN);
	return fib_set_rules(owns_rule, &family, &rules);
}

static bool change(const struct settings *settings, const struct claim *claims, size_t count, enum scope scope)
{
	struct survey survey = { .metric = metric_of(settings->device), .scope = scope };
	struct fib_routes wanted = { 0 };
	bool has_any[2] = { false, false }, has_default[2] = { false, false };
	int error = 0;

	count = settings->routes ? count : 0;
	for (const struct claim *claim = claims; claim < claims + count; claim++) {
		int family = prefix_family(&claim->prefix);

		has_any[claim->prefix.ipv6] = true;
		has_default[claim->prefix.ipv6] |= !claim->prefix.bits;
		fib_routes_add(&wanted, (struct fib_route){ .table = RT_TABLE_MAIN, .metric = survey.metric, .family = family,
							    .to = address_from(family, claim->prefix.bytes),
							    .bits = claim->prefix.bits, .type = RTN_UNREACHABLE,
							    .protocol = RTPROT_KERNEL });
	}
	survey.replaced.error = fib_visit_routes(note_route, &survey) ?: survey.replaced.error;
	if (!settings->hub)
		error = fence_build(settings, claims, count, scope != NOTHING);
	for (int ipv6 = false; ipv6 <= true && !survey.replaced.error; ipv6++) {
		/* The rules of a default route are left to the gateway whose it is. */
		if (survey.default_stays[ipv6] ? scope == OWN && has_default[ipv6] : scope != NOTHING || has_any[ipv6])
			error = set_rules(settings, ipv6 ? AF_INET6 : AF_INET, has_any[ipv6] && !settings->hub,
					  has_default[ipv6]) ?: error;
	}
	error = fib_change_routes(&survey.replaced, &wanted) ?: error;
	return !error || log_error("cannot change the routes that keep the tunnel's packets in: %s", strerror(-error));
}

bool guard_set(const struct config *config)
{
	return change(&config->settings, config->claims, config->claim_count, OWN);
}

bool guard_add(const struct config *config)
{
	return change(&config->settings, config->claims, config->claim_count, NOTHING);
}

bool guard_in_doubt(const struct config *config)
{
	static const struct claim everything[] = { { .prefix.ipv6 = false }, { .prefix.ipv6 = true } };
	struct survey survey = { .scope = NOTHING };

	if (!config->settings.routes || (!fib_visit_routes(note_route, &survey) && survey.any))
		return true;
	log_notice("nothing is forwarded by a default route until the gateway starts, or '" PROGRAM " release' is run");
	return change(&config->settings, everything, 2, NOTHING);
}

bool guard_release(void)
{
	return change(&(struct settings){ 0 }, NULL, 0, ALL);
}
