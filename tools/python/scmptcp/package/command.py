"""tools/scmptcp package"""

import argparse
import hashlib

from scmptcp import console
from scmptcp.package import agent, application, operator, patches, runtime, tunnel
from scmptcp.paths import BUILD

# Each module has SUMMARY, PACKAGES and ensure_built(), which returns the file.
ARTEFACTS = {
    "application": application,
    "operator": operator,
    "agent": agent,
    "tunnel": tunnel,
    "patches": patches,
    "runtime": runtime,
}
CHECKSUMS = BUILD / "SHA256SUMS"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = "; ".join(f"{name}: {module.SUMMARY}" for name, module in ARTEFACTS.items())
    parser.add_argument(
        "artefact", nargs="?", choices=ARTEFACTS, help=f"{kinds}; by default, all, with their checksums"
    )


def run(args: argparse.Namespace) -> int:
    built, sums = [], []
    for name in [args.artefact] if args.artefact else ARTEFACTS:
        file = ARTEFACTS[name].ensure_built()
        content = file.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        built.append({"name": name, "file": str(file), "bytes": len(content), "sha256": digest})
        sums.append(f"{digest}  {file.name}\n")
    if not args.artefact:
        CHECKSUMS.write_text("".join(sums))
    if args.json:
        console.print_json({"artefacts": built, "checksums": None if args.artefact else str(CHECKSUMS)})
    else:
        print(*(each["file"] for each in built), *([] if args.artefact else [CHECKSUMS]), sep="\n")
    return 0
