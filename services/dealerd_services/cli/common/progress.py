"""Tells the person who waits how far a long command has come."""

import sys
import time
from typing import Final

_PAUSE_SECONDS: Final = 5


class Progress:
    """Prints a line to stderr every few seconds, and so nothing for a command that is quick."""

    def __init__(self, work: str) -> None:
        self._work = work
        self._told_at = time.monotonic()

    def __call__(self, share: float) -> None:
        if share < 1 and time.monotonic() >= self._told_at + _PAUSE_SECONDS:
            self._told_at = time.monotonic()
            print(f"{self._work}: about {int(100 * share)}% done", file=sys.stderr, flush=True)
