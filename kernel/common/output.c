// SPDX-License-Identifier: Apache-2.0
#include "output.h"

#include <ctype.h>
#include <stdio.h>

#include "log.h"

/* Any process can take a status socket's name while no daemon has it, so its text gets no say over the terminal. */
void print_plain(const char *before, const char *value)
{
	fputs(before, stdout);
	for (; value && *value; value++)
		putchar(iscntrl((unsigned char)*value) ? '?' : *value);
}

void print_json(struct json_object *document)
{
	int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

	puts(json_object_to_json_string_ext(document, style) ?: "");
}

void print_error_as_json(void)
{
	struct json_object *document = json_object_new_object();

	json_object_object_add(document, "ok", json_object_new_boolean(false));
	json_object_object_add(document, "error", json_object_new_string(log_first_error() ?: "bad arguments (see --help)"));
	puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE) ?: "");
	json_object_put(document);
}
