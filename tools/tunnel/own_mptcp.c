// SPDX-License-Identifier: Apache-2.0
#include "own_mptcp.h"

#include <errno.h>
#include <net/if.h>
#include <netinet/tcp.h>

#include "diag.h"
#include "packet.h"
#include "sockets.h"

static struct address address_of(struct prefix prefix)
{
	return address_from(prefix_family(&prefix), prefix.bytes);
}

static bool is_own(const uint8_t *packet, const char *device)
{
	struct tuple tuple = { .local = address_of(packet_source(packet)), .remote = address_of(packet_destination(packet)) };
	int state;

	packet_ports(packet, &tuple.local_port, &tuple.remote_port);
	state = diag_state(&tuple, if_nametoindex(device));
	/* With SYN cookies there is only the listener, and one on all addresses is found for other hosts' too. */
	return state == TCP_LISTEN ? socket_free_port(&tuple.local) : state != -ENOENT;
}

void own_mptcp_decline(uint8_t *packet, size_t bytes, const char *device)
{
	size_t at = packet_find_mp_capable(packet, bytes);

	if (at && is_own(packet, device))
		packet_blank_option(packet, at);
}
