// SPDX-License-Identifier: Apache-2.0
#include "ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <net/if.h>
#include <stdarg.h>

#include "log.h"

#define MAX_CONGESTION_NAME_BYTES 15
#define LIST_SEPARATORS " \t," INI_QUOTES
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

bool ini_fail(struct ini_file *file, const char *format, ...)
{
	char cause[2 * INI_MAX_LINE_BYTES];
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
		return ini_fail(file, "'%s' is no interface name: expected up to %d letters, digits and _-.@+", name,
				IF_NAMESIZE - 1);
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

/* The length of the text before its comment. inih knows only ';' in mid-line. */
static size_t before_comment(const char *text)
{
	size_t length = 0;

	while (text[length] && !(strchr("#;", text[length]) && (!length || isblank((unsigned char)text[length - 1]))))
		length++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return length;
}

static void set_list(struct ini_file *file, const char *value)
{
	char *words = strndupa(value, before_comment(value)), *rest;

	for (char *word = strtok_r(words, LIST_SEPARATORS, &rest); word && file->key->set(file, word);)
		word = strtok_r(NULL, LIST_SEPARATORS, &rest);
}

static void set_single(struct ini_file *file, const char *value)
{
	bool quoted = *value && strchr(INI_QUOTES, *value);
	const char *closing = quoted ? strchr(value + 1, *value) : NULL;
	size_t length = closing ? (size_t)(closing - value - 1) : before_comment(value);
	int *line = &file->line_of[file->key - file->keys];

	if (*line) {
		ini_fail(file, "%s was set on line %d already", file->key->name, *line);
	} else if (quoted && (!closing || before_comment(closing + 1))) {
		ini_fail(file, "%s begins with a quote, and must end with the same", file->key->name);
	} else {
		*line = file->line;
		file->key->set(file, strndupa(value + quoted, length));
	}
}

/* inih tells of a section only with its settings, and an error in its title belongs to the title's line. */
static void begin_section(struct ini_file *file, const char *title)
{
	int line = file->line;

	file->line = file->title_line;
	file->title_line = 0;
	memset(file->line_of, 0, sizeof(file->line_of));
	if (file->on_section)
		file->keys = file->on_section(file, strdupa(title));
	else
		ini_fail(file, "this file has no sections: remove the line");
	file->line = line;
}

/* Always succeeds, so that what inih reports is an error of syntax. */
static int on_setting(void *context, const char *section, const char *name, const char *value)
{
	struct ini_file *file = context;
	char known[INI_MAX_LINE_BYTES] = "";

	/* inih's buffer holds only the first 200 bytes of a line. */
	value = file->text + (value - file->head);
	value += strspn(value, " \t");
	if (file->title_line)
		begin_section(file, section);
	if (strstr(name, NO_BREAK_SPACE) || memmem(value, before_comment(value), NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
		return !ini_fail(file, "a no-break space, as from a web page: type an ordinary one");
	for (file->key = file->keys; file->key && file->key->name; file->key++) {
		const char *before = file->key == file->keys ? "" : file->key[1].name ? ", " : " or ";

		if (!strcasecmp(name, file->key->name)) {
			(file->key->list ? set_list : set_single)(file, value);
			return true;
		}
		snprintf(known + strlen(known), sizeof(known) - strlen(known), "%s%s", before, file->key->name);
	}
	if (file->keys)
		ini_fail(file, "unknown setting '%s': expected %s", name, known);
	return true;
}

/* Counts and limits the lines. Left to itself, inih would split a long one, and add an indented one to the last value. */
static char *next_line(char *buffer, int buffer_bytes, void *context)
{
	struct ini_file *file = context;
	char line[sizeof(file->text)];
	const char *start;
	bool well = false;

	if (!fgets(line, sizeof(line), file->stream))
		return NULL;
	start = line + strspn(line, file->line ? " \t" : " \t" BYTE_ORDER_MARK);
	if (++file->line > file->max_lines)
		ini_fail(file, "the file has more than %d lines", file->max_lines);
	else if (!strchr(line, '\n') && !feof(file->stream))
		ini_fail(file, "the line is longer than %d bytes, or is no UTF-8 text", INI_MAX_LINE_BYTES);
	else if (strchr(line, '\r') && !consists_of(strchr(line, '\r'), "\r\n"))
		ini_fail(file, "expected lines that end in LF or CR LF");
	else
		well = true;
	if (*start == '[')
		file->title_line = file->line;
	/* A newer inih takes a full buffer for a line that is too long, and discards the next. */
	snprintf(buffer, buffer_bytes - 1, "%s", strcpy(file->text, start));
	file->head = buffer;
	return well ? buffer : NULL;
}

bool ini_file_read(struct ini_file *file)
{
	if (!(file->stream = fopen(file->path, "re")))
		return log_error("%s: cannot read the file: %m", file->path);
	file->line = ini_parse_stream(next_line, file, on_setting, file);
	if (ferror(file->stream))
		file->failed = !log_error("%s: cannot read the file: %m", file->path);
	else if (file->line)
		ini_fail(file, "expected 'name = value' or '[title]', in UTF-8 text");
	fclose(file->stream);
	return !file->failed;
}
