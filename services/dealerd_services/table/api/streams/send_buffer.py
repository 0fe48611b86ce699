"""The sending side of one stream. Whatever has piled up goes out as one gRPC message."""

import asyncio
from typing import Final, NoReturn

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.updates_pb2 import TableMessage
from dealerd.runtime.errors import Refused
from dealerd.runtime.serving import Context
from dealerd_services.table.metrics import SLOW_STREAMS
from dealerd_services.table.refusals import TooSlow
from dealerd_services.table.view import encode_field

# `WatchResponse` and `PlayResponse` have their messages in the same field.
_MESSAGES: Final = api.PlayResponse.MESSAGES_FIELD_NUMBER
_LARGEST_WRITE: Final = 1024 * 1024


def message_of(field: int, content: bytes) -> bytes:
    """A `TableMessage` that has this encoded content, ready for `SendBuffer.send`."""
    return encode_field(_MESSAGES, encode_field(field, content))


class SendBuffer:
    """A reader who falls behind by `backlog` bytes is cut off, and never slows a table."""

    def __init__(self, backlog: int) -> None:
        self.backlog = backlog
        self.quiet_ticks = 0
        self._parts: list[bytes] = []
        self._size = 0
        self._filled = asyncio.Event()
        self._ending: Refused | None = None
        self._cutoff: asyncio.Timeout | None = None

    def send(self, part: bytes) -> None:
        if self._ending is not None:
            return
        self._parts.append(part)
        self._size += len(part)
        self._filled.set()
        if self._size > self.backlog:
            self.cut_off()

    def send_message(self, message: TableMessage) -> None:
        self.send(encode_field(_MESSAGES, message.SerializeToString()))

    def end(self, refusal: Refused) -> None:
        """Send what is waiting, and then fail the stream."""
        self._ending = self._ending or refusal
        self._filled.set()

    def cut_off(self) -> None:
        SLOW_STREAMS.inc()
        self._parts.clear()
        self.end(TooSlow("the stream fell too far behind: connect again and resume"))
        if self._cutoff is not None and not self._cutoff.expired():
            self._cutoff.reschedule(0)

    async def write_to(self, context: Context) -> NoReturn:
        try:
            async with asyncio.timeout(None) as self._cutoff:
                while self._parts or self._ending is None:
                    if self._parts:
                        await context.write(self._take())
                    else:
                        self._filled.clear()
                        await self._filled.wait()
        except TimeoutError:
            pass
        finally:
            self._cutoff = None
        assert self._ending is not None
        raise self._ending

    def _take(self) -> bytes:
        count, size = len(self._parts), self._size
        while size > _LARGEST_WRITE and count > 1:
            count -= 1
            size -= len(self._parts[count])
        taken = b"".join(self._parts[:count])
        del self._parts[:count]
        self._size -= size
        self.quiet_ticks = 0
        return taken
