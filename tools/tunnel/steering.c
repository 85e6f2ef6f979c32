// SPDX-License-Identifier: Apache-2.0
#include "steering.h"

#include <sys/param.h>

#include "log.h"
#include "path_manager.h"

#define JOIN_TIMEOUT_US (2 * US_PER_S) /* and four round trips */
#define STUCK_AFTER_US (2 * US_PER_S)
#define SETTLED_AFTER_US (10 * US_PER_S)
#define PRIORITY_REPEAT_US (1500 * US_PER_MS) /* and two round trips: time for the hub's next report */
#define DEAF_AFTER_US (4 * US_PER_S) /* and eight times the delay; the hub reports every second unless it rests */
#define SILENT "nothing gets through"
#define IDLE_BYTES_PER_S 2000 /* more than the reports alone */

static bool is_on(const struct link *link, const struct subflow *subflow)
{
	if (subflow->facts.ifindex && !link->any)
		return subflow->facts.ifindex == link->ifindex;
	return link->any || (same_address(&subflow->tuple.local, &link->address) && !link->shadowed);
}

static bool opens_joins(const struct steering *steering)
{
	return !steering->agent && !steering->links.all[0].any;
}

void steering_begin(struct steering *steering)
{
	steering->agent = path_manager_is_agent();
}

void steering_end(struct steering *steering)
{
	steering->excess.rationed = false;
	FOR_EACH_LINK(link, &steering->links) {
		join_close(&link->join);
		link->may_join = false;
		*link->join_failure = '\0';
		link->join_due_us = 0;
	}
}

static void count(struct link *link, struct subflow *subflow, enum direction way, uint64_t bytes, double bytes_per_s)
{
	link->view.bytes[way] += bytes - subflow->counted_bytes[way];
	subflow->counted_bytes[way] = bytes;
	link->view.bytes_per_s[way] += bytes_per_s;
}

/* What the hub measures in its direction, or 0. */
static uint32_t delay_at_hub_ms(const struct session *session, const struct subflow *subflow)
{
	uint32_t delay_ms = 0;

	for (size_t i = 0; i < session->heard.subflow_count; i++)
		if (session->heard.subflows[i].address_id == subflow->address_id)
			delay_ms = MAX(delay_ms, session->heard.subflows[i].delay_ms);
	return delay_ms;
}

static struct link_facts gather(const struct steering *steering, struct link *link, struct session *session)
{
	struct link_facts facts = { .role = link->view.role, .rtt_ms = link->view.rtt_us / US_PER_MS };
	uint64_t stalled_us = 0;

	FOR_EACH_SUBFLOW(subflow, &session->subflows) {
		if (!is_on(link, subflow) || !subflow->facts.fully_established)
			continue;
		/* The agent has its own way with lost addresses. */
		subflow->stranded = opens_joins(steering) && (link->absence || !(link->routed || subflow->facts.ifindex) ||
							      !same_address(&subflow->tuple.local, &link->address));
		link->view.subflows++;
		count(link, subflow, UP, subflow->reading.acked_bytes, subflow->meter.sent_bytes_per_s);
		count(link, subflow, DOWN, subflow->reading.received_bytes, subflow->meter.received_bytes_per_s);
		stalled_us = MAX(stalled_us, subflow->stranded ? NEVER : meter_stalled_us(&subflow->meter));
		if (!subflow_works(subflow) || link->absence)
			continue;
		if (!facts.usable || subflow->reading.min_rtt_us / US_PER_MS < facts.rtt_ms) {
			facts.rtt_ms = subflow->reading.min_rtt_us / US_PER_MS;
			link->view.rtt_us = subflow->reading.rtt_us;
		}
		facts.usable = true;
		link->narrowing.advertised_mss = subflow->reading.advertised_mss;
		link->narrowing.carried_bytes = subflow->reading.acked_bytes + subflow->reading.received_bytes;
		facts.delay_ms = MAX(facts.delay_ms,
				     MAX(subflow->meter.delay_us / US_PER_MS, delay_at_hub_ms(session, subflow)));
	}
	for (int way = 0; way < DIRECTIONS; way++)
		facts.bytes_per_s[way] = link->view.bytes_per_s[way];
	link->works = facts.usable;
	link->stuck = !facts.usable && stalled_us > STUCK_AFTER_US;
	return facts;
}

