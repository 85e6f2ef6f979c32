/* SPDX-License-Identifier: Apache-2.0 */
/* A terminal's links, and the connections with which it tests them. */
#pragma once

#include "config.h"
#include "join.h"
#include "loop.h"
#include "narrowing.h"

#define REASON_BYTES 200
#define LONGEST_FAILURE_PAUSE_US (4 * US_PER_S) /* between tests of a link that could be used, but is not */

/* What the last test found. */
enum reach { REACH_UNKNOWN, REACH_MPTCP, REACH_PLAIN_TCP, REACH_NONE };

/*
 * Whether something drops MPTCP's SYNs and lets others pass. One plain answer may only mean that the link has come back, so
 * MPTCP must go unanswered before it and after it.
 */
enum dropping { DROPPING_UNSEEN, DROPPING_SUSPECTED, DROPPING_SHOWN };

struct link {
	struct link_view view;
	bool metered, copies;      /* as in its settings; `copies` is whether it may carry second copies of packets now */
	char reason[REASON_BYTES]; /* for its state, or empty */
	bool any;                  /* no link is named, and this stands for whichever the kernel or the agent uses */

	const char *bar;        /* why its quota forbids its use, or NULL */
	int ifindex;            /* 0 if there is no such interface */
	const char *absence;    /* NULL while it has a carrier, an address and a route, and no bar */
	struct address address; /* in the hub's family */
	bool routed;            /* packets from the address leave by it, without being bound to it */
	bool twinned, shadowed; /* another link has the same address; and that one is routed */
	struct narrowing narrowing;

	struct watch dial;
	bool dial_is_own;     /* its connection could take our joins */
	bool dial_is_plain;   /* this test, or else the next, is without MPTCP */
	enum dropping dropping;
	uint64_t dial_due_us; /* of the next test, or the end of this one */
	enum reach reach;
	char failure[REASON_BYTES]; /* with REACH_NONE */
	bool misleads;              /* a test passed, but then the hub's handshake did not */
	uint64_t strips_until_us;   /* after a fallback that came with the data, where a test does not see it */
	uint32_t failures;          /* to reach the present hub, since it last worked */
	uint32_t setbacks;          /* since it last worked for a while */

	bool may_join; /* a test has just passed */
	struct join join;
	char join_failure[REASON_BYTES]; /* why it has had no subflow since a test passed, or empty */
	uint64_t join_due_us, working_since_us, priority_due_us;
	bool works, stuck; /* it has a subflow that works; it has only some that have long been silent */
};

struct links {
	size_t count;
	const char *hubless; /* why the hub's address is not known, or NULL */
	struct link all[MAX_UPLINKS];
};

#define FOR_EACH_LINK(link, links) \
	for (typeof(&(links)->all[0]) link = (links)->all; link < (links)->all + (links)->count; link++)

void links_init(struct links *links, const struct settings *settings);
/* Looks at the interfaces, and if source routing `is_kept`, at their routes. A link that has changed is tested afresh. */
void links_survey(struct links *links, const struct settings *settings, bool is_kept);
/* Forgets what their tests have found, since the hub is another now. */
void links_forget(struct links *links);
/* Makes every test due, since another link may be needed now. */
void links_hurry(struct links *links);
/* It is our `own` if it may become an MPTCP connection to the hub, and is not a mere test. */
void link_dial(struct link *link, const struct settings *settings, bool own, uint64_t now_us);
/* Sets `reach` once the test is over, and returns its connection if it has one, or else -1. */
int link_dialled(struct link *link, uint64_t now_us);
/* Puts the next test off, for longer with each setback, up to `longest_us`. */
void link_set_back(struct link *link, uint64_t longest_us, uint64_t now_us);
/* It carries the connection. If that has fallen back although its test had not, later tests are doubted for a while. */
void link_worked(struct link *link, bool plain_tcp, uint64_t now_us);
void link_fail(struct link *link, const char *cause, uint64_t now_us);
