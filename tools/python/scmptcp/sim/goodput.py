"""What headers take of a link."""

_FRAME_BYTES = 1514
# Ethernet, IPv4, TCP, timestamps and MPTCP's mapping.
_HEADER_BYTES = 14 + 20 + 20 + 12 + 24


def payload_share(ideal: bool) -> float:
    """The share of a full frame that the application gets. The ideal model has no headers."""
    return 1.0 if ideal else 1 - _HEADER_BYTES / _FRAME_BYTES