static bool hub_disagrees(const struct session *session, const struct subflow *subflow, bool backup)
{
	for (size_t i = 0; i < session->heard.subflow_count; i++)
		if (session->heard.subflows[i].address_id == subflow->address_id && session->heard.subflows[i].backup != backup)
			return true;
	return false;
}

static void send_priority(struct subflow *subflow, bool backup)
{
	const struct tuple *tuple = &subflow->tuple;
	struct subflow_facts after;

	join_set_backup(subflow->facts.token, tuple, backup);
	log_step(subflow->facts.token, tuple, "made %s", backup ? "a backup" : "an ordinary subflow");
	if (diag_find(tuple, subflow->facts.ifindex, &after))
		subflow->facts = after;
}

/* MP_PRIO holds for both directions, but may be lost, so it is repeated until the hub's reports agree. */
static void set_priority(const struct steering *steering, struct link *link, struct session *session, bool backup,
			 uint64_t now_us)
{
	bool may_repeat = now_us >= link->priority_due_us;

	FOR_EACH_SUBFLOW(subflow, &session->subflows) {
		/* Beside the agent, a backup that we did not make is its own or the controller's. */
		if (!is_on(link, subflow) || !subflow_works(subflow) ||
		    (steering->agent && !backup && !subflow->held && subflow->facts.backup))
			continue;
		if (subflow->facts.backup != backup || (may_repeat && hub_disagrees(session, subflow, backup))) {
			send_priority(subflow, backup);
			link->priority_due_us = now_us + PRIORITY_REPEAT_US + 2 * link->view.rtt_us;
		}
		subflow->held = backup;
	}
}

static uint32_t token_of(const struct session *session)
{
	FOR_EACH_SUBFLOW(subflow, &session->subflows)
		if (subflow->facts.token)
			return subflow->facts.token;
	return 0;
}

static void give_up_join(struct link *link, const char *cause, uint64_t now_us)
{
	if (!*link->join_failure)
		log_notice("link %s: gets no subflow: %s", link->view.name, cause);
	snprintf(link->join_failure, sizeof(link->join_failure), "%s", cause);
	join_close(&link->join);
	link->join_due_us = 0;
	link_set_back(link, LONGEST_FAILURE_PAUSE_US, now_us);
}

static void begin_join(struct steering *steering, struct link *link, const struct session *session, bool backup,
		       uint64_t now_us)
{
	int error;

	link->may_join = false;
	link->join_due_us = now_us + JOIN_TIMEOUT_US + 4 * link->view.rtt_us;
	link->priority_due_us = 0;
	/* An agent may have come or gone. */
	steering->agent = path_manager_is_agent();
	if (!opens_joins(steering))
		return;
	error = join_open(&link->join, token_of(session), &link->address, link->ifindex, &steering->settings->place, backup);
	if (error)
		give_up_join(link, path_manager_failure() ?: strerror(-error), now_us);
}

static void follow_subflows(struct steering *steering, struct link *link, const struct session *session, bool welcome,
			    uint64_t now_us)
{
	if (link->view.subflows) {
		link->join_due_us = 0;
		link->may_join = false;
		*link->join_failure = '\0';
	} else if (link->join_due_us && now_us >= link->join_due_us) {
		give_up_join(link, steering->agent ? "the agent has opened none: see whether it was given this interface" :
						     "the hub, or something on the way, refuses joins", now_us);
	} else if (!link->join_due_us) {
		join_close(&link->join);
		if (link->may_join && !link->any)
			begin_join(steering, link, session, !welcome, now_us);
	}
}

static bool guess_narrower(const struct steering *steering, struct link *link, uint64_t now_us)
{
	return narrowing_guess(&link->narrowing, address_family(&steering->settings->place.address) == AF_INET6,
			       narrowing_least_mtu(&link->narrowing, (now_us - link->working_since_us) / US_PER_MS));
}

