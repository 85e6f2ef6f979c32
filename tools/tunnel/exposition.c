// SPDX-License-Identifier: Apache-2.0
#include "exposition.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "link.h"
#include "output.h"

#define PREFIX "scmptcp_tunnel_"
#define NAME_BYTES 96

enum scope { GATEWAY, PEER, LINK };

struct family {
	enum scope scope;
	const char *part, *field; /* in the status. Without a part, the field is the scope's own. */
	const char *name, *help;  /* a counter's name ends in _total */
	double unit;              /* by which the value is multiplied, or 0 */
};

static const struct family families[] = {
	{ GATEWAY, NULL, "reloads", "reloads_total", "Times that the configuration was read again.", 0 },
	{ PEER, NULL, "connected", "peer_connected", "Whether the peer is connected.", 0 },
	{ PEER, NULL, "onBackupHub", "peer_on_backup_hub", "Whether the terminal has turned to its backup hub.", 0 },
	{ PEER, NULL, "subflows", "peer_subflows", "Subflows of the connection.", 0 },
	{ PEER, NULL, "connections", "peer_connections_total", "Connections that were made.", 0 },
	{ PEER, "queue", "packets", "peer_queue_packets", "Packets that wait to be sent.", 0 },
	{ PEER, "queue", "bytes", "peer_queue_bytes", "Bytes that wait to be sent.", 0 },
	{ LINK, NULL, "subflows", "link_subflows", "Subflows on the link.", 0 },
	{ LINK, NULL, "rttMs", "link_rtt_seconds", "The link's round-trip time.", 1e-3 },
	{ LINK, NULL, "sentBytes", "link_sent_bytes_total", "Bytes that this end has sent by the link.", 0 },
	{ LINK, NULL, "receivedBytes", "link_received_bytes_total", "Bytes that this end has received by the link.", 0 },
	{ LINK, NULL, "demotions", "link_demotions_total", "Times that the link was demoted.", 0 },
	{ LINK, NULL, "laneCopiesSent", "link_lane_copies_sent_total", "Copies of real-time packets sent by the link.", 0 },
	{ LINK, NULL, "laneCopiesFirst", "link_lane_copies_first_total", "Copies that came by the link before any other.", 0 },
	{ LINK, NULL, "metered", "link_metered", "Whether the link is paid for by the byte.", 0 },
	{ LINK, "quota", "bytes", "link_quota_bytes", "The link's monthly quota.", 0 },
	{ LINK, "quota", "usedBytes", "link_quota_used_bytes", "What the link has used of its quota.", 0 },
};

struct writer {
	FILE *out;
	const struct family *family;
	bool begun;
	struct json_object *peer, *link; /* those that the labels name, or NULL */
};

static void write_label(FILE *out, const char *before, const char *name, const char *value)
{
	fprintf(out, "%s%s=\"", before, name);
	for (; *value; value++) {
		if (strchr("\\\"\n", *value))
			putc('\\', out);
		putc(*value == '\n' ? 'n' : *value, out);
	}
	putc('"', out);
}

/* Leaves the braces open if it has written any label. */
static void begin_sample(struct writer *writer)
{
	const char *name = writer->family->name, *ending = strrchr(name, '_');

	if (!writer->begun)
		fprintf(writer->out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, writer->family->help, name,
			ending && !strcmp(ending, "_total") ? "counter" : "gauge");
	writer->begun = true;
	fprintf(writer->out, PREFIX "%s", name);
	if (writer->peer)
		write_label(writer->out, "{", "peer", field_text(writer->peer, "name"));
	if (writer->link)
		write_label(writer->out, ",", "link", field_text(writer->link, "name"));
}

static void write_value(struct writer *writer, struct json_object *owner)
{
	const struct family *family = writer->family;
	struct json_object *value = field(family->part ? field(owner, family->part) : owner, family->field);

	if (!value)
		return;
	begin_sample(writer);
	fprintf(writer->out, "%s %.15g\n", writer->peer ? "}" : "", json_object_get_double(value) * (family->unit ?: 1));
}

