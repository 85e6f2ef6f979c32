/* SPDX-License-Identifier: Apache-2.0 */
/* Opens a side on each of a terminal's links that is too slow for the bond, for as long as either end has many flows. */
#pragma once

#include "sides.h"
#include "steering.h"

/* Call it after each steering_advance: it adds the sides' traffic to what status shows of the links. */
void side_links_steer(struct sides *sides, struct steering *steering, uint64_t now_us);
/* Call it in every turn. */
void side_links_shake_hands(struct sides *sides, uint64_t now_us);