/* If the hub's large packets vanish on the only link, it has no other way to tell us, and our own still get through. */
static void notice_deafness(struct steering *steering, struct session *session, uint64_t now_us)
{
	if (now_us < session_silent_since_us(session) + DEAF_AFTER_US + 8 * subflows_path(&session->subflows).delay_us)
		return;
	FOR_EACH_LINK(link, &steering->links)
		if (link->works && carries(steering->roles.links[link - steering->links.all].state) &&
		    guess_narrower(steering, link, now_us))
			channel_fail(session->channel, "it is silent, though our packets reach it");
}

static void follow_link(struct steering *steering, struct link *link, const struct session *session, bool worked,
			uint64_t now_us)
{
	if (link->works) {
		link_worked(link, session->subflows.plain_tcp, now_us);
	} else if (session && worked) {
		link->reach = REACH_NONE;
		strcpy(link->failure, link->view.subflows ? SILENT : "it has lost its subflow");
		links_hurry(&steering->links);
		guess_narrower(steering, link, now_us);
	}
	if ((link->reach == REACH_MPTCP || link->reach == REACH_PLAIN_TCP) && narrowing_settle(&link->narrowing, true)) {
		log_notice("link %s: may drop large packets, so they now have at most %u bytes", link->view.name,
			   link->narrowing.mtu);
		if (link->narrowing.mtu < SAFE_MTU)
			roles_pardon(&steering->roles, link - steering->links.all);
	}
	if (!link->works)
		link->working_since_us = now_us;
	else if (now_us - link->working_since_us > SETTLED_AFTER_US)
		link->setbacks = 0;
}

static void set_priorities(struct steering *steering, struct session *session, uint64_t now_us)
{
	/* Those that carry come first, or for a moment all would be backups, and the kernel would use any. */
	for (int backup = false; backup <= true; backup++) {
		FOR_EACH_LINK(link, &steering->links) {
			bool open = carries(steering->roles.links[link - steering->links.all].state) &&
				    (link->view.role != ROLE_OVERFLOW || steering->overflow_is_open);

			/* The agent keeps its subflows on a barred link. */
			if (!link->any && (link->works || link->bar) && backup != open)
				set_priority(steering, link, session, backup, now_us);
		}
	}
}

uint64_t steering_ration(struct steering *steering, struct session *session, uint64_t now_us)
{
	bool was_open = steering->overflow_is_open;
	uint64_t until_us;

	if (!session || session->subflows.plain_tcp)
		return NEVER;
	steering->overflow_is_open = excess_is_open(&steering->excess, now_us, &until_us);
	if (steering->overflow_is_open != was_open)
		set_priorities(steering, session, now_us);
	return until_us;
}

/* The kernel uses a connection's last subflow, whatever its priority. */
static void enforce_bars(const struct links *links, struct session *session)
{
	const struct link *barred = NULL;

	FOR_EACH_LINK(link, links) {
		if (link->works)
			return;
		if (link->bar && link->view.subflows)
			barred = link;
	}
	if (barred)
		channel_fail(session->channel, "only %s is left, and %s", barred->view.name, barred->bar);
}

static void steer(struct steering *steering, struct session *session, uint64_t now_us)
{
	bool full[DIRECTIONS] = { [UP] = session_is_full(session), [DOWN] = session->heard.full };
	struct links *links = &steering->links;
	struct link_facts facts[MAX_UPLINKS];

	FOR_EACH_LINK(link, links)
		facts[link - links->all] = gather(steering, link, session);
	roles_decide(&steering->roles, facts, links->count, full, now_us / US_PER_MS);
	excess_update(&steering->excess, &steering->roles, facts, links->count, full, now_us);
	notice_deafness(steering, session, now_us);
	enforce_bars(links, session);
	if (session->subflows.plain_tcp)
		return;
	steering->overflow_is_open = excess_is_open(&steering->excess, now_us, &(uint64_t){ 0 });
	set_priorities(steering, session, now_us);
	for (size_t i = 0; i < links->count; i++)
		follow_subflows(steering, &links->all[i], session, roles_welcome(&steering->roles, facts, links->count, i),
				now_us);
}

