// SPDX-License-Identifier: Apache-2.0
/* The roles against a model of links and their load, and the meters that feed them. */
#include <sys/param.h>

#include "meter.h"
#include "roles.h"
#include "testing.h"

#define STEP_MS 50
#define PLENTY 1e12

struct model {
	size_t count;
	struct {
		enum role role;
		double capacity;
		uint32_t rtt_ms, repair_ms; /* what its losses add while it carries */
		bool cut;
	} links[MAX_UPLINKS];
	enum direction way;
	double demand;
	uint64_t now_ms, carried_ms[MAX_UPLINKS];
	struct roles roles;
};

static enum link_state state(const struct model *model, size_t i)
{
	return model->roles.links[i].state;
}

static void check_rules(const struct model *model)
{
	enum role best = ROLES;
	bool best_carries = false;

	for (size_t i = 0; i < model->count; i++)
		best = model->links[i].cut || model->roles.links[i].on_probation ? best : MIN(best, model->links[i].role);
	for (size_t i = 0; i < model->count; i++) {
		enum role role = model->links[i].role;

		CHECK((state(model, i) == LINK_DOWN) == model->links[i].cut);
		CHECK(!carries(state(model, i)) || role == best || (role == ROLE_OVERFLOW && model->roles.overflowing));
		best_carries |= role == best && state(model, i) == LINK_ACTIVE;
	}
	for (size_t i = 0; i < model->count; i++)
		CHECK(model->links[i].cut || best_carries);
}

static void run(struct model *model, uint64_t for_ms)
{
	for (uint64_t end_ms = model->now_ms + for_ms; model->now_ms < end_ms;) {
		struct link_facts facts[MAX_UPLINKS];
		bool full[DIRECTIONS] = { 0 };
		double capacity = 0;

		for (size_t i = 0; i < model->count; i++)
			capacity += carries(state(model, i)) && !model->links[i].cut ? model->links[i].capacity : 0;
		for (size_t i = 0; i < model->count; i++) {
			typeof(&model->links[0]) link = &model->links[i];
			bool loaded = carries(state(model, i)) && !link->cut && model->demand > 0;

			facts[i] = (struct link_facts){ link->role, !link->cut, link->rtt_ms,
							link->rtt_ms + loaded * link->repair_ms, { 0 } };
			facts[i].bytes_per_s[model->way] = loaded ? link->capacity * MIN(1, model->demand / capacity) : 0;
			model->carried_ms[i] += loaded * STEP_MS;
		}
		full[model->way] = capacity > 0 && model->demand > capacity;
		roles_decide(&model->roles, facts, model->count, full, model->now_ms += STEP_MS);
		check_rules(model);
	}
}

#define TWO(a, a_rtt_ms, b, b_rtt_ms) \
	{ .count = 2, .links = { { ROLE_BOND, a, a_rtt_ms }, { ROLE_BOND, b, b_rtt_ms } }, .way = roll(DIRECTIONS), \
	  .demand = PLENTY }

static void like_links_are_bonded_at_any_round_trip(void)
{
	uint32_t rtt_ms = 1 + roll(900);
	struct model model = TWO(1 + roll(100), rtt_ms, 1 + roll(100), rtt_ms + roll(rtt_ms + 50));

	run(&model, 60000);
	CHECK(state(&model, 0) == LINK_ACTIVE && state(&model, 1) == LINK_ACTIVE);
	CHECK(!model.roles.links[0].demotions && !model.roles.links[1].demotions);
}

static void a_far_and_thin_link_is_held_back_and_takes_over(void)
{
	struct model model = TWO(20 + roll(100), 10 + roll(50), 1 + roll(10), 400 + roll(400));
	uint64_t early_ms;

	run(&model, 10000);
	CHECK(state(&model, 1) == LINK_DEMOTED && !model.carried_ms[1]);
	run(&model, 1800000);
	early_ms = model.carried_ms[1];
	CHECK(early_ms > 0 && early_ms < 1800000 / 50);
	run(&model, 1800000);
	CHECK(model.carried_ms[1] - early_ms < early_ms);

	model.demand = 1;
	run(&model, 10000);
	early_ms = model.carried_ms[1];
	run(&model, 2000000);
	CHECK(model.carried_ms[1] == early_ms);

	model.links[0].cut = true;
	run(&model, STEP_MS);
	CHECK(state(&model, 1) == LINK_ACTIVE);
	model.links[0].cut = false;
	run(&model, STEP_MS);
	CHECK(state(&model, 0) == LINK_ACTIVE && state(&model, 1) == LINK_DEMOTED);
}

static void a_far_and_wide_link_carries_while_it_is_needed(void)
{
	struct model model = TWO(1 + roll(3), 10 + roll(50), 20 + roll(100), 400 + roll(400));

	run(&model, 300000);
	CHECK(state(&model, 0) == LINK_ACTIVE && state(&model, 1) == LINK_ACTIVE);
	model.demand = 0.5;
	run(&model, 10000);
	CHECK(state(&model, 1) == LINK_DEMOTED);
	model.demand = PLENTY;
	run(&model, 20000);
	CHECK(state(&model, 1) == LINK_ACTIVE);
}

