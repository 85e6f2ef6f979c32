// SPDX-License-Identifier: Apache-2.0
#include "usage_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"

#define FORMAT_VERSION 1
#define MAX_FILE_BYTES 65536
#define MAX_START_S (INT64_C(1) << 38)
#define MAX_COUNT (INT64_MAX / 4)

const char *usage_file_path(const struct settings *settings, char path[USAGE_PATH_BYTES])
{
	snprintf(path, USAGE_PATH_BYTES, "%s/%s.usage", settings->state_folder, settings->device);
	return path;
}

static bool fail(char error[USAGE_ERROR_BYTES], const char *what, const char *path, const char *cause)
{
	snprintf(error, USAGE_ERROR_BYTES, "cannot %s %.180s: %s", what, path, cause);
	return false;
}

static int64_t number_in(struct json_object *object, const char *name, int64_t most, bool *sound)
{
	int64_t number = json_object_get_int64(field(object, name));

	*sound &= json_object_is_type(field(object, name), json_type_int) && number >= 0 && number <= most;
	return number;
}

static bool read_record(const char *name, struct json_object *object, struct record *record)
{
	bool sound = true;

	if (!json_object_is_type(object, json_type_object) || strlen(name) >= LINK_NAME_BYTES ||
	    strlen(field_text(object, "boot")) >= BOOT_ID_BYTES)
		return false;
	*record = (struct record){ 0 };
	strcpy(record->name, name);
	strcpy(record->boot, field_text(object, "boot"));
	record->account.day = number_in(object, "day", 31, &sound);
	record->account.present.start_s = number_in(object, "start", MAX_START_S, &sound);
	record->account.present.bytes = number_in(object, "bytes", MAX_COUNT, &sound);
	record->account.other.start_s = number_in(object, "otherStart", MAX_START_S, &sound);
	record->account.other.bytes = number_in(object, "otherBytes", MAX_COUNT, &sound);
	record->ifindex = number_in(object, "ifindex", INT_MAX, &sound);
	record->counter = number_in(object, "counter", MAX_COUNT, &sound);
	return sound;
}

/* Returns what is wrong, or NULL. */
static const char *read_records(struct json_object *document, struct records *records)
{
	if (json_object_get_int(field(document, "version")) > FORMAT_VERSION)
		return "a later release has written it";
	if (json_object_get_int(field(document, "version")) != FORMAT_VERSION ||
	    !json_object_is_type(field(document, "links"), json_type_object))
		return "it is damaged";
	json_object_object_foreach(field(document, "links"), name, object)
		if (records->count == MAX_RECORDS || !read_record(name, object, &records->all[records->count++]))
			return "a link's record is damaged";
	return NULL;
}

bool usage_file_read(const char *path, struct records *records, char error[USAGE_ERROR_BYTES])
{
	static char text[MAX_FILE_BYTES + 1];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct json_object *document;
	const char *fault;
	ssize_t bytes;

	records->count = 0;
	if (fd < 0)
		return errno == ENOENT || fail(error, "read", path, strerror(errno));
	bytes = read(fd, text, MAX_FILE_BYTES);
	socket_abandon(fd);
	if (bytes < 0)
		return fail(error, "read", path, strerror(errno));
	text[bytes] = '\0';
	fault = read_records(document = json_tokener_parse(text), records);
	json_object_put(document);
	return !fault || fail(error, "read", path, fault);
}

static struct json_object *describe(const struct records *records)
{
	struct json_object *document = json_object_new_object(), *links;

	add_number(document, "version", FORMAT_VERSION);
	links = add_part(document, "links", json_object_new_object());
	for (const struct record *record = records->all; record < records->all + records->count; record++) {
		struct json_object *object = add_part(links, record->name, json_object_new_object());

		add_number(object, "day", record->account.day);
		add_number(object, "start", record->account.present.start_s);
		add_number(object, "bytes", record->account.present.bytes);
		add_number(object, "otherStart", record->account.other.start_s);
		add_number(object, "otherBytes", record->account.other.bytes);
		add_text(object, "boot", record->boot);
		add_number(object, "ifindex", record->ifindex);
		add_number(object, "counter", record->counter);
	}
	return document;
}

/* Any user may read it, so the service can take over from a gateway that root has run by hand. */
static bool write_new(const char *path, const struct records *records)
{
	struct json_object *document = describe(records);
	int fd = (unlink(path), open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
	bool written = fd >= 0 && !fchmod(fd, 0644) &&
		       dprintf(fd, "%s\n", json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY)) > 0 && !fsync(fd);

	if (fd >= 0)
		socket_abandon(fd);
	json_object_put(document);
	return written;
}

bool usage_file_write(const char *path, const struct records *records, char error[USAGE_ERROR_BYTES])
{
	char fresh[USAGE_PATH_BYTES + sizeof(".new")], *folder = dirname(strdupa(path));
	int fd;

	snprintf(fresh, sizeof(fresh), "%s.new", path);
	if ((mkdir(folder, 0755) && errno != EEXIST) || !write_new(fresh, records) || rename(fresh, path))
		return fail(error, "write", path, strerror(errno));
	if ((fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0) {
		fsync(fd);
		close(fd);
	}
	return true;
}
