"""What replicas say to each other over NATS. All but the nudge is sealed."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from typing import Final, Generic, TypeVar

import msgspec
import structlog
from nats.aio.msg import Msg

from dealerd.runtime.bus import Bus
from dealerd.runtime.keys import Keyring, SealBroken

log = structlog.get_logger()

NUDGES: Final = "dealerd.internal.shards"
WATCHERS: Final = "dealerd.internal.watchers"

Question = TypeVar("Question")
Response = TypeVar("Response")

_TAG_BYTES: Final = 16
_KEY_SECONDS: Final = 600
_MOST_AT_ONCE: Final = 20_000
_PROCESS: Final = os.urandom(8)


def replica_subject(replica_id: str) -> str:
    return f"dealerd.internal.replica.{replica_id}"


def live_subject(table_id: str) -> str:
    return f"dealerd.internal.live.{table_id}"


class SealedChannel(Generic[Question, Response]):
    """Requests and replies of one kind. A reply is bound to its request."""

    def __init__(
        self, bus: Bus, keyring: Keyring, question: type[Question], response: type[Response]
    ) -> None:
        self._bus = bus
        self._keyring = keyring
        self._questions = msgspec.msgpack.Decoder(question)
        self._responses = msgspec.msgpack.Decoder(response)
        self._answering: set[asyncio.Task[None]] = set()

    async def ask(self, subject: str, question: Question, timeout: float) -> Response:
        """Raises `Unavailable` if nobody answers in time."""
        sealed = self._seal(question, b"question")
        reply = await self._bus.request(subject, sealed, timeout)
        return self._responses.decode(self._keyring.open(reply, sealed[-_TAG_BYTES:]))

    def answering(
        self, answer: Callable[[Question], Awaitable[Response | None]]
    ) -> Callable[[Msg], Awaitable[None]]:
        """A handler for a subscription. Where `answer` gives None, nothing is sent."""

        async def respond(message: Msg, question: Question) -> None:
            response = await answer(question)
            if response is not None:
                sealed = self._seal(response, message.data[-_TAG_BYTES:])
                await self._bus.publish(message.reply, sealed)

        async def receive(message: Msg) -> None:
            try:
                question = self._questions.decode(self._keyring.open(message.data, b"question"))
            except (SealBroken, msgspec.DecodeError) as error:
                log.warning("a replica's message cannot be read", error=type(error).__name__)
                return
            if len(self._answering) < _MOST_AT_ONCE:
                task = asyncio.create_task(respond(message, question))
                self._answering.add(task)
                task.add_done_callback(self._answering.discard)

        return receive

    def _seal(self, value: object, bound: bytes) -> bytes:
        context = _PROCESS + (int(time.time()) // _KEY_SECONDS).to_bytes(4)
        return self._keyring.seal(context, msgspec.msgpack.encode(value), bound)
