"""A host's interface in a tagged VLAN, for kernels that have no 802.1Q devices."""

import contextlib
import fcntl
import os
import select
import socket
import struct
import threading

_TUNSETIFF, _IFF_TAP_NO_PI = 0x400454CA, 0x1002
_ETH_P_ALL, _SOL_PACKET, _PACKET_AUXDATA = 3, 263, 8
_AUXDATA = struct.Struct("IIIHHHH")
_MOST_BYTES = 2048


@contextlib.contextmanager
def vlan_interface(host, vlan, address):
    """A tap with the MAC address of the host's first interface. A thread carries its frames, with a tag, over that."""
    name, trunk = f"vlan{vlan}", host.interfaces[0]
    with host.namespace():
        tap = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(tap, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _IFF_TAP_NO_PI))
        raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(_ETH_P_ALL))
    raw.setsockopt(_SOL_PACKET, _PACKET_AUXDATA, 1)
    raw.bind((trunk.name, _ETH_P_ALL))
    host.run("ip", "link", "set", name, "address", trunk.mac, "up")
    host.run("ip", "address", "add", address, "dev", name)
    stop, stopped = socket.socketpair()

    def carry():
        while stopped not in (ready := select.select([tap, raw, stopped], [], [])[0]):
            if tap in ready:
                frame = os.read(tap, _MOST_BYTES)
                raw.send(frame[:12] + struct.pack("!HH", 0x8100, vlan) + frame[12:])
            if raw in ready:
                # The kernel has taken the tag off, and tells of it beside the frame.
                frame, [(_, _, about)], _, _ = raw.recvmsg(_MOST_BYTES, socket.CMSG_SPACE(_AUXDATA.size))
                if _AUXDATA.unpack(about)[5] & 0xFFF == vlan:
                    os.write(tap, frame)

    thread = threading.Thread(target=carry)
    thread.start()
    with raw, stopped:
        try:
            yield
        finally:
            stop.close()
            thread.join()
            os.close(tap)
