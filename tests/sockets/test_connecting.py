"""A client's connection that ends while it is being made leaves the event loop as it was."""

import asyncio
import contextlib
import socket
import ssl
import struct

import picows
import pytest

from dealerd.client.socket_link import SocketAddresses
from dealerd.runtime.errors import Unavailable
from tests.support.certificates import Authority

TURNS = 16
"""Of the event loop, which are more than it takes to connect and shake hands."""


async def connecting(addresses, turns):
    task = asyncio.create_task(addresses.connect(picows.WSListener()))
    for _ in range(turns):
        await asyncio.sleep(0)
    return task


def watched_but_closed():
    """The next socket to get such a descriptor's number would fail, whoever opens it."""
    closed = []
    for descriptor in asyncio.get_running_loop()._selector.get_map():
        try:
            socket.close(socket.dup(descriptor))
        except OSError:
            closed.append(descriptor)
    return closed


async def test_a_reset_at_any_moment():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        addresses = SocketAddresses(f"ws://127.0.0.1:{server.getsockname()[1]}", None, None)
        for turns in range(1, TURNS):
            task = await connecting(addresses, turns)
            with (await asyncio.get_running_loop().sock_accept(server))[0] as accepted:
                accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            with pytest.raises(Unavailable):
                await task
            await asyncio.sleep(0)
            assert watched_but_closed() == []


async def test_a_cancel_at_any_moment_of_tls(tmp_path):
    authority = Authority()
    (tmp_path / "pem").write_text("".join(authority.issue("table")))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "pem")
    trust = ssl.create_default_context(cadata=authority.pem)

    async def listen(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            await reader.read(1)

    async with await asyncio.start_server(listen, "127.0.0.1", 0, ssl=context) as server:
        url = f"wss://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        for turns in range(1, TURNS):
            task = await connecting(SocketAddresses(url, trust, None), turns)
            task.cancel()
            await asyncio.wait([task])
            assert task.cancelled() or isinstance(task.exception(), Unavailable)
            assert watched_but_closed() == []
