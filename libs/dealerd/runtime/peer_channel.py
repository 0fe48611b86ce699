"""A channel to another service that outlives its certificates and gaps in DNS.

gRPC's own channel keeps the credentials that it was made with. And once a name has had no address,
as a headless Service has while no pod is ready, it waits ever longer to look again: up to two
minutes, which no option changes. A new channel mends both.
"""

import asyncio
import math
from collections.abc import Callable
from typing import Any, Self

import grpc

from dealerd.runtime.certificates import Identity, Pems
from dealerd.runtime.channels import channel_opener

_CHECK_SECONDS = 0.5
# Longer than one attempt to connect may take.
_CONNECT_SECONDS = 3.5


class PeerChannel(grpc.aio.Channel):
    """Each call starts on the newest of gRPC's channels, and stays on it to its end."""

    def __init__(self, addresses: str, identity: Identity, server_name: str | None) -> None:
        self._open = channel_opener(addresses, server_name)
        self._identity = identity
        self._pems = identity.pems
        self._current = self._open(_credentials(self._pems))
        self._retiring: dict[grpc.aio.Channel, asyncio.Task[None]] = {}
        self._renewing = asyncio.create_task(self._renew())

    def unary_unary(self, *arguments: Any, **options: Any) -> Any:
        return self._method(lambda channel: channel.unary_unary(*arguments, **options))

    def unary_stream(self, *arguments: Any, **options: Any) -> Any:
        return self._method(lambda channel: channel.unary_stream(*arguments, **options))

    def stream_unary(self, *arguments: Any, **options: Any) -> Any:
        return self._method(lambda channel: channel.stream_unary(*arguments, **options))

    def stream_stream(self, *arguments: Any, **options: Any) -> Any:
        return self._method(lambda channel: channel.stream_stream(*arguments, **options))

    def get_state(self, try_to_connect: bool = False) -> grpc.ChannelConnectivity:
        return self._current.get_state(try_to_connect)

    async def wait_for_state_change(self, last_observed_state: grpc.ChannelConnectivity) -> None:
        await self._current.wait_for_state_change(last_observed_state)

    async def channel_ready(self) -> None:
        while (state := self.get_state(True)) is not grpc.ChannelConnectivity.READY:
            await self.wait_for_state_change(state)

    async def close(self, grace: float | None = None) -> None:
        channels = [self._current, *self._retiring]
        tasks = [self._renewing, *self._retiring.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*(channel.close(grace) for channel in channels))
        await asyncio.wait(tasks)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _method(self, bind: Callable[[grpc.aio.Channel], Any]) -> Callable[..., Any]:
        channel, method = self._current, bind(self._current)

        def call(*arguments: Any, **options: Any) -> Any:
            nonlocal channel, method
            if channel is not self._current:
                channel, method = self._current, bind(self._current)
            return method(*arguments, **options)

        return call

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            pems = self._identity.pems
            failing = self.get_state() is grpc.ChannelConnectivity.TRANSIENT_FAILURE
            if (failing or pems != self._pems) and (channel := await self._connect(pems)):
                self._retire(self._current)
                self._current, self._pems = channel, pems

    async def _connect(self, pems: Pems) -> grpc.aio.Channel | None:
        """Only a channel that works may take over: the peers may not trust a new CA yet."""
        channel = self._open(_credentials(pems))
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await channel.channel_ready()
        except TimeoutError:
            await channel.close()
            return None
        except asyncio.CancelledError:
            await channel.close()
            raise
        return channel

    def _retire(self, channel: grpc.aio.Channel) -> None:
        """It closes when its last call has ended."""
        self._retiring[channel] = asyncio.create_task(channel.close(grace=math.inf))
        self._retiring[channel].add_done_callback(lambda _: self._retiring.pop(channel))


def _credentials(pems: Pems) -> grpc.ChannelCredentials | None:
    """TLS towards peers is on when there is a CA to check them against."""
    return grpc.ssl_channel_credentials(pems.ca, pems.key, pems.cert) if pems.ca else None