static void a_link_that_stalls_is_demoted_and_returns_when_it_has_recovered(void)
{
	struct model model = TWO(10, 50, 1 + roll(5), 50);

	model.links[1].repair_ms = 500 + roll(1000);
	run(&model, 500);
	model.links[1].repair_ms = 0;
	run(&model, 1000);
	CHECK(!model.roles.links[1].demotions);
	model.links[1].repair_ms = 500 + roll(1000);
	run(&model, 2000);
	CHECK(state(&model, 0) == LINK_ACTIVE && state(&model, 1) == LINK_DEMOTED);
	run(&model, 100000);
	CHECK(state(&model, 1) == LINK_DEMOTED && model.roles.links[1].failed_trials == 1);
	model.links[1].repair_ms = 0;
	run(&model, 190000);
	CHECK(state(&model, 1) == LINK_ACTIVE && !model.roles.links[1].failed_trials);
}

static void a_link_that_keeps_dying_is_demoted(void)
{
	struct model model = TWO(10, 50, 10, 50);

	for (int death = 1; death <= 5; death++) {
		run(&model, death <= 3 ? 25000 : 1000 + roll(10000));
		CHECK(state(&model, 1) == LINK_ACTIVE);
		model.links[1].cut = true;
		run(&model, 1000);
		model.links[1].cut = false;
	}
	run(&model, 1000);
	CHECK(state(&model, 1) == LINK_DEMOTED);
	run(&model, 100000);
	CHECK(state(&model, 1) == LINK_ACTIVE);
}

static void a_link_that_keeps_dying_leaves_the_traffic_to_a_sound_backup(void)
{
	struct model model = { .count = 2, .demand = 5, .links = { { ROLE_BOND, 10, 50 }, { ROLE_BACKUP, 10, 1 + roll(600) } } };
	uint32_t life_ms = 500 + roll(15000), stalls = 0;

	for (int death = 0; death < 50; death++) {
		run(&model, life_ms);
		stalls += carries(state(&model, 0));
		model.links[0].cut = true;
		run(&model, 1000);
		model.links[0].cut = false;
	}
	CHECK(stalls <= 4);
	run(&model, 161000);
	CHECK(state(&model, 0) == LINK_ACTIVE && state(&model, 1) == LINK_STANDBY);
}

static void overflow_is_used_only_while_the_bond_is_too_small(void)
{
	struct model model = { .count = 3, .way = roll(DIRECTIONS), .demand = 9,
			       .links = { { ROLE_BOND, 10, 50 }, { ROLE_OVERFLOW, 20, 1 + roll(100) },
					  { ROLE_BACKUP, 99, 1 } } };

	run(&model, 10000);
	CHECK(!model.carried_ms[1]);
	model.demand = 13 + roll(40);
	run(&model, 10000);
	CHECK(model.carried_ms[1] >= 10000 - STEP_MS && state(&model, 0) == LINK_ACTIVE);
	model.demand = 5;
	run(&model, 3000);
	CHECK(state(&model, 1) == LINK_STANDBY);
	model.links[0].cut = true;
	run(&model, 1000);
	CHECK(state(&model, 1) == LINK_ACTIVE && !model.carried_ms[2]);
	model.links[1].cut = true;
	run(&model, STEP_MS);
	CHECK(state(&model, 2) == LINK_ACTIVE);
}

static void the_rules_hold_in_any_history(void)
{
	struct model model = { .count = 1 + roll(MAX_UPLINKS), .roles.retry_ms = roll(2) * 1000 };

	for (size_t i = 0; i < model.count; i++)
		model.links[i].role = roll(2) ? ROLE_BOND : roll(ROLES);
	for (int event = 0; event < 300; event++) {
		typeof(&model.links[0]) link = &model.links[roll(model.count)];

		link->cut = !roll(4);
		link->capacity = 1 + roll(100);
		link->rtt_ms = roll(roll(2) ? 100 : 1000);
		link->repair_ms = roll(3) ? 0 : roll(2000);
		model.demand = roll(3) * roll(200);
		model.way = roll(DIRECTIONS);
		run(&model, 1 + roll(roll(2) ? 100 : 5000));
	}
}

