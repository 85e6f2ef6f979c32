"""Reads the TCP segments of a capture, with none of the product's code."""

import struct
from dataclasses import dataclass

SYN, ACK = 0x02, 0x10
_OURS = b"\xf0\xf1\x80\x81\x83"


@dataclass
class Segment:
    frame: bytes
    src_port: int
    dst_port: int
    flags: int
    options: list
    payload_bytes: int

    def ours(self, length):
        """The scMPTCP options of a length: 5 for path info, 4 for path control, 16 for a signed command."""
        return [each for each in self.options if each[0] == 30 and len(each) == length and each[2] in _OURS]


def frames(path):
    data, at = path.read_bytes(), 24
    while at + 16 <= len(data):
        (length,) = struct.unpack_from("=I", data, at + 8)
        if at + 16 + length <= len(data):
            yield data[at + 16 : at + 16 + length]
        at += 16 + length


def _options(area):
    while area and area[0]:
        length = 1 if area[0] == 1 else max(area[1], 2)
        yield area[:length]
        area = area[length:]


def segments(path):
    found = []
    for frame in frames(path):
        ip = frame[18:] if frame[12:14] == b"\x81\x00" else frame[14:]
        ether_type = frame[len(frame) - len(ip) - 2 :][:2]
        if ether_type == b"\x08\x00" and ip[9] == 6:
            tcp = ip[20 : int.from_bytes(ip[2:4], "big")]
        elif ether_type == b"\x86\xdd" and ip[6] == 6:
            tcp = ip[40:]
        else:
            continue
        header = (tcp[12] >> 4) * 4
        found.append(
            Segment(frame, *struct.unpack("!HH", tcp[:4]), tcp[13], [*_options(tcp[20:header])], len(tcp) - header)
        )
    return found


def data_ports(path, least_bytes=20_000):
    """The source ports that sent real data."""
    sent = {}
    for segment in segments(path):
        sent[segment.src_port] = sent.get(segment.src_port, 0) + segment.payload_bytes
    return {port for port, count in sent.items() if count >= least_bytes}