static void write_states(struct writer *writer, struct json_object *link)
{
	for (enum link_state state = 0; state < LINK_STATES; state++) {
		begin_sample(writer);
		write_label(writer->out, ",", "role", field_text(link, "role"));
		write_label(writer->out, ",", "state", link_state_name(state));
		fprintf(writer->out, "} %d\n", !strcmp(field_text(link, "state"), link_state_name(state)));
	}
}

/* A hub has the names from a terminal, which must not spoil the whole answer with two series that are alike. */
static bool repeats_a_name(struct json_object *links, size_t position)
{
	for (size_t i = 0; i < position; i++)
		if (!strcmp(field_text(json_object_array_get_idx(links, i), "name"),
			    field_text(json_object_array_get_idx(links, position), "name")))
			return true;
	return false;
}

static void write_family(FILE *out, struct json_object *status, const struct family *family,
			 void (*write)(struct writer *writer, struct json_object *owner))
{
	struct json_object *peers = family->scope == GATEWAY ? NULL : field(status, "peers");
	struct writer writer = { .out = out, .family = family };

	if (family->scope == GATEWAY)
		write(&writer, status);
	FOR_EACH_ITEM(i, peers) {
		struct json_object *links = field(writer.peer = json_object_array_get_idx(peers, i), "links");

		if (family->scope == PEER) {
			write(&writer, writer.peer);
			continue;
		}
		FOR_EACH_ITEM(j, links)
			if (!repeats_a_name(links, j))
				write(&writer, writer.link = json_object_array_get_idx(links, j));
	}
}

/* A peer's packetsSent becomes peer_packets_sent_total. */
static void write_counters(FILE *out, struct json_object *status, enum scope scope, struct json_object *counters)
{
	if (!json_object_is_type(counters, json_type_object))
		return;
	json_object_object_foreach(counters, key, value) {
		char name[NAME_BYTES], help[NAME_BYTES];
		char *end = stpcpy(name, scope == PEER ? "peer_" : "");

		for (const char *letter = key; *letter && end + sizeof("_x_total") < name + sizeof(name); letter++) {
			if (isupper((unsigned char)*letter))
				*end++ = '_';
			*end++ = tolower((unsigned char)*letter);
		}
		strcpy(end, "_total");
		snprintf(help, sizeof(help), "The counter %s of " PROGRAM "(8).", key);
		if (value)
			write_family(out, status, &(struct family){ scope, "counters", key, name, help, 0 }, write_value);
	}
}

static void write_info(struct writer *writer, struct json_object *status)
{
	begin_sample(writer);
	write_label(writer->out, "{", "mode", field_text(status, "mode"));
	write_label(writer->out, ",", "version", field_text(status, "version"));
	write_label(writer->out, ",", "device", field_text(status, "device"));
	fputs("} 1\n", writer->out);
}

static void write_presence(struct writer *writer, struct json_object *status)
{
	begin_sample(writer);
	fprintf(writer->out, " %d\n", !!field(status, writer->family->field));
}

void exposition_write(FILE *out, struct json_object *status)
{
	static const struct family info = { GATEWAY, .name = "info", .help = "What kind of gateway this is." };
	static const struct family states = { LINK, .name = "link_state", .help = "1 for the state that the link is in." };
	static const struct family errors[] = {
		{ GATEWAY, NULL, "reloadError", "reload_failed", "Whether the last reload failed.", 0 },
		{ GATEWAY, NULL, "usageError", "usage_file_failed", "Whether the quotas' file cannot be read or written.", 0 },
	};

	write_family(out, status, &info, write_info);
	for (size_t i = 0; i < sizeof(errors) / sizeof(*errors); i++)
		write_family(out, status, &errors[i], write_presence);
	write_counters(out, status, GATEWAY, field(status, "counters"));
	write_counters(out, status, PEER, field(json_object_array_get_idx(field(status, "peers"), 0), "counters"));
	for (size_t i = 0; i < sizeof(families) / sizeof(*families); i++)
		write_family(out, status, &families[i], write_value);
	write_family(out, status, &states, write_states);
}
