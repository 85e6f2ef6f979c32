// SPDX-License-Identifier: Apache-2.0
/* The configuration file: lines of `name = value`. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ini_file.h"
#include "log.h"
#include "settings.h"
#include "wire.h"

#define MAX_LINES 1000

static bool store(struct ini_file *file, const char **place, const char *text, const char *suffix)
{
	char *copy;

	if (asprintf(&copy, "%s%s", text, suffix) < 0)
		return ini_fail(file, "out of memory");
	*place = copy;
	return true;
}

static bool add_interface(struct ini_file *file, const char *name, bool backup)
{
	struct settings *settings = file->target;

	if (!ini_file_check_interface(file, name))
		return false;
	for (int i = 0; i < settings->interface_count; i++)
		if (!strcmp(settings->interfaces[i].name, name))
			return ini_fail(file, "interface '%s' is named twice%s", name,
					settings->interfaces[i].backup == backup ? "" : ": list a backup only in backup-interfaces");
	if (settings->interface_count == MAX_INTERFACES)
		return ini_fail(file, "at most %d interfaces can be named", MAX_INTERFACES);
	settings->interfaces[settings->interface_count].backup = backup;
	if (!store(file, &settings->interfaces[settings->interface_count].name, name, ""))
		return false;
	settings->interface_count++;
	return true;
}

static bool add_ordinary(struct ini_file *file, const char *name)
{
	return add_interface(file, name, false);
}

static bool add_backup(struct ini_file *file, const char *name)
{
	return add_interface(file, name, true);
}

/* The name becomes that of a folder, which root makes. */
static bool add_service(struct ini_file *file, const char *name)
{
	struct settings *settings = file->target;
	const char *type = strrchr(name, '.') ?: "";

	if (!isalnum((unsigned char)name[0]) || !consists_of(name, ALPHANUMERIC ":_-.@\\"))
		return ini_fail(file, "'%s' is no name of a systemd service, such as nginx or nginx.service", name);
	if (!strcmp(type, ".socket") || !strcmp(type, ".timer") || !strcmp(type, ".target"))
		return ini_fail(file, "'%s' is no service: name the service that it starts", name);
	if (settings->service_count == MAX_SERVICES)
		return ini_fail(file, "at most %d services can be named", MAX_SERVICES);
	if (!store(file, &settings->services[settings->service_count], name, strcmp(type, ".service") ? ".service" : ""))
		return false;
	settings->service_count++;
	return true;
}

bool config_parse_limit(const char *text, int *limit)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < 1 || value > MAX_PATH_ID)
		return false;
	*limit = value;
	return true;
}

static bool set_limit(struct ini_file *file, const char *value)
{
	struct settings *settings = file->target;

	return config_parse_limit(value, &settings->max_subflows) ||
	       ini_fail(file, "max-subflows must be a whole number from 1 to %d, not '%s'", MAX_PATH_ID, value);
}

static bool set_congestion_control(struct ini_file *file, const char *value)
{
	struct settings *settings = file->target;

	if (!*value)
		return true;
	return ini_file_check_congestion_control(file, value) && store(file, &settings->congestion_control, value, "");
}

static bool set_verbose(struct ini_file *file, const char *value)
{
	bool verbose = false;

	if (!ini_file_boolean(file, value, &verbose))
		return false;
	log_verbose |= verbose;
	return true;
}

bool config_read(const char *path, struct settings *settings)
{
	static const struct ini_key keys[] = {
		{ "interfaces", add_ordinary, true },
		{ "backup-interfaces", add_backup, true },
		{ "max-subflows", set_limit, false },
		{ "congestion-control", set_congestion_control, false },
		{ "services", add_service, true },
		{ "verbose", set_verbose, false },
		{ 0 },
	};

	return ini_file_read(&(struct ini_file){ .path = path, .keys = keys, .max_lines = MAX_LINES, .target = settings });
}
