// SPDX-License-Identifier: Apache-2.0
#include "status.h"

#include <unistd.h>

#include "failover.h"
#include "lane_ends.h"
#include "lane_status.h"
#include "log.h"
#include "output.h"
#include "path_manager.h"
#include "peers.h"
#include "status_socket.h"
#include "terminal.h"
#include "usage.h"

const char *status_socket_name(const char *device, char name[STATUS_NAME_BYTES])
{
	snprintf(name, STATUS_NAME_BYTES, PROGRAM "/%s", device);
	return name;
}

static struct json_object *describe_link(const struct link_view *link, const char *reason)
{
	enum direction out = gateway.settings.hub ? DOWN : UP, in = gateway.settings.hub ? UP : DOWN;
	struct json_object *description = json_object_new_object();
	char rtt_ms[16];

	snprintf(rtt_ms, sizeof(rtt_ms), "%.1f", link->rtt_us / 1e3);
	add_text(description, "name", link->name);
	add_text(description, "role", role_name(link->role));
	add_text(description, "state", link_state_name(link->state));
	add_text(description, "reason", reason);
	add_number(description, "subflows", link->subflows);
	json_object_object_add(description, "rttMs",
			       link->rtt_us ? json_object_new_double_s(link->rtt_us / 1e3, rtt_ms) : NULL);
	add_number(description, "sendBitsPerS", 8 * link->bytes_per_s[out]);
	add_number(description, "receiveBitsPerS", 8 * link->bytes_per_s[in]);
	add_number(description, "sentBytes", link->bytes[out]);
	add_number(description, "receivedBytes", link->bytes[in]);
	add_number(description, "demotions", link->demotions);
	return description;
}

static void describe_links(struct json_object *links, const struct session *session)
{
	for (size_t i = 0; gateway.settings.hub && session && i < session->heard.link_count; i++)
		json_object_array_add(links, describe_link(&session->heard.links[i], NULL));
	FOR_EACH_LINK(link, terminal_links()) {
		struct json_object *description = describe_link(&link->view, link->reason);

		usage_describe(terminal_links(), link, description);
		json_object_array_add(links, description);
	}
}

static struct json_object *describe_peer(const struct peer *peer)
{
	const struct session *session = peer_is_connected(peer) ? peer->session : NULL;
	struct json_object *description = json_object_new_object(), *part;
	struct peer_counters counters = peer_counters(peer);

	add_text(description, "name", peer->settings->name);
	json_object_object_add(description, "connected", json_object_new_boolean(session != NULL));
	add_text(description, "transport", !session ? NULL : session->subflows.plain_tcp ? "tcp" : "mptcp");
	add_number(description, "subflows", session ? session->subflows.count : 0);
	add_number(description, "connections", peer->connections);
	add_text(description, "lastError", peer->last_error);
	if (!gateway.settings.hub)
		failover_describe(&gateway.settings.place, description);
	part = add_part(description, "queue", json_object_new_object());
	add_number(part, "packets", session ? session->queue.packets : 0);
	add_number(part, "bytes", session ? session->queue.bytes : 0);
	part = add_part(description, "counters", json_object_new_object());
	add_number(part, "packetsSent", counters.packets_sent);
	add_number(part, "packetsReceived", counters.packets_received);
	add_number(part, "bytesSent", counters.bytes_sent);
	add_number(part, "bytesReceived", counters.bytes_received);
	add_number(part, "packetsSpoofed", counters.packets_spoofed);
	add_number(part, "packetsDropped", counters.packets_dropped);
	add_number(part, "packetsMarked", counters.packets_marked);
	describe_links(add_part(description, "links", json_object_new_array()), session);
	lane_status_describe(peer, description);
	return description;
}

struct json_object *status_describe(const void *unused __attribute__((unused)))
{
	struct json_object *description = json_object_new_object(), *part;

