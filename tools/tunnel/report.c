// SPDX-License-Identifier: Apache-2.0
#include "report.h"

#include <string.h>

#include "wire.h"

#define HEADER_BYTES 14
#define SUBFLOW_BYTES 4
#define LINK_BYTES (LINK_NAME_BYTES + 43)

_Static_assert(HEADER_BYTES + MAX_SUBFLOWS * SUBFLOW_BYTES + MAX_UPLINKS * LINK_BYTES <= MAX_REPORT_BYTES, "a report fits");

static size_t length_of(const struct report *report)
{
	return HEADER_BYTES + report->subflow_count * SUBFLOW_BYTES + report->link_count * LINK_BYTES;
}

size_t report_length(const uint8_t *header)
{
	size_t length = header[2] << 8 | header[3];

	return length >= HEADER_BYTES && length <= MAX_REPORT_BYTES ? length : 0;
}

size_t report_write(const struct report *report, uint8_t bytes[MAX_REPORT_BYTES])
{
	uint8_t *at = bytes;

	put(&at, 1, REPORT_TYPE);
	put(&at, 1, report->signals | report->full);
	put(&at, 2, length_of(report));
	put(&at, 8, report->bytes_read);
	put(&at, 1, report->subflow_count);
	put(&at, 1, report->link_count);
	for (size_t i = 0; i < report->subflow_count; i++) {
		put(&at, 1, report->subflows[i].address_id);
		put(&at, 1, report->subflows[i].backup);
		put(&at, 2, report->subflows[i].delay_ms);
	}
	for (const struct link_view *link = report->links; link < report->links + report->link_count; link++) {
		at = mempcpy(at, link->name, LINK_NAME_BYTES);
		put(&at, 1, link->role);
		put(&at, 1, link->state);
		put(&at, 1, link->subflows);
		put(&at, 4, link->demotions);
		put(&at, 4, link->rtt_us);
		for (int way = 0; way < DIRECTIONS; way++) {
			put(&at, 8, link->bytes_per_s[way]);
			put(&at, 8, link->bytes[way]);
		}
	}
	return at - bytes;
}

static bool read_link(const uint8_t **at, struct link_view *link)
{
	memcpy(link->name, *at, LINK_NAME_BYTES);
	*at += LINK_NAME_BYTES;
	link->role = take(at, 1);
	link->state = take(at, 1);
	link->subflows = take(at, 1);
	link->demotions = take(at, 4);
	link->rtt_us = take(at, 4);
	for (int way = 0; way < DIRECTIONS; way++) {
		link->bytes_per_s[way] = take(at, 8);
		link->bytes[way] = take(at, 8);
	}
	/* The name goes into JSON and onto an operator's screen. */
	for (size_t i = 0; i < LINK_NAME_BYTES && link->name[i]; i++)
		if (link->name[i] <= ' ' || link->name[i] > '~')
			return false;
	return !link->name[LINK_NAME_BYTES - 1] && link->role < ROLES && link->state < LINK_STATES;
}

bool report_read(const uint8_t *bytes, size_t length, struct report *report)
{
	const uint8_t *at = bytes + 4;

	if (length < HEADER_BYTES)
		return false;
	*report = (struct report){ .signals = bytes[1] & SIGNALS, .full = bytes[1] & 1 };
	report->bytes_read = take(&at, 8);
	report->subflow_count = take(&at, 1);
	report->link_count = take(&at, 1);
	if (report->subflow_count > MAX_SUBFLOWS || report->link_count > MAX_UPLINKS || length < length_of(report))
		return false;
	for (size_t i = 0; i < report->subflow_count; i++) {
		report->subflows[i].address_id = take(&at, 1);
		report->subflows[i].backup = take(&at, 1) & 1;
		report->subflows[i].delay_ms = take(&at, 2);
	}
	for (size_t i = 0; i < report->link_count; i++)
		if (!read_link(&at, &report->links[i]))
			return false;
	return true;
}
