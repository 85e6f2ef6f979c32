/* SPDX-License-Identifier: Apache-2.0 */
/* What the policy knows about a connection, and the requests through which it acts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "address.h"
#include "seal.h"

#define MAX_ADDRESSES 8         /* at each end of a connection, the first included */
#define MAX_JOIN_ATTEMPTS 3     /* in quick succession; then an extra is given up, and a pair rests */
#define MAX_FAILED_JOINS 32     /* then a connection opens nothing, until there is a reason to try again */
#define RETRY_DELAY_MS 250      /* times the number of attempts so far */
#define MAX_REPAIR_DELAY_MS 4000 /* for a lost subflow or a resting pair the delay doubles instead, up to this */
#define JOIN_TIMEOUT_MS 8000    /* long enough for four SYNs */
#define REJOIN_TIMEOUT_MS 4000  /* after a failure: three SYNs, so that a path that returns is soon found */
#define MAX_TRIALS 4            /* joins at a time that hold no place under the limit */
#define RELAY_QUEUE 14          /* one for each join that a connection can have */
#define PROBATION_MS 3000       /* a join that the peer ends this soon was rejected, not lost */
#define ADDRESS_WAIT_MS 100     /* how long extra subflows leave their room to the peer's ADD_ADDRs */
#define ANNOUNCE_INTERVAL_MS 10 /* Linux holds only one ADD_ADDR or REMOVE_ADDR at a time, at either end */
#define MAX_DRAIN_MS 1000       /* well within the time that the controller leaves a close before a link's end */
#define DRAIN_QUIET_MS 400      /* a draining subflow is empty after two round trips without data, or after this */
#define NEVER UINT64_MAX

struct local_address {
	struct address address;
	int ifindex;
	bool deprecated; /* a connection that has it keeps it, but no other takes it up */
	bool concealed;  /* the same, because a temporary address stands in for it */
	bool temporary;
	bool backup;
	uint8_t share; /* how many of its link's addresses a connection may hold */
};

/* How long ago a subflow last heard its peer, and last carried data either way. */
struct signs_of_life {
	uint32_t silent_ms, idle_ms, rtt_ms;
};

/* Requests return 0 or a negative errno. */
struct kernel {
	/* Starts a join from any port. An ifindex of 0 leaves the interface to routing. */
	int (*open)(uint32_t token, const struct tuple *pair, uint8_t address_id, int ifindex, bool backup);
	int (*close)(uint32_t token, const struct tuple *tuple);
	int (*announce)(uint32_t token, const struct address *address, uint8_t address_id, bool backup);
	int (*withdraw)(uint32_t token, uint8_t address_id);
	/* True if both ends have accepted the subflow and it is not timing out. */
	bool (*works)(const struct tuple *tuple, int ifindex);
	/* Sends a pure ACK on the subflow, and after it one with only `option` unless that is NULL. */
	int (*send_ack)(uint32_t token, const struct tuple *tuple, int ifindex, const struct ack_option *option);
	bool (*exists)(uint32_t token);
	void (*release)(const struct path_lease *lease);
	/* Makes a busy subflow a backup. Returns two of its round trips in ms, or 0 if it was left alone. */
	uint32_t (*drain)(uint32_t token, const struct tuple *tuple, int ifindex);
	void (*resume)(uint32_t token, const struct tuple *tuple);
	/* False if the subflow is gone or closing. */
	bool (*listen)(const struct tuple *tuple, int ifindex, struct signs_of_life *signs);
	/* Sends a segment that any TCP answers. False if that cannot be done, so that silence means nothing. */
	bool (*probe)(uint32_t token, const struct tuple *tuple, int ifindex);
};

enum subflow_state {
	SUBFLOW_UNUSED,
	SUBFLOW_WANTED,     /* to be opened at due_ms */
	SUBFLOW_REQUESTED,  /* the kernel has it, but we do not know its port yet */
	SUBFLOW_CONNECTING, /* its SYN was seen; given up at due_ms */
	SUBFLOW_ESTABLISHED,
	SUBFLOW_CLOSING,    /* closed by us; the kernel has yet to confirm */
};

