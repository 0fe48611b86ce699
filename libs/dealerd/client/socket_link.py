"""`Play` on a WebSocket. Responses are handed on as they are read, with no task between."""

import asyncio
import itertools
import logging
import random
import ssl
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import picows
from google.protobuf.message import DecodeError
from picows import WSCloseCode, WSFrame, WSMsgType, WSTransport

from dealerd.api.v1.table_service_pb2 import PlayCommand, PlayRequest, PlayResponse
from dealerd.client.links import LinkEnds
from dealerd.runtime.errors import InvalidArgument, Refused, Unavailable
from dealerd.runtime.fragments import Fragments
from dealerd.runtime.play_frames import PATH, PROTO

_CONNECT_SECONDS = 5
# Thousands of handshakes at once would all run out of time, and then all be tried again.
_CONNECTING_AT_ONCE = 32
_LARGEST_RESPONSE = 64 * 1024 * 1024
# Given a plain logger, picows makes another for each connection.
_LOG = logging.LoggerAdapter(logging.getLogger("picows.client"))


class SocketAddresses:
    """The URLs of a room's sockets. Connections take them in turn."""

    def __init__(self, urls: str, tls: ssl.SSLContext | None, server_name: str | None) -> None:
        checked = [_checked(url.strip()) for url in urls.split(",")]
        if tls is not None and not all(url.startswith("wss:") for url in checked):
            raise InvalidArgument("websocket_tls is given, so each URL must start with wss://")
        random.shuffle(checked)
        self._urls = itertools.cycle(checked)
        self._turns = {url: asyncio.Semaphore(_CONNECTING_AT_ONCE) for url in checked}
        self._tls = tls
        self._server_name = server_name

    async def connect(self, listener: picows.WSListener) -> None:
        url = next(self._urls)
        tls: dict[str, Any] = {}
        if url.startswith("wss:"):
            tls = {
                "ssl_context": self._tls or _system_trust(),
                "server_hostname": self._server_name or urlsplit(url).hostname,
            }
        try:
            async with self._turns[url], asyncio.timeout(_CONNECT_SECONDS):
                transport, _ = await picows.ws_connect(
                    lambda *_: listener,
                    url,
                    logger_name=_LOG,
                    extra_headers={"Sec-WebSocket-Protocol": PROTO.name},
                    max_frame_size=_LARGEST_RESPONSE,
                    # A token goes only where the caller has said.
                    max_redirects=0,
                    read_buffer_init_size=4096,
                    # aiofastnet 1.2 leaves the loop watching a socket that closes while it is
                    # being connected, which fails the next one to get its descriptor.
                    use_aiofastnet=False,
                    **tls,
                )
        except (OSError, picows.WSError) as error:
            why = str(error) or type(error).__name__
            raise Unavailable(f"no room answers at {url} ({why})") from None
        # picows also returns if the other end hangs up before it has answered.
        if transport.response is None:
            raise Unavailable(f"no room answers at {url} (it hung up: does it need wss://?)")


class SocketLink(picows.WSListener):
    def __init__(self, addresses: SocketAddresses, token: str, ends: LinkEnds) -> None:
        self._addresses = addresses
        self._token = token
        self._ends = ends
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[Exception | None] = self._loop.create_future()
        self._fragments = Fragments(WSMsgType.BINARY, _LARGEST_RESPONSE)
        self._transport: WSTransport | None = None
        self._is_due = False

    def wake(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._loop.call_soon(self._write)

    async def run(self) -> None:
        try:
            await self._addresses.connect(self)
            if error := await self._ended:
                raise error
        finally:
            self._end(None)
            if self._transport is not None:
                self._hang_up(self._transport)

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        if self._ended.done():
            self._hang_up(transport)
            return
        # It goes alone, as a first message must be small. No command has its tag.
        _send(transport, [PlayCommand(attach_token=self._token)])
        self._write()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if self._ended.done() or frame.msg_type == WSMsgType.PONG:
            return
        if frame.msg_type == WSMsgType.CLOSE:
            self._end(None)
            return
        try:
            if (message := self._fragments.add(frame)) is not None:
                self._receive(PlayResponse.FromString(message))
        except DecodeError:
            self._end(Unavailable("the WebSocket carries something other than Play"))
        except Exception as error:
            self._end(error)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._end(None)

    def pause_writing(self) -> None:
        """The stream keeps each command until it is answered, so no more can pile up here."""

    def resume_writing(self) -> None:
        pass

    def _receive(self, response: PlayResponse) -> None:
        if response.HasField("refusal"):
            raise Refused.from_refusal(response.refusal)
        self._ends.receive(response)

    def _write(self) -> None:
        self._is_due = False
        while self._transport is not None and not self._ended.done():
            if not (batch := self._ends.take_batch()):
                return
            _send(self._transport, batch)

    def _end(self, error: Exception | None) -> None:
        if not self._ended.done():
            self._ended.set_result(error)

    def _hang_up(self, transport: WSTransport) -> None:
        transport.send_close(WSCloseCode.OK)
        # A graceful end would wait for a room that may never read again.
        transport.disconnect(graceful=False)


def _send(transport: WSTransport, commands: list[PlayCommand]) -> None:
    transport.send(WSMsgType.BINARY, PlayRequest(commands=commands).SerializeToString())


def _checked(url: str) -> str:
    """The whole URL, from one that may lack `Play`'s path."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.query or parts.fragment or "@" in parts.netloc:
        # It is not quoted, as it may hold a token or a password.
        raise InvalidArgument("a WebSocket's URL must be like wss://host:port, with no query")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix(PATH)}{PATH}"


@cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()
