"""What `dealerd play` tells a person of a table's opening hours (C10)."""

import asyncio
import time
from typing import Final

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.formats.story import printable
from dealerd_services.cli.common.opening_words import next_change
from dealerd_services.cli.playing.screen import Screen

_WARNING_SECONDS: Final = 300


class HoursNotices:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._told = ""
        self._warning: asyncio.TimerHandle | None = None

    def tell_news(self, table: TableInfo) -> None:
        """Say when the table next opens or closes, if that is new."""
        change = next_change(table)
        if change == self._told:
            return
        self._told = change
        self.stop()
        if change:
            self._screen.tell([printable(f"The table {change}.")], "yellow")
        if closes_at := table.closes_at.seconds:
            delay = closes_at - _WARNING_SECONDS - time.time()
            self._warning = asyncio.get_running_loop().call_later(delay, self._warn, closes_at)

    def stop(self) -> None:
        if self._warning:
            self._warning.cancel()

    def _warn(self, closes_at: int) -> None:
        minutes = max(1, round((closes_at - time.time()) / 60))
        soon = f"The table closes in about {minutes} minute{'s' * (minutes != 1)}"
        self._screen.tell([f"{soon}, and cashes everyone out after its last hand."], "yellow")
