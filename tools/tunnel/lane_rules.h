/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the words of the lists that choose packets for the lane. Each function reports what it does not accept. */
#pragma once

#include "ini_file.h"

bool add_lane_dscp(struct ini_file *file, const char *word);
bool add_lane_ports(struct ini_file *file, const char *word);
bool add_lane_prefix(struct ini_file *file, const char *word);
