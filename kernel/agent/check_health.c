// SPDX-License-Identifier: Apache-2.0
/* Names the links that carry nothing although the running agent's connections want them, and why. */
#include "check.h"

static const struct cause {
	const char *field;
	enum level level;
	const char *message, *remedy;
} causes[] = {
	{ "unanswered", LEVEL_FAULT, "nothing comes back over it",
	  "See whether its modem is online, and whether a firewall drops its packets. The agent keeps trying." },
	{ "unrouted", LEVEL_FAULT, "it has no route to the server", "Give it a default route. The agent then uses it at once." },
	{ "rejected", LEVEL_WARNING, "its joins are reset",
	  "Raise the server's max-subflows or its 'ip mptcp limits', and look for a middlebox that removes MPTCP's options." },
	{ "denied", LEVEL_WARNING, "the server allows no joins to its address, and announces no other",
	  "On the server, set net.mptcp.allow_join_initial_addr_port to 1, or have it announce an address." },
};

void check_health(struct inspection *inspection)
{
	struct json_object *interfaces = field(inspection->agent, "interfaces");

	FOR_EACH_ITEM(i, interfaces) {
		struct json_object *each = json_object_array_get_idx(interfaces, i);

		if (json_object_get_uint64(field(each, "subflows")))
			continue;
		for (const struct cause *cause = causes; cause < causes + sizeof(causes) / sizeof(*causes); cause++)
			if (json_object_get_uint64(field(field(each, "failing"), cause->field)))
				check_note(inspection, "links", cause->level, cause->remedy, "%s carries nothing: %s.",
					   field_text(each, "name"), cause->message);
	}
}
