"""Keeps what one service decided before the database was replaced from reaching another after it.

A call names the callee's incarnation, and the callee refuses any other. The caller takes up a new
one only after a look at its own database, which tells it whether its decision still stands.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from dealerd.runtime.database import Pool
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.generations import Generations

_Response = TypeVar("_Response")


class WrongIncarnation(Refused):
    """Between services: the database has been replaced, and is now at `incarnation`."""


def check_incarnation(named: int | None, current: int) -> None:
    """The callee's side. A caller of 0.1.0 names none."""
    if named is not None and named != current:
        raise WrongIncarnation("look at your database, and call again", incarnation=current)


class IncarnationFence:
    """The caller's side, towards one service."""

    def __init__(self, generations: Generations, pool: Pool) -> None:
        self._generations = generations
        self._pool = pool
        self._theirs = 0

    async def call(self, decided_in: int, send: Callable[[int], Awaitable[_Response]]) -> _Response:
        """`send` gets the incarnation to name. Raises `Unavailable` if `decided_in` is over."""
        for _ in range(2):
            self._generations.confirm(decided_in)
            try:
                return await send(self._theirs)
            except Refused as refused:
                if refused.reason != WrongIncarnation.reason:
                    raise
                await self._generations.refresh(self._pool)
                self._theirs = int(refused.metadata["incarnation"])
        raise Unavailable("the database is being replaced: repeat the call in a moment")
