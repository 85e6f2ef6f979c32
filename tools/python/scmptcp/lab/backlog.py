"""How much a bulk sender should write next."""

import socket

from scmptcp.lab import sockets

# How much each subflow should have waiting: enough for four of the pump's ticks. Filling the socket's buffer instead
# would commit seconds of data to a slow subflow, stall delivery behind it, and keep the transfer going past its stop.
_BACKLOG_S = 0.1
_MIN_BACKLOG_SEGMENTS = 6
_SYN_BYTES = 1


def wanted_bytes(sender: socket.socket, pooled: bool = False) -> int:
    """How far the subflows are, together, short of their backlogs.

    One with too much does not hold back the others, unless they are `pooled`. Only then does nothing pile up while a
    subflow that has been in use is a backup, as before its close.
    """
    states = [state for state in sockets.send_states(sender) if state.established and not state.timed_out]
    # A join is established a round trip before MPTCP may use it, and a backup may never be used. What was written for
    # them would pile up on another subflow, and stall delivery for many seconds. Once usable, they get the next write.
    used = [state for state in states if state.acked_bytes > _SYN_BYTES or state.unsent_bytes]
    short = 0
    for state in used or states[:1]:
        backlog = max(_MIN_BACKLOG_SEGMENTS * state.segment_bytes, int(state.bytes_per_s * _BACKLOG_S))
        short += backlog - state.unsent_bytes if pooled else max(0, backlog - state.unsent_bytes)
    if sockets.token(sender) is None and states:
        return short
    # With no working subflow, a little is still written, so that a reset connection is noticed.
    return (short if states else 1) - sockets.unassigned_bytes(sender)
