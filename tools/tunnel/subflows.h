/* SPDX-License-Identifier: Apache-2.0 */
/* The established subflows of one connection, as the kernel shows them. Plain TCP counts as one subflow. */
#pragma once

#include "diag.h"
#include "link.h"
#include "meter.h"

struct subflow {
	bool used;
	struct tuple tuple;
	struct subflow_facts facts; /* up to a tenth of a second old */
	uint64_t facts_due_us;
	uint8_t address_id; /* the terminal's */
	struct reading reading;
	struct meter meter;
	/* The terminal's notes. */
	bool stranded; /* its link is gone */
	bool held;     /* we have made it a backup */
	uint64_t counted_bytes[DIRECTIONS];
};

struct subflows {
	int fd;
	bool at_hub, plain_tcp;
	size_t count;
	struct subflow all[MAX_SUBFLOWS];
};

#define FOR_EACH_SUBFLOW(subflow, subflows) \
	for (typeof(&(subflows)->all[0]) subflow = (subflows)->all; subflow < (subflows)->all + MAX_SUBFLOWS; subflow++) \
		if (subflow->used)

/* Reads them, updates their meters, and ends those that are dead while another link lives. */
void subflows_measure(struct subflows *subflows, uint64_t now_us);
struct allowance subflows_allowance(struct subflows *subflows, uint64_t late_us, uint64_t now_us);
bool subflow_works(const struct subflow *subflow);
/* Whether the kernel gives it data. */
bool subflow_carries(const struct subflows *subflows, const struct subflow *subflow);
struct path subflows_path(const struct subflows *subflows);
