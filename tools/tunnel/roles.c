// SPDX-License-Identifier: Apache-2.0
#include "roles.h"

#include <string.h>
#include <sys/param.h>

#define TOLERANCE_MS 100 /* about what the rest of a path adds, so differences below it hardly count */
#define MIN_PATIENCE_MS 1500
#define PATIENCE_ROUND_TRIPS 10
#define MIN_TRIAL_MS 3000
#define TRIAL_ROUND_TRIPS 10
#define WAIT_IN_TRIALS 30 /* a failed trial may cost all of its time */
#define MAX_DOUBLINGS 4
#define SHORT_LIFE_MS 20000
#define MAX_SHORT_LIVES 2
#define SHAKY_SHORT_LIVES 3
#define FIRST_PROBATION_MS 10000
#define OVERFLOW_LINGER_MS 2000
#define OVERFLOW_HEADROOM 0.85
#define OVERFLOW_DOUBT_MS 10000
#define OVERFLOW_DOUBT 1.2

struct moment {
	struct roles *roles;
	const struct link_facts *links;
	size_t count;
	const bool *full;
	uint64_t now_ms;
	enum role last_role; /* the least preferred one that is called on */
};

/* The other links that carry data, and are at least as preferred. A costly link never displaces a cheaper one. */
struct rivals {
	bool any;
	uint32_t rtt_ms, delay_ms; /* the least */
	double bytes_per_s[DIRECTIONS];
};

static struct rivals rivals_of(const struct moment *moment, size_t link)
{
	struct rivals rivals = { .rtt_ms = UINT32_MAX, .delay_ms = UINT32_MAX };

	for (size_t i = 0; i < moment->count; i++) {
		const struct link_facts *other = &moment->links[i];

		if (i == link || !other->usable || other->role > moment->links[link].role || moment->roles->links[i].demoted)
			continue;
		rivals.any = true;
		rivals.rtt_ms = MIN(rivals.rtt_ms, other->rtt_ms);
		rivals.delay_ms = MIN(rivals.delay_ms, other->delay_ms);
		for (int way = 0; way < DIRECTIONS; way++)
			rivals.bytes_per_s[way] += other->bytes_per_s[way];
	}
	return rivals;
}

static bool is_slow(uint64_t its_ms, uint64_t best_ms)
{
	return its_ms > 2 * best_ms + TOLERANCE_MS;
}

/* Kleinrock's power, weighted towards rate: four times the delay is worth it for twice the rate. */
static double power(double bytes_per_s, uint32_t delay_ms)
{
	return bytes_per_s * bytes_per_s / ((double)delay_ms + TOLERANCE_MS);
}

/* The stream is delivered in order, so every packet has the delay of the slowest link. */
static bool is_worth_it(const struct moment *moment, size_t i, const struct rivals *rivals)
{
	const struct link_facts *link = &moment->links[i];

	for (int way = 0; way < DIRECTIONS; way++) {
		double before = moment->roles->links[i].without_bytes_per_s[way];

		/* Rates say nothing about capacity in a direction that has never been full. */
		if ((moment->full[way] || before > 0) &&
		    power(rivals->bytes_per_s[way] + link->bytes_per_s[way], link->delay_ms) >
			    power(MAX(before, rivals->bytes_per_s[way]), rivals->delay_ms))
			return true;
	}
	return false;
}

static uint64_t trial_ms(const struct link_facts *link)
{
	return MAX(MIN_TRIAL_MS, TRIAL_ROUND_TRIPS * (uint64_t)link->rtt_ms);
}

static void demote(const struct moment *moment, size_t i, const struct rivals *rivals)
{
	struct standing *standing = &moment->roles->links[i];
	const struct link_facts *link = &moment->links[i];
	/* A proven link has most likely just run out of load, and will be wanted as soon as that returns. */
	uint64_t wait_ms = moment->roles->retry_ms ?: trial_ms(link) * (standing->proven ? 1 : WAIT_IN_TRIALS);

	*standing = (struct standing){
		.demoted = true,
		.demotions = standing->demotions + 1,
		.failed_trials = standing->failed_trials,
		.its_delay_ms = link->delay_ms,
		.best_delay_ms = rivals->delay_ms,
		.due_ms = moment->now_ms + (wait_ms << MIN(standing->failed_trials, MAX_DOUBLINGS)),
	};
}

static void reinstate(struct standing *standing)
{
	*standing = (struct standing){ .demotions = standing->demotions, .failed_trials = standing->failed_trials };
}

