"""Builds the tunnel gateway."""

from pathlib import Path

from scmptcp import build, packages
from scmptcp.paths import BUILD, ROOT, TOOLS

PACKAGES = (
    "gcc",
    "libc-ares-dev",
    "libc6-dev",
    "libcap-dev",
    "libinih-dev",
    "libjson-c-dev",
    "libmnl-dev",
    "libssl-dev",
    "libsystemd-dev",
    "make",
)
SOURCES = TOOLS / "tunnel"
INPUTS = (SOURCES, ROOT / "kernel/common")
OUTPUT = BUILD / "tunnel"


def make(*arguments: str, output: Path = OUTPUT) -> None:
    """Runs the gateway's Makefile."""
    packages.require(PACKAGES)
    build.make(SOURCES, output, *arguments)


def ensure_built() -> Path:
    """Returns the scmptcp-tunnel program."""
    program = OUTPUT / "scmptcp-tunnel"
    build.ensure("the tunnel gateway", INPUTS, [program], lambda: make("--always-make", "all"))
    return program


def ensure_sanitized() -> Path:
    """Returns the program built with ASan and UBSan, for tests."""
    program = BUILD / "tunnel-sanitized/scmptcp-tunnel"
    build.ensure(
        "the sanitized gateway",
        INPUTS,
        [program],
        lambda: make("--always-make", build.SANITIZED_CFLAGS, output=program.parent),
    )
    return program
