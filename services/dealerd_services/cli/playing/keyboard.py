"""Lines from standard input, whether a person types them or a pipe holds them."""

import asyncio
import contextlib
import os
import threading

from dealerd_services.cli.common.ids import trimmed

_STDIN = 0
_LONGEST_LINE = 1024


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = os.isatty(_STDIN)
        self._unread = b""
        self._chunk: asyncio.Future[bytes] | None = None

    async def line(self) -> str | None:
        """None at the end of the input. Cancelling it loses nothing."""
        while b"\n" not in self._unread:
            self._chunk = self._chunk or _read_chunk()
            chunk = await asyncio.shield(self._chunk)
            if not chunk and not self._unread:
                return None
            if chunk:
                self._chunk = None
            self._unread = self._unread[:_LONGEST_LINE] + (chunk or b"\n")
        line, _, self._unread = self._unread.partition(b"\n")
        return trimmed(line.decode(errors="replace"))


def _read_chunk() -> asyncio.Future[bytes]:
    """On a thread, since a file cannot be polled; a daemon, since the read may never return."""
    loop = asyncio.get_running_loop()
    chunk: asyncio.Future[bytes] = loop.create_future()

    def read() -> None:
        try:
            data = os.read(_STDIN, _LONGEST_LINE)
        except OSError:
            data = b""
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(chunk.set_result, data)

    threading.Thread(target=read, daemon=True).start()
    return chunk
