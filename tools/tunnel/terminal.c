// SPDX-License-Identifier: Apache-2.0
#include "terminal.h"

#include <sys/param.h>
#include <unistd.h>

#include "device.h"
#include "failover.h"
#include "guard.h"
#include "lane_ends.h"
#include "log.h"
#include "peers.h"
#include "routing.h"
#include "side_links.h"
#include "steering.h"
#include "usage.h"

#define TICK_US (50 * US_PER_MS)
#define SURVEY_US (200 * US_PER_MS)
#define LOGGED_TURNS 8
#define LONGEST_RECONNECT_PAUSE_US (2 * US_PER_S)
#define LONGEST_IDLE_PAUSE_US (30 * US_PER_S) /* between tests of a link that answers but cannot join */

static struct steering steering;
static struct link *first; /* that made the present connection, or NULL */
static bool accepted;      /* the hub has answered on that connection */
/* A proxy in a modem answers for the hub even while its satellite is out, so only TLS lets a connection replace another. */
static struct channel *handshake; /* until TLS is done; then the hub's session has it */
static struct link *trying;       /* the handshake's link */
static const char *replacing_for; /* why the handshake is to replace the present connection */
static uint64_t turns;            /* to another address of a hub, since the last connection */
static int route_changes = -1;
static uint64_t handshake_due_us, tick_due_us, survey_due_us;

/* Network managers remove routes that they do not know. */
static void survey(bool routes_changed)
{
	if (routes_changed) {
		routing_keep_sources(&gateway.settings);
		guard_set(gateway.config);
		device_route(gateway.config, gateway.config);
	}
	steering.links.hubless = gateway.settings.place.port ? NULL : failover_reason();
	links_survey(&steering.links, &gateway.settings, true);
	routing_keep_mtus(&steering.links, &gateway.settings.place, routes_changed);
}

bool terminal_start(void)
{
	steering.settings = &gateway.settings;
	links_init(&steering.links, &gateway.settings);
	steering.roles.retry_ms = gateway.settings.retry_s * 1000;
	if ((route_changes = fib_watch()) < 0)
		return log_error("cannot watch the routes: %m");
	usage_start(&gateway.settings);
	failover_start(&gateway.settings);
	survey(true);
	return true;
}

void terminal_stop(void)
{
	if (route_changes < 0)
		return;
	if (handshake)
		channel_close(handshake);
	FOR_EACH_LINK(link, &steering.links)
		watch_close(&link->dial);
	usage_stop(&steering.links);
	failover_stop();
	routing_keep_mtus(NULL, NULL, true);
	routing_keep_sources(NULL);
	close(route_changes);
}

const struct links *terminal_links(void)
{
	return &steering.links;
}

/* The lower, the better: by role, and then MPTCP before plain TCP. */
static int rank(const struct link *link)
{
	return 2 * link->view.role + (link->reach == REACH_PLAIN_TCP);
}

static bool is_best_hope(const struct link *link)
{
	FOR_EACH_LINK(other, &steering.links)
		if (!other->absence && other->reach != REACH_NONE && !other->misleads && rank(other) < rank(link))
			return false;
	return true;
}

static bool can_join(const struct link *link, const struct session *session)
{
	return link->reach == REACH_MPTCP && !session->subflows.plain_tcp;
}

/* Why a link that has just answered calls for a new connection, or NULL if it does not. */
static const char *reason_to_reconnect(const struct link *link, const struct session *session)
{
	bool alive = false;

	if (link->works || (can_join(link, session) && !link->view.subflows))
		return NULL;
	FOR_EACH_LINK(other, &steering.links) {
		/* Beside a link that works, a dead subflow is about to be ended, and then this one can join. */
		if (other->works && (can_join(link, session) || rank(other) <= rank(link)))
			return NULL;
		alive |= other->works;
	}
	return alive ? "a better link answers, which cannot join this connection" :
	       "nothing gets through, but a new connection does";
}

static void abandon_handshake(uint64_t now_us)
{
	if (!handshake)
		return;
	channel_close(handshake);
	handshake = NULL;
	link_set_back(trying, LONGEST_RECONNECT_PAUSE_US, now_us);
}

static void begin(struct link *link, int fd, uint64_t now_us)
{
	abandon_handshake(now_us);
	if (!(handshake = channel_open(fd, false))) {
		link_fail(link, "out of memory", now_us);
		return;
	}
	trying = link;
	handshake_due_us = now_us + HANDSHAKE_TIMEOUT_S * US_PER_S;
	link->dial_due_us = 0;
}

