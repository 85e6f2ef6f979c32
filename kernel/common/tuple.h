/* SPDX-License-Identifier: GPL-2.0 OR Apache-2.0 */
/* The name of a subflow, for daemons and BPF filters alike. */
#pragma once

#include <linux/types.h>

/* IPv4 addresses are always held in their v4-mapped form, so a subflow has one name whatever its socket's family. */
struct address {
	__be32 words[4];
};

/* Used as a hash key, so it must stay free of padding. */
struct tuple {
	struct address local;
	struct address remote;
	__be16 local_port;
	__be16 remote_port;
};