/* A steady sender whose bytes are acknowledged after `delay_us`, until nothing more is. */
static void a_meter_finds_rate_delay_and_silence(void)
{
	uint64_t delay_us = 100000 + roll(3000000), bytes_per_us = 1 + roll(10), now_us = 0;
	struct reading reading = { .min_rtt_us = 30000, .rtt_us = 40000, .in_flight = true };
	struct meter meter = { 0 };

	while ((now_us += 20000) < 15000000) {
		reading.sent_bytes = now_us * bytes_per_us;
		reading.acked_bytes = (now_us - MIN(now_us, delay_us)) * bytes_per_us;
		reading.delivered++;
		meter_update(&meter, &reading, now_us);
		CHECK(!meter_is_silent(&meter));
	}
	CHECK(meter.delay_us > 0.8 * delay_us && meter.delay_us < 1.1 * delay_us);
	CHECK(meter.sent_bytes_per_s > 0.99e6 * bytes_per_us && meter.sent_bytes_per_s < 1.01e6 * bytes_per_us);
	meter_update(&meter, &reading, now_us + 300000);
	CHECK(!meter_is_silent(&meter));
	meter_update(&meter, &reading, now_us + 700000);
	CHECK(meter_is_silent(&meter));

	/* Idleness is no silence, and neither is the first moment after it. */
	reading.in_flight = false;
	meter_update(&meter, &reading, now_us += 1000000);
	reading.in_flight = true;
	meter_update(&meter, &reading, now_us + 60000000);
	CHECK(!meter_is_silent(&meter));
}

/* Even if the kernel gives everything to one subflow, and another stays hungry. */
static void the_kernel_never_holds_much(void)
{
	struct reading fed = { .pace_bytes_per_s = 10000 + roll(20000000), .min_rtt_us = 50000 }, hungry = fed;
	struct carrier carriers[] = { { &fed, 50000 }, { &hungry, 50000 } };
	size_t bytes;

	CHECK(meter_allowance(carriers, 1, 0, 0).bytes >= 1500 && !meter_allowance(carriers, 1, 1 << 20, 0).bytes);
	while ((bytes = meter_allowance(carriers, 1, 0, 0).bytes))
		fed.unsent_bytes += bytes;
	CHECK(fed.unsent_bytes <= 3000 + fed.pace_bytes_per_s / 40 && meter_allowance(carriers, 2, 0, 0).bytes);
	while ((bytes = meter_allowance(carriers, 2, 0, 0).bytes))
		fed.unsent_bytes += bytes;
	CHECK(fed.unsent_bytes <= 65536 + fed.pace_bytes_per_s / 5);
}

static void a_thin_and_far_link_is_given_whole_segments(void)
{
	struct reading far = { .pace_bytes_per_s = 250000 + roll(250000), .min_rtt_us = 500000 + roll(300000) };
	size_t bytes = meter_allowance(&(struct carrier){ &far, far.min_rtt_us }, 1, 0, 0).bytes;

	CHECK(bytes >= 6 * 1500 && bytes <= far.pace_bytes_per_s / 10);
}

static int restarts_within(uint64_t for_us, struct path path, bool delivering)
{
	struct restarts restarts = { .backlog = path.backlogged };
	int count = 0;

	for (uint64_t now_us = 0; now_us < for_us; now_us += 20000) {
		path.delivered += delivering;
		count += meter_wants_restart(&restarts, &path, now_us);
	}
	return count;
}

static void bbr_restarts_only_while_the_links_are_not_the_limit(void)
{
	uint64_t rtt_us = 40000 + roll(600000);
	int rounds = 8000000 / rtt_us, count = restarts_within(8000000, (struct path){ .rtt_us = rtt_us }, true);

	CHECK(count >= rounds / 2 && count <= rounds);
	CHECK(!restarts_within(8000000, (struct path){ .rtt_us = rtt_us }, false));
	CHECK(restarts_within(8000000, (struct path){ .rtt_us = rtt_us, .backlogged = true }, true) <= rounds / 30);
	CHECK(!restarts_within(8000000, (struct path){ .rtt_us = rtt_us, .queueing = true }, true));
}

static void bbr_is_spared_its_pause_on_a_short_and_known_path(void)
{
	struct path full = { .rtt_us = 1000 + roll(90000), .backlogged = true, .queueing = true };
	struct path changed = full, far = full, pausing = full;

	changed.swollen = pausing.pausing = true;
	far.rtt_us += 100000;
	CHECK(restarts_within(30000000, full, true) == 3);
	CHECK(!restarts_within(30000000, changed, true) && !restarts_within(30000000, far, true));
	CHECK(!restarts_within(30000000, pausing, true));
}

int main(void)
{
	FOR_EACH_SEED(15) {
		like_links_are_bonded_at_any_round_trip();
		a_far_and_thin_link_is_held_back_and_takes_over();
		a_far_and_wide_link_carries_while_it_is_needed();
		a_link_that_stalls_is_demoted_and_returns_when_it_has_recovered();
		a_link_that_keeps_dying_is_demoted();
		a_link_that_keeps_dying_leaves_the_traffic_to_a_sound_backup();
		bbr_restarts_only_while_the_links_are_not_the_limit();
		bbr_is_spared_its_pause_on_a_short_and_known_path();
		overflow_is_used_only_while_the_bond_is_too_small();
		the_rules_hold_in_any_history();
		a_meter_finds_rate_delay_and_silence();
		the_kernel_never_holds_much();
		a_thin_and_far_link_is_given_whole_segments();
	}
	puts("roles_test: passed");
}