static bool is_given_data(const struct link *link, const struct session *session)
{
	FOR_EACH_SUBFLOW(subflow, &session->subflows)
		if (is_on(link, subflow) && subflow_carries(&session->subflows, subflow))
			return true;
	return false;
}

#define BECAUSE(state, ...) (snprintf(link->reason, sizeof(link->reason), __VA_ARGS__), state)

static enum link_state state_of(const struct steering *steering, struct link *link, const struct session *session)
{
	const struct standing *standing = &steering->roles.links[link - steering->links.all];

	*link->reason = '\0';
	if (link->absence)
		return BECAUSE(LINK_DOWN, "%s", link->absence);
	if (link->view.subflows && !link->works)
		return BECAUSE(LINK_DOWN, SILENT);
	if (link->misleads)
		return BECAUSE(LINK_DOWN, "%.160s", link->failure);
	if (link->reach == REACH_PLAIN_TCP)
		return BECAUSE(LINK_STRIPPED,
			       "connections fall back to plain TCP: a middlebox removes or drops MPTCP's options, or the hub "
			       "has none. '" PROGRAM " wireguard' can hide them.");
	if (link->works && standing->state == LINK_DEMOTED && (standing->flapping || standing->on_probation))
		return BECAUSE(LINK_DEMOTED, "it keeps failing");
	if (link->works && standing->state == LINK_DEMOTED)
		return BECAUSE(LINK_DEMOTED,
			       "it would delay every packet by %u ms instead of %u ms, and adds too little for that",
			       standing->its_delay_ms, standing->best_delay_ms);
	if (link->works && standing->state == LINK_ACTIVE && steering->agent && !is_given_data(link, session) &&
	    (link->view.role != ROLE_OVERFLOW || steering->overflow_is_open))
		return BECAUSE(LINK_STANDBY, "the agent has made it a backup");
	if (link->works)
		return standing->state;
	if (link->reach == REACH_NONE)
		return BECAUSE(LINK_DOWN, "%.160s", link->failure);
	if (link->reach == REACH_UNKNOWN)
		return BECAUSE(LINK_DOWN, "the hub has not answered yet");
	if (session && session->subflows.plain_tcp)
		return BECAUSE(LINK_JOINING, "the connection is plain TCP on a preferred link");
	return BECAUSE(LINK_JOINING, "%s", link->join_failure);
}

static void publish(struct steering *steering, struct link *link, struct session *session)
{
	size_t i = link - steering->links.all;
	enum link_state state = state_of(steering, link, session);
	struct link_view *told = session ? &session->links[i] : NULL;

	if (state != link->view.state && (log_verbose || state != LINK_JOINING))
		log_notice("link %s: %s%s%s", link->view.name, link_state_name(state), *link->reason ? ": " : "", link->reason);
	link->view.state = state;
	link->view.demotions = steering->roles.links[i].demotions;
	if (!told)
		return;
	/* An idle tunnel may be paid for by the byte. */
	session->links_changed |= !*told->name || told->state != state || told->subflows != link->view.subflows ||
				  told->bytes_per_s[UP] + told->bytes_per_s[DOWN] > IDLE_BYTES_PER_S;
	session->link_count = steering->links.count;
	*told = link->view;
}

void steering_advance(struct steering *steering, struct session *session, uint64_t now_us)
{
	bool worked[MAX_UPLINKS] = { 0 };

	FOR_EACH_LINK(link, &steering->links) {
		worked[link - steering->links.all] = link->works;
		link->view.subflows = link->view.bytes_per_s[UP] = link->view.bytes_per_s[DOWN] = 0;
		link->works = link->stuck = false;
	}
	if (session)
		steer(steering, session, now_us);
	FOR_EACH_LINK(link, &steering->links) {
		follow_link(steering, link, session, worked[link - steering->links.all], now_us);
		publish(steering, link, session);
	}
}
