// SPDX-License-Identifier: Apache-2.0
/* The output of `check` and `status`. */
#include <net/if.h>
#include <stdio.h>

#include "check.h"

static void take_settings(struct settings *settings, struct json_object *agent)
{
	struct json_object *interfaces = field(agent, "interfaces");

	config_parse_limit(field_text(agent, "maxSubflows"), &settings->max_subflows);
	settings->congestion_control = json_object_get_string(field(agent, "congestionControl"));
	settings->interface_count = 0;
	FOR_EACH_ITEM(i, interfaces) {
		struct json_object *each = json_object_array_get_idx(interfaces, i);

		if (i < MAX_INTERFACES)
			settings->interfaces[settings->interface_count++] =
				(struct interface){ .name = field_text(each, "name"), .index = if_nametoindex(field_text(each, "name")),
						    .backup = json_object_get_boolean(field(each, "backup")) };
	}
}

static void print_agent(struct json_object *agent)
{
	struct json_object *interfaces = field(agent, "interfaces");

	print_plain("scmptcp-agent ", field_text(agent, "version"));
	print_plain(" is running as process ", field_text(agent, "pid"));
	print_plain(".\nConnections: ", field_text(field(agent, "counters"), "connections"));
	print_plain("\nSubflows of each: at most ", field_text(agent, "maxSubflows"));
	print_plain("\nCongestion control: ", field(agent, "congestionControl") ? field_text(agent, "congestionControl") : "the host's");
	FOR_EACH_ITEM(i, interfaces) {
		struct json_object *each = json_object_array_get_idx(interfaces, i), *addresses = field(each, "addresses");

		print_plain(json_object_get_boolean(field(each, "backup")) ? "\nBackup interface " : "\nInterface ",
			    field_text(each, "name"));
		putchar(':');
		FOR_EACH_ITEM(j, addresses)
			print_plain(" ", json_object_get_string(json_object_array_get_idx(addresses, j)));
		print_plain("; subflows: ", field_text(each, "subflows"));
	}
	fputs("\nCounters that are not 0:", stdout);
	json_object_object_foreach(field(agent, "counters"), name, value) {
		if (json_object_get_uint64(value)) {
			print_plain("\n  ", name);
			print_plain(" ", json_object_get_string(value));
		}
	}
	putchar('\n');
}

static bool report(struct settings *settings, const struct address *peer, bool json, bool status)
{
	/* The names in the copy may belong to the agent's description, which ends with this function. */
	struct settings chosen = *settings;
	struct inspection inspection = { .settings = &chosen, .peer = peer, .findings.list = json_object_new_array() };
	struct json_object *document = json_object_new_object();
	bool well;

	inspection.presence = status_ask(&inspection.agent);
	if (inspection.agent && (status || !chosen.interface_count))
		take_settings(&chosen, inspection.agent);
	if (status && inspection.presence == AGENT_ABSENT)
		check_note(&inspection, "agent", LEVEL_FAULT,
			   "Run 'systemctl start scmptcp-agent'. If that fails, 'journalctl -u scmptcp-agent' says why.",
			   "No agent is running in this network namespace.");
	check_host(&inspection);
	if (status)
		check_health(&inspection);
	well = inspection.findings.worst < LEVEL_FAULT;
	json_object_object_add(document, "ok", json_object_new_boolean(well));
	json_object_object_add(document, "running", json_object_new_boolean(inspection.agent != NULL));
	if (status)
		json_object_object_add(document, "agent", json_object_get(inspection.agent));
	json_object_object_add(document, "findings", inspection.findings.list);
	if (json) {
		print_json(document);
	} else {
		if (status && inspection.agent)
			print_agent(inspection.agent);
		findings_print(&inspection.findings, !status);
	}
	json_object_put(inspection.agent);
	json_object_put(document);
	return well;
}

bool check_command(struct settings *settings, const struct address *peer, bool json)
{
	return report(settings, peer, json, false);
}

bool status_command(struct settings *settings, const struct address *peer, bool json)
{
	return report(settings, peer, json, true);
}
