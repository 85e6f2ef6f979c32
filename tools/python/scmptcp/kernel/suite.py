"""`tools/scmptcp test kernel`: all that needs the patched kernel, or the agent's oldest, in QEMU."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scmptcp import agent, console, packages
from scmptcp.errors import BadInputError
from scmptcp.kernel import build, guest, guest_image
from scmptcp.lab import prerequisites, sandbox
from scmptcp.paths import BUILD, PYTHON, TOOLS

VARIANT_VARIABLE = "SCMPTCP_KERNEL_VARIANT"
_PATCHED_VARIANTS = [name for name, variant in build.VARIANTS.items() if variant.patched]


def patched_kernel() -> Path:
    """The kernel that tests boot: the variant that the environment names, or else the fast one."""
    variant = os.environ.get(VARIANT_VARIABLE) or "patched"
    if variant not in _PATCHED_VARIANTS:
        raise BadInputError(f"{VARIANT_VARIABLE} must be {' or '.join(_PATCHED_VARIANTS)}, not {variant!r}")
    return build.ensure(variant)


@contextmanager
def building_meanwhile() -> Iterator[None]:
    """Builds the kernel with whatever CPU other suites leave. If that fails, `passes` tries again and says why."""
    packages.require(build.PACKAGES)
    command = ["nice", "-n", "19", str(TOOLS / "scmptcp"), "kernel", "build"]
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True) as builder:
        try:
            # Where Linux shares the CPU among sessions, `nice` counts only within one, and each sandbox is another.
            with suppress(OSError):
                Path(f"/proc/{builder.pid}/autogroup").write_text("19")
            yield
        finally:
            if builder.poll() is None:
                os.killpg(builder.pid, signal.SIGTERM)


def passes(pytest: Callable[[str], list[str]]) -> bool:
    """`pytest` gives the command that runs a folder of tests."""
    # The sandbox is offline, so all that it needs is fetched and built first.
    prerequisites.prepare(prerequisites.TEST_PACKAGES)
    packages.require([*guest.PACKAGES, *build.PACKAGES])
    patched_kernel()
    guest_image.stock()
    agent.ensure_sanitized()
    statuses: list[int] = []

    def test_the_patch() -> None:
        if statuses:
            return
        for action in (["check"], ["selftests", "--own"]):
            statuses.append(subprocess.call([TOOLS / "scmptcp", "kernel", *action], stdin=subprocess.DEVNULL))
        statuses.append(sandbox.run([*pytest("conformance"), "--implementation=patch"], cwd=PYTHON))

    # A guest keeps one core busy, so the two kernels are tested side by side. One's output waits in a file.
    log = BUILD / "guest/pytest-minimum.log"
    log.parent.mkdir(exist_ok=True)
    minimum = ["sh", "-c", 'exec "$@" > "$0" 2>&1', str(log), *pytest("conformance"), "--implementation=minimum"]
    status = sandbox.run(minimum, cwd=PYTHON, meanwhile=test_the_patch)
    test_the_patch()
    console.say("== kernel: the agent on its oldest kernel")
    print(log.read_text(errors="replace"), flush=True)
    return not any([status, *statuses, sandbox.run(pytest("kernel"), cwd=PYTHON)])
