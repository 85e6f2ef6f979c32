"""`tools/scmptcp inspect`: runs the engine over a capture. The work is done by the Java program in tools/inspect."""

import argparse
import ipaddress
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from scmptcp import build, console
from scmptcp.errors import BadInputError, LauncherError

PACKAGES = build.JAVA_PACKAGES
_BASE_HEAP_MIB = 128
_HEAP_KIB_PER_FLOW = 8

_EPILOG = """\
It reads Ethernet with VLAN tags or PPPoE, Linux cooked, raw IP, BSD loopback,
PPP and Cisco HDLC. sFlow needs whole datagrams. A damaged file gives what was
read, with a warning; a missing, empty or foreign one gives exit status 2.

A segment counts only if TCP would accept it, but neither checksums nor HMACs of
joins are checked. A capture on both sides of a NAT shows each connection twice.
Beyond --max-flows, the quietest flow is reported early. A connection lists 256
subflows and 16 addresses. --json sorts long lists in a file under $TMPDIR.

fields of --json (what is unknown is null):
  packets, tcpSegments, sflowDatagrams, flowSamples, warnings
  connections[]        version, clientToken, serverToken, maxSubflows, cause,
                       subflowsOmitted, and:
    subflows[]         a flow's fields, openedByServer, pathId, backup
    addresses[]        from ADD_ADDR: fromServer, id, address, port, echoed
  refusedJoins[], fallbacks[], otherFlows[]
                       a flow's fields, cause, a join's token, and connection
                       (that connection's packet)
  options[]            kind (pathInfo, pathControl or command), addresses and
                       ports, connection, and those that it has of pathId,
                       maxSubflows, opens, count, counter, relayed, addressId,
                       backup and authentic (its tag is right)
  counters[]           from sFlow: agent, ifIndex, inOctets, outOctets,
                       outDiscards
  Entries have packet, the number of their first, and time. All but counters
  have an explanation. A flow's fields are src (its opener), srcPort, dst,
  dstPort, vlan, bytesSent, bytesReceived, resetReason and state: opening,
  active, closed or reset, or for a join refused or unanswered.

causes, each of which comes with its explanation:
  connections          multipath, fellBack, joinsRefused, optionsCutOff,
                       handshakeIncomplete, joinsDenied, limitOfOne,
                       commandIgnored, addressUnused, noJoinAttempted
  refusedJoins         resetByPeer, resetByOpener, toldToClose, unanswered,
                       joinOptionMissing, unknownToken
  fallbacks            synAckWithoutOption, ackWithoutOption, answerNotCaptured,
                       synRepeatedWithoutOption, optionStripped,
                       malformedOption, unknownVersion, dataWithoutOption,
                       checksumFailed, infiniteMapping
  otherFlows           notOffered, connectionReset, handshakeMissed,
                       noOptionSeen, unknownToken, subflowLimit, optionsCutOff"""


def ensure_built() -> Path:
    """Returns the folder that holds the inspector and its libraries."""
    return build.engine_program("the inspector", "inspect")


def _number(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high}")
        return int(text)

    return number


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(ipaddress.ip_address(text).packed))  # Packing drops an IPv6 zone.
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not an IP address") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("file", metavar="FILE", help="pcap or pcapng, gzipped or not, or one sFlow datagram; - for standard input")
    add("--host", type=_address, metavar="ADDRESS", help="list only what involves this address")
    add("--port", type=_number(0, 65_535), help="list only what involves this TCP port")
    add("--limit", type=_number(1, 10_000), default=50, metavar="N", help="entries in each list of the text (50)")
    add("--max-flows", type=_number(1, 900_000), default=100_000, metavar="N", help="open flows to follow (100000)")


def _open(name: str) -> BinaryIO:
    try:
        return sys.stdin.buffer if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise BadInputError(f"{name}: {error.strerror}") from None


def run(args: argparse.Namespace) -> int:
    properties = {
        "json": args.json,
        "host": args.host,
        "port": args.port,
        "limit": args.limit,
        "maxFlows": args.max_flows,
        "java.io.tmpdir": tempfile.gettempdir(),
    }
    with _open(args.file) as capture:
        jars, environment = ensure_built(), build.java_environment()
        command = [
            build.java(environment),
            f"-Xmx{_BASE_HEAP_MIB + args.max_flows * _HEAP_KIB_PER_FLOW // 1024}m",
            "-Xms48m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            *(f"-D{name}={value}" for name, value in properties.items() if value is not None),
            *("-cp", "*", "org.scmptcp.inspect.Main"),
        ]
        done = subprocess.run(
            command, cwd=jars, env=environment, stdin=capture, stderr=subprocess.PIPE, text=True, check=False
        )
    name = "standard input" if args.file == "-" else args.file
    if done.returncode != 0:
        cause = done.stderr.strip() or f"the inspector ended with status {done.returncode}"
        raise (BadInputError if done.returncode == BadInputError.exit_status else LauncherError)(f"{name}: {cause}")
    for warning in done.stderr.splitlines():
        console.say(f"scmptcp: warning: {name}: {warning}")
    return 0
