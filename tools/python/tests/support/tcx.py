"""Other people's programs on the tcx hook, which Debian 12's tools do not know."""

import ctypes
import os
import struct

import pytest

_SYS_BPF = {"x86_64": 321, "aarch64": 280}[os.uname().machine]
_PROG_LOAD, _PROG_ATTACH, _PROG_QUERY = 5, 8, 16
_SCHED_CLS, _HOOKS, _BEFORE = 3, {"ingress": 46, "egress": 47}, 8
MAX_PROGRAMS = 64
_libc = ctypes.CDLL(None, use_errno=True)


def _bpf(command, attributes):
    buffer = ctypes.create_string_buffer(attributes, 128)
    return _libc.syscall(_SYS_BPF, command, buffer, len(buffer)), buffer.raw


def _ifindex(host, name):
    return int(host.run(f"ip -o link show {name}").split(":")[0])


def programs(host, name, side):
    """The ids in the order in which they run, or None if the kernel has no tcx."""
    ids = (ctypes.c_uint32 * MAX_PROGRAMS)()
    query = struct.pack("IIIIQI", _ifindex(host, name), _HOOKS[side], 0, 0, ctypes.addressof(ids), len(ids))
    with host.inside():
        failed, answer = _bpf(_PROG_QUERY, query)
    return None if failed else ids[: struct.unpack_from("I", answer, 24)[0]]


def put_first(host, name, side, verdict=0):
    """Attaches a program that returns this before all others, and says whether there was room. 0 ends the chain."""
    code = ctypes.create_string_buffer(struct.pack("BBhiBBhi", 0xB7, 0, 0, verdict, 0x95, 0, 0, 0))
    licence = ctypes.create_string_buffer(b"GPL")
    program, _ = _bpf(_PROG_LOAD, struct.pack("IIQQ", _SCHED_CLS, 2, ctypes.addressof(code), ctypes.addressof(licence)))
    assert program >= 0, os.strerror(ctypes.get_errno())
    attachment = struct.pack("IIII", _ifindex(host, name), program, _HOOKS[side], _BEFORE)
    with host.inside():
        failed, _ = _bpf(_PROG_ATTACH, attachment)
    os.close(program)
    return not failed


def require(host):
    if programs(host, "lo", "ingress") is None:
        pytest.skip("the kernel has no tcx")


def fill(host, name):
    """Leaves no room on the hook, so that the agent does as on a kernel without it."""
    while put_first(host, name, "ingress", verdict=-1):
        pass
