// SPDX-License-Identifier: Apache-2.0
#include "lane_status.h"

#include "clock.h"
#include "output.h"

/* A hub's lane begins with the terminal's first datagram, so it cannot tell a link that is barred from one that is not used. */
static const char *track_state(const struct track *track, uint64_t now_us)
{
	if (!track || (!track->current && !track->setbacks))
		return "off";
	if (track_works(track, now_us))
		return "active";
	if (!association_is_open(track->current) || !track->current->confirmed || lane_is_wanted(track->lane, now_us))
		return "unanswered";
	return "idle";
}

static void describe_link(const struct peer *peer, size_t position, struct json_object *link)
{
	const struct track *track = peer->lane ? &peer->lane->tracks[position] : NULL;

	add_text(link, "lane", track_state(track, clock_us()));
	add_number(link, "laneCopiesSent", track ? track->packets_sent : 0);
	add_number(link, "laneCopiesFirst", track ? track->packets_first : 0);
}

void lane_status_describe(const struct peer *peer, struct json_object *description)
{
	struct json_object *counters = field(description, "counters"), *links = field(description, "links");
	const struct lane_counters *lane = &peer->counters.lane;
	size_t sides = 0, flows = 0;

	for (int carrier = MAIN + 1; peer->sides && carrier < CARRIERS; carrier++) {
		sides += !!peer->sides->carriers[carrier];
		flows += placement_count(&peer->sides->placement, carrier);
	}
	json_object_object_add(description, "lane",
			       json_object_new_boolean(peer->lane && peer->session->heard.signals & SIGNAL_HAS_LANE));
	add_number(description, "sides", sides);
	add_number(description, "sideFlows", flows);
	add_number(counters, "lanePacketsSent", lane->sent);
	add_number(counters, "lanePacketsReceived", lane->received);
	add_number(counters, "lanePacketsResent", lane->resent);
	add_number(counters, "lanePacketsOverRate", lane->over_rate);
	add_number(counters, "datagramsRejected", lane->rejected);
	add_number(counters, "datagramsFlooding", lane->flooding);
	add_number(counters, "flowsMoved", peer->counters.flows_moved);
	FOR_EACH_ITEM(i, links)
		describe_link(peer, i, json_object_array_get_idx(links, i));
}

void lane_status_print(struct json_object *peer)
{
	struct json_object *counters = field(peer, "counters"), *links = field(peer, "links");

	if (json_object_get_boolean(field(peer, "lane"))) {
		print_plain("  Lane: ", field_text(counters, "lanePacketsSent"));
		print_plain(" sent, ", field_text(counters, "lanePacketsReceived"));
		print_plain(" received, ", field_text(counters, "lanePacketsResent"));
		print_plain(" resent, ", field_text(counters, "lanePacketsOverRate"));
		print_plain(" over its rate, ", field_text(counters, "datagramsRejected"));
		print_plain(" rejected, ", field_text(counters, "datagramsFlooding"));
		fputs(" flooding", stdout);
		FOR_EACH_ITEM(i, links) {
			print_plain(i ? ", " : "\n    ", field_text(json_object_array_get_idx(links, i), "name"));
			print_plain(" ", field_text(json_object_array_get_idx(links, i), "lane"));
		}
		putchar('\n');
	}
	if (json_object_get_int(field(peer, "sides"))) {
		print_plain("  Flows sent by demoted links: ", field_text(peer, "sideFlows"));
		putchar('\n');
	}
}
