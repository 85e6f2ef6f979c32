// SPDX-License-Identifier: Apache-2.0
#include "ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <net/if.h>
#include <stdarg.h>

#include "log.h"

#define MAX_LINE_BYTES 1000   /* with its comment */
#define MAX_SETTING_BYTES 190 /* without; inih's buffer holds little more */
#define MAX_CONGESTION_NAME_BYTES 15
#define LIST_SEPARATORS " \t,"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool ini_fail(struct ini_file *file, const char *format, ...)
{
	char cause[3 * MAX_SETTING_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	file->failed = true;
	return log_error("%s:%d: %s", file->path, file->line, cause);
}

bool ini_file_check_interface(struct ini_file *file, const char *name)
{
	if (strlen(name) >= IF_NAMESIZE || !consists_of(name, ALPHANUMERIC "_-.@+"))
		return ini_fail(file, "'%s' is no interface name: expected up to %d letters, digits and _-.@+, without quotes",
				name, IF_NAMESIZE - 1);
	return true;
}

bool ini_file_check_congestion_control(struct ini_file *file, const char *value)
{
	if (strlen(value) > MAX_CONGESTION_NAME_BYTES || !consists_of(value, LOWER_CASE "0123456789_-"))
		return ini_fail(file, "congestion-control must be one name in lower case, such as lia or cubic, not '%s'",
				value);
	return true;
}

bool ini_file_boolean(struct ini_file *file, const char *value, bool *result)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (!strcasecmp(value, words[i])) {
			*result = i % 2;
			return true;
		}
	}
	return ini_fail(file, "%s must be yes or no, not '%s'", file->key->name, value);
}

static void set(struct ini_file *file, const char *value)
{
	char words[MAX_SETTING_BYTES + 1], *rest;
	int *line = &file->line_of[file->key - file->keys];

	if (file->key->list) {
		snprintf(words, sizeof(words), "%s", value);
		for (char *word = strtok_r(words, LIST_SEPARATORS, &rest); word && file->key->set(file, word);)
			word = strtok_r(NULL, LIST_SEPARATORS, &rest);
	} else if (*line) {
		ini_fail(file, "%s was set on line %d already", file->key->name, *line);
	} else {
		*line = file->line;
		file->key->set(file, value);
	}
}

/* Always succeeds, so that what inih reports is an error of syntax. */
static int on_setting(void *context, const char *section __attribute__((unused)), const char *name, const char *value)
{
	struct ini_file *file = context;
	char known[2 * MAX_SETTING_BYTES] = "";

	for (file->key = file->keys; file->key && file->key->name; file->key++) {
		const char *before = file->key == file->keys ? "" : file->key[1].name ? ", " : " or ";

		if (!strcasecmp(name, file->key->name)) {
			set(file, value);
			return true;
		}
		snprintf(known + strlen(known), sizeof(known) - strlen(known), "%s%s", before, file->key->name);
	}
	if (file->keys)
		ini_fail(file, "unknown setting '%s': expected %s", name, known);
	return true;
}

/* inih tells of a section only with its first setting. Returns 0, the length of what is left for inih. */
static size_t begin_section(struct ini_file *file, char *line, size_t length)
{
	if (!file->on_section)
		return ini_fail(file, "this file has no sections: remove the line");
	file->keys = NULL;
	if (line[length - 1] != ']')
		return ini_fail(file, "expected ']' at the end of the section's title");
	line[length - 1] = '\0';
	memset(file->line_of, 0, sizeof(file->line_of));
	file->keys = file->on_section(file, line + 1);
	return 0;
}

/* False at the end of the file, and if it is no text. */
static bool read_line(struct ini_file *file, char line[MAX_LINE_BYTES + 1])
{
	int length = 0, byte;

	file->line++;
	while ((byte = getc(file->stream)) != EOF && byte != '\n') {
		if (length == MAX_LINE_BYTES)
			return ini_fail(file, "the line is longer than %d bytes", MAX_LINE_BYTES);
		if ((iscntrl(byte) && byte != '\t' && byte != '\r') || (length && line[length - 1] == '\r'))
			return ini_fail(file, "a control character: expected UTF-8 text whose lines end in LF or CR LF");
		line[length++] = byte;
	}
	line[length] = '\0';
	if (ferror(file->stream))
		return ini_fail(file, "cannot read the file: %m");
	if (byte == EOF && !length)
		return false;
	return file->line <= file->max_lines || ini_fail(file, "the file has more than %d lines", file->max_lines);
}

/* Left to itself, inih would split a long line, take an indented one for more of the last value, and keep a '#'. */
static char *next_line(char *buffer, int buffer_bytes, void *context)
{
	struct ini_file *file = context;
	char line[MAX_LINE_BYTES + 1], *start = line;
	size_t length;

	if (!read_line(file, line))
		return NULL;
	if (file->line == 1 && !strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		start += strlen(BYTE_ORDER_MARK);
	start += strspn(start, " \t");
	for (length = 0; start[length]; length++)
		if (strchr("#;", start[length]) && (!length || isblank((unsigned char)start[length - 1])))
			break;
	while (length && isspace((unsigned char)start[length - 1]))
		length--;
	if (length > MAX_SETTING_BYTES || (int)length >= buffer_bytes)
		length = ini_fail(file, "the setting is longer than %d bytes: a list can go on under the same name",
				  MAX_SETTING_BYTES);
	else if (memmem(start, length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
		length = ini_fail(file, "a no-break space, as from a web page: type an ordinary one");
	else if (*start == '[')
		length = begin_section(file, start, length);
	snprintf(buffer, buffer_bytes, "%.*s", (int)length, start);
	return buffer;
}

bool ini_file_read(struct ini_file *file)
{
	if (!(file->stream = fopen(file->path, "re")))
		return log_error("%s: cannot read the file: %m", file->path);
	file->line = ini_parse_stream(next_line, file, on_setting, file);
	fclose(file->stream);
	if (file->line)
		ini_fail(file, "expected 'name = value'");
	return !file->failed;
}