static void consider_trial(const struct moment *moment, size_t i, const struct rivals *rivals)
{
	struct standing *standing = &moment->roles->links[i];
	const struct link_facts *link = &moment->links[i];

	/* A long round trip can pay only if the others are full. */
	if (moment->now_ms < standing->due_ms ||
	    (is_slow(link->rtt_ms, rivals->rtt_ms) && !moment->full[UP] && !moment->full[DOWN]))
		return;
	standing->on_trial = true;
	standing->due_ms = moment->now_ms + trial_ms(link);
	for (int way = 0; way < DIRECTIONS; way++)
		standing->without_bytes_per_s[way] = moment->full[way] ? rivals->bytes_per_s[way] : 0;
}

static void end_trial(const struct moment *moment, size_t i, const struct rivals *rivals)
{
	struct standing *standing = &moment->roles->links[i];
	const struct link_facts *link = &moment->links[i];

	if (!is_slow(link->delay_ms, rivals->delay_ms) && !is_slow(link->rtt_ms, rivals->rtt_ms)) {
		/* Only a trial under load shows that it has recovered. */
		if (standing->without_bytes_per_s[UP] > 0 || standing->without_bytes_per_s[DOWN] > 0)
			standing->failed_trials = 0;
		reinstate(standing);
	} else if (is_worth_it(moment, i, rivals)) {
		standing->demoted = standing->on_trial = false;
		standing->proven = true;
		standing->failed_trials = 0;
	} else {
		standing->failed_trials++;
		demote(moment, i, rivals);
	}
}

static void watch(const struct moment *moment, size_t i, const struct rivals *rivals)
{
	struct standing *standing = &moment->roles->links[i];
	const struct link_facts *link = &moment->links[i];
	uint64_t patience_ms = MAX(MIN_PATIENCE_MS, PATIENCE_ROUND_TRIPS * (uint64_t)link->rtt_ms);
	bool far = is_slow(link->rtt_ms, rivals->rtt_ms);

	if (far && !standing->proven)
		demote(moment, i, rivals);
	else if ((!far && !is_slow(link->delay_ms, rivals->delay_ms)) || is_worth_it(moment, i, rivals))
		standing->dragging_since_ms = 0;
	else if (!standing->dragging_since_ms)
		standing->dragging_since_ms = moment->now_ms;
	else if (moment->now_ms - standing->dragging_since_ms >= patience_ms)
		demote(moment, i, rivals);
}

/* For how long a link that keeps dying must live again before it displaces a costlier one that is sound. */
static uint64_t probation_ms(const struct roles *roles, size_t i)
{
	uint32_t short_ones = roles->lives[i].short_ones;

	if (short_ones < SHAKY_SHORT_LIVES)
		return 0;
	return (roles->retry_ms ?: FIRST_PROBATION_MS) << MIN(short_ones - SHAKY_SHORT_LIVES, MAX_DOUBLINGS);
}

/* Each death stalls the stream until it is noticed, so a link that keeps dying costs more than it brings. */
static void follow_life(struct roles *roles, size_t i, bool usable, uint64_t now_ms)
{
	struct life *life = &roles->lives[i];

	life->just_ended_short = false;
	if (usable && !life->since_ms)
		life->since_ms = now_ms;
	if (usable || !life->since_ms)
		return;
	life->short_ones = now_ms - life->since_ms < probation_ms(roles, i) + SHORT_LIFE_MS ? life->short_ones + 1 : 0;
	life->since_ms = 0;
	life->just_ended_short = life->short_ones >= MAX_SHORT_LIVES;
}

static bool is_shaky(const struct roles *roles, size_t i, uint64_t now_ms)
{
	return now_ms - roles->lives[i].since_ms < probation_ms(roles, i);
}

/* While any link is sound, the shaky ones are judged as if they were down. */
static void set_shaky_aside(struct roles *roles, struct link_facts *links, size_t count, uint64_t now_ms)
{
	bool any_sound = false;

	for (size_t i = 0; i < count; i++) {
		follow_life(roles, i, links[i].usable, now_ms);
		any_sound |= links[i].usable && !is_shaky(roles, i, now_ms);
	}
	for (size_t i = 0; i < count && any_sound; i++)
		links[i].usable &= !is_shaky(roles, i, now_ms);
}

