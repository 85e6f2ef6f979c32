"""Delays the OpenFlow channel: passes TCP from a free loopback port to another, a fixed time late each way."""

import asyncio
import contextlib
import subprocess
import sys
from collections.abc import Sequence

from scmptcp.errors import LauncherError
from scmptcp.onos.access import LOOPBACK

_CHUNK_BYTES = 65536
_MAX_CHUNKS_IN_FLIGHT = 4096


def start(
    target_port: int, delay_ms: float, addresses: Sequence[str] = (LOOPBACK,)
) -> "tuple[subprocess.Popen[bytes], int]":
    """Returns the relay's process and the port on which it listens at each of the addresses."""
    argv = [sys.executable, "-P", "-m", __name__, str(target_port), str(delay_ms), *addresses]
    process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    assert process.stdout
    if not (port := process.stdout.readline()):
        raise LauncherError(f"the relay for controlDelayMs ended with status {process.wait()}")
    return process, int(port)


async def _carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay_s: float) -> None:
    clock = asyncio.get_running_loop().time
    in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(_MAX_CHUNKS_IN_FLIGHT)

    async def take() -> None:
        with contextlib.suppress(ConnectionError):
            while chunk := await reader.read(_CHUNK_BYTES):
                await in_flight.put((clock() + delay_s, chunk))
        await in_flight.put((clock() + delay_s, b""))

    taking = asyncio.create_task(take())
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while True:
            due, chunk = await in_flight.get()
            await asyncio.sleep(due - clock())
            if not chunk:
                break
            writer.write(chunk)
            await writer.drain()
    taking.cancel()


async def _serve(target_port: int, delay_s: float, addresses: Sequence[str]) -> None:
    async def relay(near_reader: asyncio.StreamReader, near_writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError), contextlib.closing(near_writer):
            address = near_writer.get_extra_info("sockname")[0]
            far_reader, far_writer = await asyncio.open_connection(address, target_port)
            await asyncio.gather(_carry(near_reader, far_writer, delay_s), _carry(far_reader, near_writer, delay_s))

    port, servers = 0, []
    for address in addresses:
        servers.append(await asyncio.start_server(relay, address, port))
        port = servers[0].sockets[0].getsockname()[1]
    print(port, flush=True)
    await asyncio.gather(*(server.serve_forever() for server in servers))


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), float(sys.argv[2]) / 1000, sys.argv[3:]))
