// SPDX-License-Identifier: Apache-2.0
#include "counters.h"

struct daemon_counters counters;

void counters_print(FILE *out, const struct filter_counters *filters)
{
	const char *separator = "{";

#define PRINT(name, value) \
	fprintf(out, "%s\"%s\": %llu", separator, name, (unsigned long long)(value)); \
	separator = ", ";
#define PRINT_FILTER(name) PRINT(#name, filters->name + counters.shared.name)
#define PRINT_DAEMON(name) PRINT(#name, counters.name)
	FILTER_COUNTERS(PRINT_FILTER)
	DAEMON_COUNTERS(PRINT_DAEMON)
	fputs("}\n", out);
	fflush(out);
}
