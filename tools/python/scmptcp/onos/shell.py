"""Karaf's shell, reached with OpenSSH's client: Karaf's own client would cost a JVM for each command."""

import os
import re
import subprocess
from pathlib import Path

from scmptcp import build
from scmptcp.errors import LauncherError
from scmptcp.onos.access import LOOPBACK, USER

PORT = 8101
_TIMEOUT_S = 60
_ANSI_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Karaf hangs up after each command, and ssh says so whenever it has not hung up first.
_HANG_UP = "Connection to {host} closed by remote host."
# If Karaf hangs up just as ssh says goodbye, ssh says this instead, and exits with its own status.
_LATE_GOODBYE = "client_loop: send disconnect: Broken pipe"
# The command's status is then lost, and only Karaf's report of a failure, or the application's, tells of one.
_FAILURE = re.compile(r'^(Error executing command|Command not found|Refused: |Failed: |\{"error":)', re.MULTILINE)
# Karaf ends the session without sending what a command wrote to standard error.
_ERRORS_TO_OUTPUT = "2>&1"


class Shell:
    """Logs in with a key of its own, which it keeps in Karaf's `etc` folder."""

    def __init__(self, etc: Path, user: str = USER) -> None:
        self._etc = etc
        self._user = user

    def make_key(self) -> None:
        key = self._etc / "client.key"
        # Not ECDSA: Karaf reads a point's coordinates as signed numbers, and so rejects an occasional key.
        build.run(["ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", key])
        public = key.with_suffix(".key.pub").read_text().split()[1]
        (self._etc / "keys.properties").write_text(f"onos = {public},admin,manager,viewer,systembundles,ssh\n")

    def run(self, command: str, host: str = LOOPBACK) -> str:
        """Returns the command's output as plain text."""
        if not command.strip():
            raise LauncherError("the ONOS command is empty")
        try:
            done = subprocess.run(
                [*self._ssh(host=host), f"{command.strip().rstrip(';')} {_ERRORS_TO_OUTPUT}"],
                cwd=self._etc,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_S,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise LauncherError(f"the ONOS command '{command}' did not end within {_TIMEOUT_S} s") from None
        output = _ANSI_CODE.sub("", done.stdout)
        hang_up = _HANG_UP.format(host=host)
        complaint = _ANSI_CODE.sub("", done.stderr).replace(hang_up, "").replace(_LATE_GOODBYE, "").strip()
        failed = _FAILURE.search(output) if _LATE_GOODBYE in done.stderr else done.returncode != 0
        if complaint or failed:
            raise LauncherError(f"the ONOS command '{command}' failed: {complaint or output.strip() or hang_up}")
        return output

    def interact(self, host: str) -> None:
        """Hands the terminal to the shell."""
        # At a logout Karaf may hang up before it sends a status, so ssh's says nothing. Try the login beforehand.
        self.run("echo", host)
        # Karaf's shell needs a terminal and its type, even when the commands come from a pipe.
        environment = {**os.environ, "TERM": os.environ.get("TERM") or "dumb"}
        subprocess.run(self._ssh("RequestTTY=force", host=host), cwd=self._etc, env=environment, check=False)

    def _ssh(self, *extra_options: str, host: str = LOOPBACK) -> list[str]:
        # The paths are relative because ssh would interpret spaces and percent signs in them.
        options = (
            "BatchMode=yes",
            "IdentityFile=client.key",
            "IdentitiesOnly=yes",
            "IdentityAgent=none",
            "UserKnownHostsFile=known_hosts",
            "StrictHostKeyChecking=accept-new",
            "UpdateHostKeys=no",
            "KexAlgorithms=ecdh-sha2-nistp256",
            "LogLevel=ERROR",
            *extra_options,
        )
        login = f"{self._user}@{host}"
        return ["ssh", "-F", "none", *(f"-o{option}" for option in options), "-p", str(PORT), "--", login]
