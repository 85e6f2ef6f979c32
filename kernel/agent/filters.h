/* SPDX-License-Identifier: Apache-2.0 */
/* Loads the BPF filters, attaches them to the interfaces, and reads their reports. */
#pragma once

#include "host.h"

typedef void (*report_handler)(const struct report *report);

/* Call filters_stop() even if this fails. */
bool filters_start(const struct settings *settings, report_handler on_report);
void filters_stop(void);

int filters_report_fd(void);
void filters_read_reports(void);
void filters_release(const struct path_lease *lease);
const struct filter_counters *filters_counters(void);
