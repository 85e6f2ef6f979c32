// SPDX-License-Identifier: Apache-2.0
#include "linux.h"

#include <errno.h>

#include "diag.h"
#include "filters.h"
#include "pm.h"

static bool subflow_works(const struct tuple *tuple, int ifindex)
{
	struct subflow_facts facts;

	return diag_find(tuple, ifindex, &facts) && facts.fully_established && !facts.timing_out && !facts.closing;
}

/* Setting a subflow's priority to what it is already is the one request that sends an ACK and changes nothing. */
static int send_ack(uint32_t token, const struct tuple *tuple, int ifindex, const struct signed_command *option)
{
	struct subflow_facts facts;

	if (!diag_find(tuple, ifindex, &facts))
		return -ESRCH;
	if (option)
		filters_post(tuple, option);
	return pm_set_backup(token, tuple, facts.backup);
}

const struct kernel linux_kernel = {
	.open = pm_open,
	.close = pm_close,
	.announce = pm_announce,
	.withdraw = pm_withdraw,
	.exists = pm_exists,
	.works = subflow_works,
	.send_ack = send_ack,
	.release = filters_release,
};