static void judge(const struct moment *moment, size_t i)
{
	struct standing *standing = &moment->roles->links[i];
	struct rivals rivals = rivals_of(moment, i);
	bool flapping = moment->roles->lives[i].just_ended_short && rivals.any && carries(standing->state);

	if (!moment->links[i].usable || moment->links[i].role > moment->last_role) {
		standing->dragging_since_ms = 0;
		if (standing->on_trial || flapping) {
			standing->failed_trials += !moment->links[i].usable && standing->demotions;
			demote(moment, i, &rivals);
			standing->flapping = !moment->links[i].usable;
		}
	} else if (!rivals.any) {
		reinstate(standing);
	} else if (!standing->demoted) {
		watch(moment, i, &rivals);
	} else if (!standing->on_trial) {
		consider_trial(moment, i, &rivals);
	} else if (moment->now_ms >= standing->due_ms) {
		end_trial(moment, i, &rivals);
	}
}

/* A demotion holds only against a better link. Without one, all begin afresh and are compared with each other. */
static void pardon_if_alone(const struct moment *moment, enum role role)
{
	for (size_t i = 0; i < moment->count; i++)
		if (moment->links[i].usable && moment->links[i].role == role && !moment->roles->links[i].demoted)
			return;
	for (size_t i = 0; i < moment->count; i++)
		if (moment->links[i].usable && moment->links[i].role == role)
			reinstate(&moment->roles->links[i]);
}

/* Overflow links join in once the bond is full, and leave when all the traffic would fit in it again. */
static bool overflows(const struct moment *moment)
{
	struct roles *roles = moment->roles;
	/* The bond may have been full only for a moment, at less than it can carry. Releasing the others finds that out. */
	double share = moment->now_ms - roles->full_ms < OVERFLOW_DOUBT_MS ? OVERFLOW_HEADROOM : OVERFLOW_DOUBT;

	for (int way = 0; way < DIRECTIONS; way++) {
		double total = 0, bond = 0, *capacity = &roles->preferred_bytes_per_s[way];

		for (size_t i = 0; i < moment->count; i++) {
			total += moment->links[i].bytes_per_s[way];
			bond += moment->links[i].role == ROLE_BOND ? moment->links[i].bytes_per_s[way] : 0;
		}
		if (moment->full[way])
			roles->full_ms = moment->now_ms;
		if (moment->full[way] || *capacity > 0)
			*capacity = MAX(*capacity, bond);
		if (moment->full[way] || (*capacity > 0 && total > share * *capacity)) {
			roles->overflowing = true;
			roles->needed_ms = moment->now_ms;
		}
	}
	if (moment->now_ms - roles->needed_ms >= OVERFLOW_LINGER_MS) {
		roles->overflowing = false;
		roles->preferred_bytes_per_s[UP] = roles->preferred_bytes_per_s[DOWN] = 0;
	}
	return roles->overflowing;
}

void roles_decide(struct roles *roles, const struct link_facts *facts, size_t count, const bool full[DIRECTIONS],
		  uint64_t now_ms)
{
	struct link_facts links[MAX_UPLINKS];
	struct moment moment = { roles, links, count, full, now_ms, ROLE_BACKUP };

	memcpy(links, facts, count * sizeof(*facts));
	set_shaky_aside(roles, links, count, now_ms);
	for (size_t i = 0; i < count; i++)
		if (links[i].usable)
			moment.last_role = MIN(moment.last_role, links[i].role);
	pardon_if_alone(&moment, moment.last_role);
	if (overflows(&moment) && moment.last_role == ROLE_BOND)
		moment.last_role = ROLE_OVERFLOW;
	for (size_t i = 0; i < count; i++)
		judge(&moment, i);
	for (size_t i = 0; i < count; i++) {
		struct standing *standing = &roles->links[i];

		standing->on_probation = facts[i].usable && !links[i].usable;
		standing->demotions += standing->on_probation && !standing->demoted && standing->state != LINK_DEMOTED;
		if (!links[i].usable)
			standing->state = standing->on_probation ? LINK_DEMOTED : LINK_DOWN;
		else if (links[i].role > moment.last_role)
			standing->state = LINK_STANDBY;
		else
			standing->state = standing->on_trial ? LINK_TRIAL : standing->demoted ? LINK_DEMOTED : LINK_ACTIVE;
	}
}

void roles_pardon(struct roles *roles, size_t link)
{
	roles->lives[link].short_ones = 0;
	if (roles->links[link].flapping)
		reinstate(&roles->links[link]);
}

bool roles_welcome(const struct roles *roles, const struct link_facts *links, size_t count, size_t link)
{
	for (size_t i = 0; i < count; i++) {
		if (!links[i].usable || roles->links[i].on_probation)
			continue;
		if (probation_ms(roles, link) || links[i].role < links[link].role ||
		    (links[i].role == links[link].role &&
		     (roles->links[link].demoted || is_slow(links[link].rtt_ms, links[i].rtt_ms))))
			return false;
	}
	return true;
}
