/* SPDX-License-Identifier: Apache-2.0 */
/* Loads the BPF filters, reads their reports and fills their tables. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "settings.h"
#include "wire.h"

typedef void (*report_handler)(const struct report *report);

/* Call filters_stop() even if this fails. */
bool filters_load(const struct settings *settings, report_handler on_report);
int filters_program_fd(bool ethernet, bool egress);
void filters_stop(void);

int filters_report_fd(void);
void filters_read_reports(void);
void filters_claim(const struct path_lease *lease);
void filters_release(const struct path_lease *lease);

int filters_arrival_fd(void);
/* Takes at most `capacity` signed commands, and returns how many. */
size_t filters_read_arrivals(struct arrival *arrivals, size_t capacity);
/* These two remove what they find. `tuple` is the first subflow's. */
bool filters_take_keys(const struct tuple *tuple, struct keys *found);
bool filters_take_command_to_relay(const struct join_syn *syn, uint8_t *command);
/* For the subflow's next ACK with MP_PRIO. */
void filters_post(const struct tuple *tuple, const struct ack_option *option);
bool filters_still_posted(const struct tuple *tuple);

const struct filter_counters *filters_counters(void);
