/* SPDX-License-Identifier: Apache-2.0 */
/* A configuration file: lines of `name = value`, parsed by inih. Each error names its line and cause. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define INI_MAX_KEYS 48
#define INI_MAX_LINE_BYTES 1000
#define INI_QUOTES "\"'"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

struct ini_file;

struct ini_key {
	const char *name; /* NULL ends a table */
	bool (*set)(struct ini_file *file, const char *value);
	bool list; /* `set` gets each word, and the key may come again */
};

struct ini_file {
	const char *path;
	int max_lines;
	void *target;
	const struct ini_key *keys;
	/* Returns the section's keys, or NULL to skip it. An empty one is not seen. Without this, the file may have none. */
	const struct ini_key *(*on_section)(struct ini_file *file, char *title);

	FILE *stream;
	int line;
	char text[INI_MAX_LINE_BYTES + sizeof("\n")]; /* of that line */
	const char *head;                             /* inih's copy of its start */
	int title_line; /* of a section that has had no setting yet, or 0 */
	const struct ini_key *key; /* the one that is being set */
	int line_of[INI_MAX_KEYS];
	bool failed;
};

static inline bool consists_of(const char *text, const char *characters)
{
	return !text[strspn(text, characters)];
}

bool ini_file_read(struct ini_file *file);
/* Reports an error on the current line, and returns false. So do the others, for a value that they do not accept. */
bool ini_fail(struct ini_file *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool ini_file_boolean(struct ini_file *file, const char *value, bool *result);
bool ini_file_check_interface(struct ini_file *file, const char *name);
bool ini_file_check_congestion_control(struct ini_file *file, const char *value);
