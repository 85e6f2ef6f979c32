/* SPDX-License-Identifier: Apache-2.0 */
/* Messages on standard error. */
#pragma once

#include <stdbool.h>

#include "tuple.h"

extern bool log_verbose;

/* Returns false, so that a function can report its failure and return in one statement. */
bool log_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* For what is no failure of this program. */
void log_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* In ASCII, or NULL if there was none. */
const char *log_first_error(void);
/* Makes the next error the first. */
void log_forget_error(void);
/* With --verbose, says what happened to a connection. `tuple` may be NULL. */
void log_step(__u32 token, const struct tuple *tuple, const char *format, ...) __attribute__((format(printf, 3, 4)));
