"""Where an ONOS node listens, and the password that guards it there."""

import dataclasses
import ipaddress
import json
import os
import re
from pathlib import Path
from typing import Self

from scmptcp.errors import BadInputError

LOOPBACK = "127.0.0.1"
USER = "onos"
PUBLIC_PASSWORD = "rocks"

# Karaf's file of users gives a meaning to commas, backslashes, spaces, dollars and braces.
_PASSWORD = re.compile(rb"[A-Za-z0-9!%&*+./:=?@^_~-]{12,128}")
_MAX_FILE_BYTES = 1024


@dataclasses.dataclass(frozen=True)
class Access:
    """It cannot be made for an address beyond loopback with the public password."""

    listen: str = LOOPBACK
    """The IPv4 address of OpenFlow, REST and the shell."""
    password: str = dataclasses.field(default=PUBLIC_PASSWORD, repr=False)

    def __post_init__(self) -> None:
        try:
            address = ipaddress.IPv4Address(self.listen)
        except ValueError:
            raise BadInputError(f"--listen: expected an IPv4 address, found {self.listen[:60]!r}") from None
        if not address.is_loopback and self.public:
            raise BadInputError(
                f"--listen {self.listen}: ONOS does not listen beyond loopback with its default password, which"
                " everybody knows. Give it another with --password-file FILE."
            )

    @property
    def public(self) -> bool:
        """Whether ONOS's well-known logins work."""
        return self.password == PUBLIC_PASSWORD

    @property
    def host(self) -> str:
        """The address to connect to from this machine."""
        return LOOPBACK if ipaddress.IPv4Address(self.listen).is_unspecified else self.listen

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            return cls(**json.loads(path.read_text()))
        except (FileNotFoundError, PermissionError):
            return None

    def save(self, path: Path, karaf_users: Path) -> None:
        """A password of the user's own leaves no other login."""
        _write_private(path, json.dumps(dataclasses.asdict(self)))
        if not self.public:
            _write_private(karaf_users, f"{USER} = {self.password},admin,manager,viewer,systembundles,ssh\n")


LOCAL = Access()


def read_password(file: Path) -> str:
    """From a file, since every user of the machine can read a command line."""
    try:
        with file.open("rb") as source:
            password = source.read(_MAX_FILE_BYTES).rstrip(b"\r\n")
    except OSError as error:
        raise BadInputError(f"--password-file: cannot read {file}: {error.strerror}") from None
    if not _PASSWORD.fullmatch(password):
        raise BadInputError(
            f"--password-file: {file} must hold one line of 12 to 128 letters, digits and signs of !%&*+-./:=?@^_~"
        )
    return password.decode()


def _write_private(path: Path, text: str) -> None:
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(text)
