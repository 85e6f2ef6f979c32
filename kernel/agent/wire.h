/* SPDX-License-Identifier: GPL-2.0 OR Apache-2.0 */
/* Our options, and what the BPF filters and the daemon tell each other about them. */
#pragma once

#include "tuple.h"

#define OPTION_NOP 1
#define OPTION_MPTCP 30
#define FIRST_PATH_ID 1
#define MAX_PATH_ID 15

/* The last byte of the path-control option. */
#define COMMAND_OPENS(command) ((command) >> 7)
#define COMMAND_COUNT(command) ((command) >> 4 & 7)
#define COMMAND_PATH_ID(command) ((command) & 15)
#define COMMAND_REFUSE(path_id) (1 << 4 | (path_id))

#define SIGNED_SUBTYPE 0xf1
#define SIGNED_RELAYED 0x80
#define SIGNED_FROM_ADDRESS 0x02
#define SIGNED_BACKUP 0x01

/* A command in mid-connection, as it is on the wire. */
struct signed_command {
	__u8 kind, length, subtype;
	__u8 command;
	__u8 flags;
	__u8 address_id;
	__be16 counter;
	__u8 tag[8];
} __attribute__((aligned(4)));

#define LONG_OPTION_BYTES 28 /* an ADD_ADDR for IPv6 */

/* What the egress filter makes of a subflow's next ACK. With a length of 0, a keepalive. */
struct ack_option {
	union {
		struct signed_command command;
		__u8 bytes[LONG_OPTION_BYTES];
	};
	__u32 length; /* with its padding: that of a command, or LONG_OPTION_BYTES */
};

/* In the order of the handshake's third ACK. */
struct keys {
	__u8 client[8], server[8];
};

/* A path id in use. A join's SYN names its connection by the peer's token, and by nothing else. */
struct path_lease {
	__u32 peer_token;
	__u32 path_id;
};

enum report_kind {
	REPORT_JOIN,    /* the first SYN of a join left, with `lease` */
	REPORT_COMMAND, /* a SYN/ACK brought `command` */
};

/* No padding here either: without CAP_PERFMON the verifier refuses to pass uninitialised bytes to a helper. */
struct report {
	struct tuple tuple;
	struct path_lease lease;
	__u32 ifindex;
	__u16 kind;
	__u16 command;
};

/* A signed command that nobody has checked yet. */
struct arrival {
	struct tuple tuple;
	__u32 ifindex;
	struct signed_command option;
};

/* The sequence number tells the SYN that TCP accepted from others with its tuple. */
struct join_syn {
	struct tuple tuple;
	__u32 sequence;
};

/* package/scmptcp-agent.8 explains each counter. */
#define FILTER_COUNTERS(X) \
	X(syns_marked) \
	X(syns_without_room) \
	X(syns_with_data) \
	X(syns_other) \
	X(syns_failed) \
	X(commands_received) \
	X(commands_malformed) \
	X(commands_unsolicited) \
	X(commands_unknown_path) \
	X(commands_repeated) \
	X(commands_flooded) \
	X(relays_sent) \
	X(probes_sent) \
	X(reports_lost)

#define COUNTER_FIELD(name) __u64 name;

struct filter_counters {
	FILTER_COUNTERS(COUNTER_FIELD)
};
