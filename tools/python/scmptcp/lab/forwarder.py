"""Lets the machine's own loopback reach a sandbox's.

A socket stays in the network namespace where it was made. So the ports are opened outside and inherited, and what
they accept is passed to the same ports inside. The sandbox still has no way out.
"""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Sequence

from scmptcp.errors import LauncherError

LOOPBACK = "127.0.0.1"
MAX_CONNECTIONS = 64
_CHUNK_BYTES = 65536


def listen(port: int, use: str) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise LauncherError(f"port {port} of {LOOPBACK} is needed for {use}: {cause}") from None


def start(listeners: Sequence[socket.socket]) -> None:
    """Forwards for as long as this process lives."""
    threading.Thread(target=asyncio.run, args=[_serve(listeners)], daemon=True).start()


async def _carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(_CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        # Which also ends the other direction.
        writer.close()


async def _serve(listeners: Sequence[socket.socket]) -> None:
    room = asyncio.Semaphore(MAX_CONNECTIONS)

    async def forward(near_reader: asyncio.StreamReader, near_writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(near_writer):
            if room.locked():
                return
            async with room:
                far_reader, far_writer = await asyncio.open_connection(*near_writer.get_extra_info("sockname"))
                with contextlib.closing(far_writer):
                    asking = asyncio.create_task(_carry(near_reader, far_writer))
                    # Once ONOS has hung up, a client that lingers must not keep its place.
                    await _carry(far_reader, near_writer)
                    asking.cancel()

    servers = [await asyncio.start_server(forward, sock=listener) for listener in listeners]
    await asyncio.gather(*(server.serve_forever() for server in servers))
