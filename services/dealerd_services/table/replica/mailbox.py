"""An actor's commands and its alarm clock."""

import asyncio
import math
import time
from collections import deque
from typing import Final, NamedTuple

from dealerd.runtime.errors import Refused
from dealerd.runtime.logs import request_id
from dealerd_services.table.play.commands import Command, Reply
from dealerd_services.table.refusals import TableBusy

_SIZE: Final = 256


class Letter(NamedTuple):
    command: Command
    reply: Reply
    request_id: str
    arrived: float


class Mailbox:
    def __init__(self) -> None:
        self.letters: deque[Letter] = deque()
        self._sleeper: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_time = math.inf

    def post(self, command: Command, reply: Reply) -> None:
        if len(self.letters) >= _SIZE:
            reply(TableBusy("the table has too much to do: repeat the call in a moment"))
            return
        self.letters.append(Letter(command, reply, request_id.get(), time.perf_counter()))
        self.wake()

    def wake(self) -> None:
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)

    def sleep(self, now: float, until: float) -> asyncio.Future[None]:
        """Until then at the latest. An alarm that is set stays, as most deadlines are met."""
        loop = asyncio.get_running_loop()
        if until < self._alarm_time:
            self.silence()
            self._alarm_time = until
            self._alarm = loop.call_later(until - now, self._ring)
        self._sleeper = loop.create_future()
        return self._sleeper

    def silence(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        self._alarm_time = math.inf

    def refuse_all(self, refusal: Refused) -> None:
        letters, self.letters = self.letters, deque()
        for letter in letters:
            letter.reply(refusal)

    def _ring(self) -> None:
        self._alarm_time = math.inf
        self.wake()
