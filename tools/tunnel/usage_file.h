/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The file that keeps what links have used, as JSON:
 *
 *   { "version": 1,
 *     "links": { NAME: { "day", "start", "bytes", "otherStart", "otherBytes", "boot", "ifindex", "counter" } } }
 *
 * The last three say where the interface's own count stood, so what it has carried since is found after a crash.
 */
#pragma once

#include "config.h"
#include "quota.h"

#define MAX_RECORDS 64 /* those of links that have left the configuration are kept while there is room */
#define BOOT_ID_BYTES 40
#define USAGE_PATH_BYTES (PATH_MAX + 32)
#define USAGE_ERROR_BYTES 300

struct record {
	char name[LINK_NAME_BYTES];
	struct account account;
	char boot[BOOT_ID_BYTES]; /* empty until the first count */
	int ifindex;
	uint64_t counter;
};

struct records {
	size_t count;
	struct record all[MAX_RECORDS];
};

const char *usage_file_path(const struct settings *settings, char path[USAGE_PATH_BYTES]);
/* A file that does not exist has no records. On failure these two return false, and say why in `error`. */
bool usage_file_read(const char *path, struct records *records, char error[USAGE_ERROR_BYTES]);
/* Replaces it whole or not at all, and waits for the disk. */
bool usage_file_write(const char *path, const struct records *records, char error[USAGE_ERROR_BYTES]);
