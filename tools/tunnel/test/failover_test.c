// SPDX-License-Identifier: Apache-2.0
/* Which address of a hub's name a terminal takes. The Makefile has the linker send the lookups here. */
#include "clock.h"
#include "failover.h"
#include "lookup.h"
#include "testing.h"

#define STEP_US (100 * US_PER_MS)
#define PATIENCE_US (60 * US_PER_S)

static struct config config;
static struct links links = { .count = 1 };
static struct answers answers;
static struct place place;
static uint64_t now_us = US_PER_S;

struct lookup *__wrap_lookup_begin(const char *, const struct settings *, const struct links *, uint64_t);
bool __wrap_lookup_advance(struct lookup *, uint64_t);
const struct answers *__wrap_lookup_answers(const struct lookup *);
void __wrap_lookup_end(struct lookup *);

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct lookup *__wrap_lookup_begin(const char *name, const struct settings *settings, const struct links *all, uint64_t at_us)
{
	return (struct lookup *)&answers;
}

bool __wrap_lookup_advance(struct lookup *lookup, uint64_t at_us)
{
	return true;
}

const struct answers *__wrap_lookup_answers(const struct lookup *lookup)
{
	return &answers;
}

void __wrap_lookup_end(struct lookup *lookup)
{
}

/* Plays an outage after which the hub answers by these families. Returns that of the connection. */
static int reconnect(uint64_t outage_us, bool by_ipv4, bool by_ipv6)
{
	uint64_t over_us = now_us + outage_us;

	for (; now_us < over_us + PATIENCE_US; now_us += STEP_US) {
		if (failover_advance(&config, &links, false, &place, now_us))
			links.all[0].failures = 0;
		if (now_us < over_us || !(address_family(&place.address) == AF_INET ? by_ipv4 : by_ipv6)) {
			links.all[0].failures++;
		} else if (failover_accepts(&place)) {
			links.all[0].failures = 0;
			links.all[0].works = true;
			failover_advance(&config, &links, true, &place, now_us);
			links.all[0].works = false;
			failover_restart();
			return address_family(&place.address);
		}
	}
	return AF_UNSPEC;
}

static void name_has(const char *first, const char *second)
{
	answers.count = 2;
	CHECK(address_parse(first, &answers.addresses[0]) && address_parse(second, &answers.addresses[1]));
}

int main(void)
{
	config.settings.hub_count = 1;
	config.settings.hubs[0] = (struct hub_settings){ "hub.example.test", { .port = DEFAULT_PORT } };
	failover_start(&config.settings);
	FOR_EACH_SEED(200) {
		name_has("192.0.2.1", "2001:db8::1");
		CHECK(reconnect(roll(PATIENCE_US), true, true) == AF_INET);
		CHECK(reconnect(roll(PATIENCE_US), false, true) == AF_INET6);
		CHECK(reconnect(roll(PATIENCE_US), true, true) == AF_INET);
		CHECK(reconnect(roll(PATIENCE_US), true, false) == AF_INET);
	}
	failover_stop();
	puts("failover_test: passed");
}
