"""Builds the host agent."""

from pathlib import Path

from scmptcp import build, packages
from scmptcp.paths import BUILD, ROOT

PACKAGES = (
    "bpftool",
    "clang",
    "gcc",
    "libbpf-dev",
    "libc6-dev",
    "libcap-dev",
    "libinih-dev",
    "libjson-c-dev",
    "libmnl-dev",
    "libsystemd-dev",
    "make",
    "nettle-dev",
)
SOURCES = ROOT / "kernel/agent"
INPUTS = (SOURCES, ROOT / "kernel/common")
OUTPUT = BUILD / "agent"
LIA_PROGRAM = OUTPUT / "scmptcp-lia"


def make(*arguments: str, output: Path = OUTPUT) -> None:
    """Runs the agent's Makefile."""
    packages.require(PACKAGES)
    build.make(SOURCES, output, *arguments)


def ensure_built() -> Path:
    """Returns the scmptcp-agent program."""
    program = OUTPUT / "scmptcp-agent"
    build.ensure("the host agent", INPUTS, [program, LIA_PROGRAM], lambda: make("--always-make", "all"))
    return program


def ensure_sanitized() -> Path:
    """Returns the program built with ASan and UBSan, for tests."""
    program = BUILD / "agent-sanitized/scmptcp-agent"
    flags = build.SANITIZED_CFLAGS
    build.ensure("the sanitized agent", INPUTS, [program], lambda: make("--always-make", flags, output=program.parent))
    return program