	add_text(description, "mode", gateway.settings.hub ? "hub" : "terminal");
	add_text(description, "version", VERSION);
	add_number(description, "pid", getpid());
	add_text(description, "device", gateway.settings.device);
	add_text(description, "pathManager", path_manager_is_agent() ? "agent" : "kernel");
	add_number(description, "reloads", gateway.reloads);
	add_text(description, "reloadError", gateway.reload_error);
	add_text(description, "usageError", usage_error());
	part = add_part(description, "counters", json_object_new_object());
	add_number(part, "packetsWithoutPeer", gateway.packets_without_peer);
	add_number(part, "packetsMalformed", gateway.packets_malformed);
	add_number(part, "handshakesFailed", gateway.handshakes_failed);
	add_number(part, "handshakesEvicted", gateway.handshakes_evicted);
	add_number(part, "datagramsUnknown", lanes_unknown_datagrams());
	add_number(part, "datagramsOverflowed", lanes_overflowed_datagrams());
	part = add_part(description, "peers", json_object_new_array());
	for (const struct peer *peer = gateway.peers; peer->settings; peer++)
		json_object_array_add(part, describe_peer(peer));
	return description;
}

static void print_column(const char *text, int width)
{
	print_plain("  ", text);
	printf("%*s", width > (int)strlen(text) ? width - (int)strlen(text) : 0, "");
}

static void print_links(struct json_object *links)
{
	FOR_EACH_ITEM(i, links) {
		struct json_object *link = json_object_array_get_idx(links, i);

		if (!i)
			puts("  LINK             ROLE      STATE     SEND Mbit/s  RECEIVE Mbit/s    RTT ms");
		print_column(field_text(link, "name"), LINK_NAME_BYTES - 1);
		print_column(field_text(link, "role"), 8);
		print_column(field_text(link, "state"), 8);
		printf("%13.2f%16.2f%10.1f", json_object_get_double(field(link, "sendBitsPerS")) / 1e6,
		       json_object_get_double(field(link, "receiveBitsPerS")) / 1e6,
		       json_object_get_double(field(link, "rttMs")));
		if (field(link, "reason"))
			print_plain("\n    ", field_text(link, "reason"));
		usage_print(link);
		putchar('\n');
	}
}

static void print_peer(struct json_object *peer)
{
	struct json_object *counters = field(peer, "counters");

	print_plain("\n", field_text(peer, "name"));
	if (json_object_get_boolean(field(peer, "connected")))
		printf(": connected by %s", strcmp(field_text(peer, "transport"), "tcp") ? "MPTCP" : "plain TCP");
	else
		printf(": not connected");
	if (field(peer, "endpoint"))
		print_plain(json_object_get_boolean(field(peer, "onBackupHub")) ? "\n  Backup hub: " : "\n  Endpoint: ",
			    field_text(peer, "endpoint"));
	if (field(peer, "lastError"))
		print_plain("\n  Last error: ", field_text(peer, "lastError"));
	print_plain("\n  Packets: ", field_text(counters, "packetsSent"));
	print_plain(" sent, ", field_text(counters, "packetsReceived"));
	print_plain(" received, ", field_text(field(peer, "queue"), "packets"));
	print_plain(" waiting, ", field_text(counters, "packetsDropped"));
	print_plain(" dropped, ", field_text(counters, "packetsMarked"));
	print_plain(" marked, ", field_text(counters, "packetsSpoofed"));
	puts(" spoofed");
	lane_status_print(peer);
	print_links(field(peer, "links"));
}

struct json_object *status_ask(const char *device)
{
	char name[STATUS_NAME_BYTES];
	bool absent;
	struct json_object *status = status_socket_ask(status_socket_name(device, name), &absent);

	if (json_object_is_type(field(status, "peers"), json_type_array))
		return status;
	json_object_put(status);
	log_error(absent ? "no gateway is running on the device %s" : "the gateway on the device %s does not answer", device);
	return NULL;
}

bool status_command(const char *device, bool json)
{
	struct json_object *status = status_ask(device), *peers = field(status, "peers");

	if (!status)
		return false;
	if (json) {
		print_json(status);
	} else {
		print_plain("A ", field_text(status, "mode"));
		print_plain(" is running on ", field_text(status, "device"));
		print_plain(" as process ", field_text(status, "pid"));
		puts(strcmp(field_text(status, "pathManager"), "agent") ? "." : ". The agent manages its subflows.");
		if (field(status, "reloadError")) {
			print_plain("The last reload failed: ", field_text(status, "reloadError"));
			putchar('\n');
		}
		if (field(status, "usageError")) {
			print_plain("Quotas: ", field_text(status, "usageError"));
			putchar('\n');
		}
		FOR_EACH_ITEM(i, peers)
			print_peer(json_object_array_get_idx(peers, i));
	}
	json_object_put(status);
	return true;
}