enum subflow_role {
	ROLE_GIVEN, /* the first subflow, or one that the peer opened */
	ROLE_PAIR,  /* the one subflow that each address pair gets */
	ROLE_EXTRA, /* ordered by the controller */
};

enum ending {
	ENDING_REFUSED, /* its SYN/ACK told us to close it */
	ENDING_RESET,   /* by the peer */
	ENDING_OTHER,
};

struct subflow {
	struct tuple tuple;
	struct path_lease lease; /* path id 0 if it has none; the first subflow needs none */
	uint8_t state;
	uint8_t role;
	uint8_t attempts;
	bool first;
	bool backup;
	bool lost;      /* it replaces a lost subflow, and is tried for as long as that takes */
	bool stranded;  /* its local address is gone */
	bool silent;    /* it answers no probes */
	bool trial;     /* a join that gets its place under the limit only once it is answered */
	bool draining;  /* the controller has it closed, which happens once it is empty, or at due_ms */
	bool confirmed; /* by the running audit */
	uint8_t probes; /* without an answer */
	uint16_t quiet_ms; /* for how long it must carry no data, while draining, to count as empty */
	uint64_t due_ms;
	uint64_t empty_ms; /* the earliest that it may be; 0 until policy_advance(), which knows the time, sets both */
	uint64_t established_ms;
	uint64_t look_ms;   /* when the watch next looks at it */
	uint64_t probed_ms; /* when the first of the probes left */
};

struct own_address {
	struct address address;
	int ifindex;
	bool present;
	bool told; /* the peer may know its id */
	bool backup;
	bool joined;   /* a subflow has used it */
	bool orphaned; /* the peer may still hold a subflow from it that we have lost */
};

struct remote_address {
	struct address address;
	__be16 port;
	uint8_t id;
	bool usable;
	bool refused; /* the controller has closed a subflow to it since it was announced */
	bool answered;
	/* Bit i of these stands for its pair with local address i. */
	uint8_t barred;   /* the controller closed its subflow */
	uint8_t unrouted; /* waits until the host's routes change */
	uint8_t resting;  /* waits for the next round of trials */
	uint8_t failed;   /* its last join did */
	uint8_t rejected; /* and the peer said so */
};

struct relay {
	uint8_t count;
	uint8_t copies; /* of the oldest command, so far */
	uint8_t commands[RELAY_QUEUE];
	struct signed_command option; /* the oldest, once it has been signed */
	uint64_t due_ms;
};

struct connection {
	const struct kernel *kernel;
	uint32_t token;
	uint8_t limit;
	bool server;
	bool established;
	bool follows_host;
	bool began_in_tunnel; /* remembered, since the routes no longer say so once the tunnel has failed */
	uint8_t failed_joins;
	uint8_t local_count;
	uint8_t next_trial; /* the pair at which the search for one begins, so that all get their turn */
	uint32_t rounds;    /* of trials, since the last reason to expect better */
	uint64_t round_due_ms; /* 0 while no pair rests */
	uint64_t announce_due_ms;
	uint64_t extras_due_ms;
	struct tuple first;
	struct seal seal;
	struct relay relay;
	struct own_address locals[MAX_ADDRESSES]; /* the index is the address id */
	struct remote_address remotes[MAX_ADDRESSES];
	struct subflow subflows[]; /* subflow_capacity() of them */
};

/* Pairs may wait while extras fill the limit, and the other way round. */
static inline int subflow_capacity(const struct connection *connection)
{
	return 2 * connection->limit + MAX_TRIALS;
}

#define FOR_EACH_SUBFLOW(each, owner) \
	for (struct subflow *each = (owner)->subflows; each < (owner)->subflows + subflow_capacity(owner); each++)

#define FOR_EACH_REMOTE(each, owner) \
	for (struct remote_address *each = (owner)->remotes; each < (owner)->remotes + MAX_ADDRESSES; each++)

static inline size_t connection_bytes(int limit)
{
	return sizeof(struct connection) + subflow_capacity(&(struct connection){ .limit = limit }) * sizeof(struct subflow);
}