static void on_answer(struct link *link, int fd, uint64_t now_us)
{
	bool connected = peer_is_connected(gateway.peers);
	const char *reason = connected ? reason_to_reconnect(link, gateway.peers->session) : NULL;
	bool wanted = first ? reason && !can_join(link, gateway.peers->session) : is_best_hope(link);
	bool joins = connected && can_join(link, gateway.peers->session);
	/* The connection that made this a mere test has ended meanwhile. */
	bool unfit = wanted && link->reach == REACH_MPTCP && !link->dial_is_own;

	if (wanted && !unfit && (!handshake || (trying->misleads && !link->misleads)) &&
	    (first || failover_accepts(&gateway.settings.place))) {
		replacing_for = reason;
		begin(link, fd, now_us);
		return;
	}
	socket_discard_on_close(fd);
	close(fd);
	link->may_join = link->reach == REACH_MPTCP;
	/* No handshake will show whether that still holds. */
	if (connected && !reason)
		link->misleads = false;
	link_set_back(link, !connected ? LONGEST_RECONNECT_PAUSE_US : joins ? LONGEST_FAILURE_PAUSE_US : LONGEST_IDLE_PAUSE_US,
		      now_us);
	if (unfit)
		link->dial_due_us = 0;
	if (reason && !wanted) {
		/* The hub has just answered, so the outage that is over must not count against it. */
		link->failures = 0;
		peer_drop(gateway.peers, reason, now_us);
	}
	tick_due_us = 0;
}

static void on_handshake_done(uint64_t now_us)
{
	if (first) {
		if (gateway.peers->session)
			peer_drop(gateway.peers, replacing_for, now_us);
		steering_end(&steering);
		links_hurry(&steering.links);
	}
	steering_begin(&steering);
	peers_connect(handshake, now_us);
	handshake = NULL;
	first = trying;
	first->misleads = accepted = false;
}

static void on_handshake_failed(uint64_t now_us)
{
	char cause[ERROR_BYTES];

	strcpy(cause, handshake->error);
	gateway.handshakes_failed++;
	if (!first)
		peer_drop(gateway.peers, cause, now_us);
	abandon_handshake(now_us);
	/* This gives the other links their turn, in case the fault is this one's. */
	link_fail(trying, cause, now_us);
	trying->misleads = true;
	tick_due_us = 0;
}

static void shake_hands(uint64_t now_us)
{
	if (watch_take(&handshake->watch) && channel_handshake(handshake)) {
		on_handshake_done(now_us);
		return;
	}
	if (now_us >= handshake_due_us) {
		channel_fail(handshake, "the handshake took more than %d s", HANDSHAKE_TIMEOUT_S);
		narrowing_guess(&trying->narrowing, address_family(&trying->address) == AF_INET6, HANDSHAKE_MTU);
	}
	if (*handshake->error)
		on_handshake_failed(now_us);
}

static void on_connection_over(uint64_t now_us)
{
	abandon_handshake(now_us);
	steering_end(&steering);
	if (accepted) {
		failover_restart();
		turns = 0;
		/* Soon, but not at once: two terminals with one key would throw each other out as fast as they can. */
		FOR_EACH_LINK(link, &steering.links)
			if (!link->dial.open)
				link_set_back(link, LONGEST_RECONNECT_PAUSE_US, now_us);
	} else {
		link_fail(first, gateway.peers->last_error, now_us);
	}
	first = NULL;
	tick_due_us = 0;
}

static bool wants_test(const struct link *link)
{
	bool connecting = first ? !accepted : handshake && !trying->misleads;

	if (link->absence || link->dial.open || connecting || (handshake && link == trying))
		return false;
	return link->stuck || (!link->view.subflows && !link->join.id);
}

static void turn_to_hub(void)
{
	char text[PLACE_TEXT_BYTES];

	links_forget(&steering.links);
	if (turns++ < LOGGED_TURNS || log_verbose)
		log_notice("hub: trying %s", place_text(&gateway.settings.place, text));
}

static struct session *accepted_session(void)
{
	return peer_is_connected(gateway.peers) ? gateway.peers->session : NULL;
}

static void tick(uint64_t now_us)
{
	struct session *session = accepted_session();
	bool bars_changed = usage_advance(&steering.links, now_us);
	bool hub_changed = failover_advance(gateway.config, &steering.links, first || handshake,
					    &gateway.settings.place, now_us);

	if (bars_changed || hub_changed || now_us >= survey_due_us) {
		if (hub_changed)
			turn_to_hub();
		survey(fib_changed(route_changes) || hub_changed);
		survey_due_us = now_us + SURVEY_US;
	}
	steering_advance(&steering, session, now_us);
	side_links_steer(gateway.peers->sides, &steering, now_us);
	routing_keep_mtus(&steering.links, &gateway.settings.place, false);
	FOR_EACH_LINK(link, &steering.links)
		if (wants_test(link) && now_us >= link->dial_due_us)
			link_dial(link, &gateway.settings, !session || session->subflows.plain_tcp, now_us);
	tick_due_us = now_us + TICK_US;
}

uint64_t terminal_advance(uint64_t now_us)
{
	uint64_t lane_due_us, ration_due_us;

	FOR_EACH_LINK(link, &steering.links) {
		int fd = link_dialled(link, now_us);

		if (fd >= 0)
			on_answer(link, fd, now_us);
	}
	if (handshake)
		shake_hands(now_us);
	accepted |= peer_is_connected(gateway.peers);
	if (first && !gateway.peers->session)
		on_connection_over(now_us);
	if (now_us >= tick_due_us)
		tick(now_us);
	side_links_shake_hands(gateway.peers->sides, now_us);
	lane_due_us = lane_tend(gateway.peers->lane, &steering.links, now_us);
	ration_due_us = steering_ration(&steering, accepted_session(), now_us);
	return MIN(tick_due_us, MIN(lane_due_us, ration_due_us));
}
