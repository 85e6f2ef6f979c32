// SPDX-License-Identifier: Apache-2.0
#include "realtime.h"

#include <sys/param.h>

#include "meter.h"
#include "packet.h"

#define PLACES_PER_FLOW 4
#define SMALL_BYTES 500
#define DSCP_VOICE 46
#define QUIC_PORT 443 /* a download's acknowledgements are small and steady too */
#define MIN_GAP_US 4000
#define MAX_GAP_US 150000
#define MAX_STEADY_PACKETS_PER_S 250
#define STEADY_SCORE 6
#define MAX_SCORE 16
#define MISFIT_SCORE 4
#define FORGET_US 5000000 /* longer than the pauses of a codec that sends nothing in silence */
#define BAR_US 2000000
#define LIGHT_SHARE 0.125 /* of the rate */

static bool is_named(const struct lane_settings *settings, const uint8_t *packet, const struct transport *transport)
{
	if (settings->dscps >> packet_dscp(packet) & 1)
		return true;
	for (const struct port_range *range = settings->ports; range < settings->ports + settings->port_count; range++)
		for (int end = 0; end < 2; end++)
			if (transport->ports[end] >= range->first && transport->ports[end] <= range->last)
				return true;
	for (size_t i = 0; i < settings->prefix_count; i++) {
		struct prefix source = packet_source(packet), destination = packet_destination(packet);

		if (prefix_contains(&settings->prefixes[i], &source) || prefix_contains(&settings->prefixes[i], &destination))
			return true;
	}
	return false;
}

static int worth(const struct talker *talker, uint64_t now_us)
{
	if (!talker->seen_us || now_us - talker->seen_us > FORGET_US)
		return -1;
	return talker->score + !!talker->admitted_us;
}

/* A new flow takes the place of the least promising, so a burst of DNS queries displaces no call. */
static struct talker *talker_of(struct realtime *realtime, uint32_t flow, uint64_t now_us)
{
	struct talker *least = NULL;

	for (uint32_t i = 0; i < PLACES_PER_FLOW; i++) {
		struct talker *talker = &realtime->talkers[(flow + i) % TALKERS];

		if (talker->flow == flow && worth(talker, now_us) >= 0)
			return talker;
		if (!least || worth(talker, now_us) < worth(least, now_us))
			least = talker;
	}
	*least = (struct talker){ .flow = flow };
	return least;
}

static void observe(struct talker *talker, bool fits, size_t bytes, uint64_t now_us)
{
	uint64_t gap_us = now_us - talker->seen_us;

	talker->packets = smooth(talker->packets, 0, gap_us, BUCKET_S * 1e6) + 1;
	talker->bytes = smooth(talker->bytes, 0, gap_us, BUCKET_S * 1e6) + bytes;
	talker->seen_us = now_us;
	if (!fits || talker->packets > MAX_STEADY_PACKETS_PER_S * BUCKET_S)
		talker->score = MAX(talker->score - MISFIT_SCORE, 0);
	else if (gap_us > MAX_GAP_US)
		talker->score = MAX(talker->score - 1, 0);
	else if (gap_us >= MIN_GAP_US)
		talker->score = MIN(talker->score + 1, MAX_SCORE);
	talker->steady = talker->score >= (talker->steady ? 1 : STEADY_SCORE);
}

struct talker *realtime_choose(struct realtime *realtime, const struct lane_settings *settings, const uint8_t *packet,
			       size_t bytes, uint64_t now_us)
{
	struct transport transport = packet_transport(packet, bytes);
	bool named = is_named(settings, packet, &transport), voice = packet_dscp(packet) == DSCP_VOICE;
	bool quic = transport.ports[0] == QUIC_PORT || transport.ports[1] == QUIC_PORT;
	struct talker *talker;

	if (!named && (!settings->automatic || transport.protocol != IPPROTO_UDP || (quic && !voice)))
		return NULL;
	talker = talker_of(realtime, packet_flow(packet, bytes, realtime->seed), now_us);
	observe(talker, voice || bytes <= SMALL_BYTES, bytes, now_us);
	return named || talker->steady ? talker : NULL;
}

/* Half of each bucket is kept for light flows, and a quarter for those in the lane already. So a flood displaces no call. */
bool realtime_admit(struct realtime *realtime, const struct lane_settings *settings, struct talker *talker, size_t bytes,
		    uint64_t now_us)
{
	double bytes_per_s = settings->kbps * 125.0;
	double level = MIN(bucket_level(&realtime->bytes, bytes_per_s, now_us),
			   bucket_level(&realtime->packets, MAX_LANE_PACKETS_PER_S, now_us));
	double share = MAX(talker->bytes / bytes_per_s, talker->packets / MAX_LANE_PACKETS_PER_S) / BUCKET_S;
	bool settled = talker->admitted_us && now_us - talker->admitted_us < BAR_US;
	double least_level = share > LIGHT_SHARE ? 0.5 : settled ? 0 : talker->steady ? 0.25 : 0.5;

	if (now_us < talker->barred_until_us)
		return false;
	if (level >= least_level && bucket_take(&realtime->bytes, bytes, bytes_per_s, now_us) &&
	    bucket_take(&realtime->packets, 1, MAX_LANE_PACKETS_PER_S, now_us)) {
		talker->admitted_us = now_us;
		return true;
	}
	talker->barred_until_us = now_us + BAR_US;
	return false;
}
