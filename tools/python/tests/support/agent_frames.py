"""Builds and takes apart Ethernet frames that hold TCP, independently of the agent's own parser."""

import hmac
import struct
from dataclasses import dataclass, replace
from ipaddress import ip_address

FIN, SYN, RST, ACK = 1, 2, 4, 16
RELAYED, FROM_ADDRESS, BACKUP = 0x80, 2, 1
NOP = b"\x01"
MP_CAPABLE = bytes.fromhex("1e040101")
MSS = bytes.fromhex("020405b4")


def mp_join(token):
    return bytes.fromhex("1e0c1000") + struct.pack("!II", token, 7)


def path_info(path_id, limit):
    return bytes([30, 5, 0xF0, path_id, limit]) + 3 * NOP


def open_more(count, path_id):
    return bytes([30, 4, 0xF0, 0x80 | count << 4 | path_id])


def refuse(path_id, count=1):
    return bytes([30, 4, 0xF0, count << 4 | path_id])


def signed(keys, control, counter, flags=0, address_id=0, to_server=False):
    """The mid-connection form of a path-control option."""
    head = struct.pack("!BBBBBBH", 30, 16, 0xF1, control[3], flags, address_id, counter & 0xFFFF)
    high = (counter >> 16).to_bytes(2) if counter >> 16 else b""
    return head + hmac.digest(keys, head + bytes([to_server]) + high, "sha256")[:8]


def on_first(option):
    """For `Wire.commands`: gives the first subflow this command, and joins none."""
    return lambda syn: None if syn.is_join else option


def ones_sum(data):
    total = sum(word for (word,) in struct.iter_unpack("!H", data + b"\0" * (len(data) % 2)))
    return total % 0xFFFF or 0xFFFF


@dataclass(frozen=True)
class Segment:
    src: str
    dst: str
    sport: int
    dport: int
    seq: int = 0
    ack: int = 0
    flags: int = SYN
    options: bytes = b""
    data: bytes = b""
    macs: bytes = bytes.fromhex("020000000002020000000001")
    window: int = 65535
    ip_options: bytes = b""
    checksum_error: int = 0

    def option_list(self):
        rest, found = self.options, []
        while rest and rest[0]:
            length = 1 if rest[0] == 1 else rest[1]
            found.append(rest[:length])
            rest = rest[length:]
        return found

    def mptcp_option(self, subtype):
        return next((o for o in self.option_list() if o[0] == 30 and o[2] >> 4 == subtype), None)

    @property
    def is_join(self):
        return self.mptcp_option(1) is not None

    @property
    def path_id(self):
        option = self.mptcp_option(15)
        return option and option[3]

    def plus(self, option):
        return replace(self, options=self.options + option)

    def pseudo_header(self):
        length = 20 + len(self.options) + len(self.data)
        return ip_address(self.src).packed + ip_address(self.dst).packed + struct.pack("!HH", 6, length)

    def frame(self):
        """The frame, with every length and checksum computed afresh."""
        assert len(self.options) % 4 == 0 and len(self.options) <= 40
        offset = 5 + len(self.options) // 4
        head = struct.pack("!HHIIBBH", self.sport, self.dport, self.seq, self.ack, offset << 4, self.flags, self.window)
        tail = b"\0\0" + self.options + self.data
        checksum = ones_sum(self.pseudo_header() + head + tail) ^ 0xFFFF ^ self.checksum_error
        tcp = head + struct.pack("!H", checksum) + tail
        addresses = self.pseudo_header()[:-4]
        if ":" in self.src:
            return self.macs + struct.pack("!HIHBB", 0x86DD, 6 << 28, len(tcp), 6, 64) + addresses + tcp
        header_bytes = 20 + len(self.ip_options)
        head = struct.pack("!BBHHHBB", 0x40 | header_bytes // 4, 0, header_bytes + len(tcp), 0, 0x4000, 64, 6)
        tail = addresses + self.ip_options
        return self.macs + b"\x08\x00" + head + struct.pack("!H", ones_sum(head + tail) ^ 0xFFFF) + tail + tcp


def _split(frame):
    """The addresses, the IPv4 header if there is one, and the TCP bytes; None if the frame is not TCP."""
    ip = frame[14:]
    if frame[12:14] == b"\x08\x00" and ip[9] == 6:
        header_bytes = (ip[0] & 15) * 4
        return ip[12:16], ip[16:20], ip[:header_bytes], ip[header_bytes : int.from_bytes(ip[2:4])]
    if frame[12:14] == b"\x86\xdd" and ip[6] == 6:
        return ip[8:24], ip[24:40], b"", ip[40 : 40 + int.from_bytes(ip[4:6])]
    return None


def parse(frame):
    if not (parts := _split(frame)):
        return None
    src, dst, ipv4_header, tcp = parts
    sport, dport, seq, ack, offset, flags, window = struct.unpack_from("!HHIIBBH", tcp)
    end = (offset >> 4) * 4
    ends = str(ip_address(src)), str(ip_address(dst)), sport, dport
    return Segment(*ends, seq, ack, flags, tcp[20:end], tcp[end:], frame[:12], window, ipv4_header[20:])


def checksums_valid(frame):
    _, _, ipv4_header, tcp = _split(frame)
    return ones_sum(ipv4_header) == ones_sum(parse(frame).pseudo_header() + tcp) == 0xFFFF
