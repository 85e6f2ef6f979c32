// SPDX-License-Identifier: Apache-2.0
#include "findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "kernel.h"

#define TEXT_BYTES 512

void findings_note(struct findings *findings, const char *check, enum level level, const char *remedy,
		   const char *format, ...)
{
	static const char *const levels[] = { "ok", "warning", "fault" };
	struct json_object *finding = json_object_new_object();
	char message[TEXT_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	json_object_object_add(finding, "check", json_object_new_string(check));
	json_object_object_add(finding, "level", json_object_new_string(levels[level]));
	json_object_object_add(finding, "message", json_object_new_string(message));
	json_object_object_add(finding, "remedy", remedy ? json_object_new_string(remedy) : NULL);
	json_object_array_add(findings->list, finding);
	if (level > findings->worst)
		findings->worst = level;
}

bool findings_check_mptcp(struct findings *findings)
{
	char value[TEXT_BYTES];

	if (!kernel_read(SYSCTL("mptcp/enabled"), value, sizeof(value))) {
		findings_note(findings, "mptcp", LEVEL_FAULT, "Boot a kernel that was built with CONFIG_MPTCP.",
			      "The kernel has no MPTCP: there is no " SYSCTL("mptcp/enabled") ".");
		return false;
	}
	if (value[0] == '0')
		findings_note(findings, "mptcp", LEVEL_FAULT,
			      "Run 'sysctl net.mptcp.enabled=1', and put that setting in /etc/sysctl.d.",
			      "MPTCP is switched off, so no program can open an MPTCP socket.");
	else
		findings_note(findings, "mptcp", LEVEL_OK, NULL, "MPTCP is on.");
	return true;
}

void findings_print(const struct findings *findings, bool all)
{
	FOR_EACH_ITEM(i, findings->list) {
		struct json_object *each = json_object_array_get_idx(findings->list, i);

		if (!all && !field(each, "remedy"))
			continue;
		printf("%-8s%s", field_text(each, "level"), field_text(each, "check"));
		print_plain(": ", field_text(each, "message"));
		if (field(each, "remedy"))
			print_plain("\n        ", field_text(each, "remedy"));
		putchar('\n');
	}
}
