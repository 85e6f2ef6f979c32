/* SPDX-License-Identifier: Apache-2.0 */
/* The policy's requests, carried out on the real kernel. */
#pragma once

#include "policy.h"

extern const struct kernel linux_kernel;
