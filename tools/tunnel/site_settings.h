/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the settings for a site's hubs, name servers, bypass and metrics. */
#pragma once

#include "config.h"

/* An address or a name, with or without a port. */
bool site_read_endpoint(struct ini_file *file, const char *text, struct hub_settings *hub);
bool site_add_name_server(struct ini_file *file, const char *text);
bool site_add_bypass(struct ini_file *file, const char *text);
bool site_set_metrics(struct ini_file *file, const char *text);
/* Once the claims are sorted. Logs the error if not. */
bool site_is_whole(const char *path, const struct config *config);
