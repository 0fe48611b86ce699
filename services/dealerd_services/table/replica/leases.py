"""This replica's lease, and its share of the shards. The database's clock decides.

A replica whose lease has run out never gets it back: it joins again under a new id. Every lease
ends with the database's incarnation, and so nothing that a table had in memory outlives that.
"""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Awaitable, Callable, Collection
from functools import lru_cache
from hashlib import blake2b
from typing import Final

import asyncpg
import structlog

from dealerd.runtime.database import Pool
from dealerd.runtime.generations import Generations
from dealerd.runtime.outages import is_outage
from dealerd_services.table import formats, metrics
from dealerd_services.table.store.rows import SHARDS

log = structlog.get_logger()

_TICKS_A_LEASE: Final = 6
_LATE_SECONDS: Final = 1

_JOIN: Final = """
INSERT INTO replicas (id, expires_at, draining, format)
VALUES ($1, clock_timestamp() + make_interval(secs => $2), $3, $4)
"""
_RENEW: Final = """
UPDATE replicas SET expires_at = clock_timestamp() + make_interval(secs => $2), draining = $3
WHERE id = $1 AND expires_at > clock_timestamp() RETURNING true
"""
_SURVEY: Final = """
WITH expired AS (DELETE FROM replicas WHERE expires_at <= clock_timestamp() RETURNING id)
SELECT (SELECT count(*) FROM expired) AS expired,
    ARRAY(SELECT id FROM replicas ORDER BY id) AS replicas,
    ARRAY(SELECT id FROM replicas WHERE NOT draining ORDER BY id) AS takers,
    (SELECT format FROM room_format) AS format, (SELECT min(format) FROM replicas) AS known_by_all,
    array_agg(replica ORDER BY shard) AS owners, array_agg(epoch ORDER BY shard) AS epochs
FROM shards
"""


@lru_cache(maxsize=8)
def share_out(replicas: tuple[str, ...]) -> list[str | None]:
    """Each shard's rightful owner. By rendezvous hashing, so that few shards ever move."""

    def weight(shard: int, replica: str) -> bytes:
        return blake2b(f"{shard}/{replica}".encode(), digest_size=8).digest()

    return [
        max(replicas, key=lambda replica: weight(shard, replica), default=None)
        for shard in range(SHARDS)
    ]


class Leases:
    def __init__(self, pool: Pool, generations: Generations, seconds: float) -> None:
        self.id = ""
        self.owners: list[str | None] = [None] * SHARDS
        self.has_peers = False
        self.format = 1
        """The room's: the newest that every live replica can read."""
        self.format_read = asyncio.Event()
        self.generation = generations.generation
        self.incarnation = generations.incarnation
        """The one in which the lease was taken, as is the generation."""
        self.troubled_at = 0.0
        """When players may last have been cut off: by a stall here, or by another's death."""
        self._pool = pool
        self._generations = generations
        self._seconds = seconds
        self._epochs: dict[int, int] = {}
        self._asleep: set[int] = set()
        self._valid_until = 0.0
        self._draining = False
        self._nudged = asyncio.Event()
        self._ticked = asyncio.Event()

    def epoch_of(self, shard: int) -> int | None:
        return self._epochs.get(shard) if self.is_live() else None

    def is_live(self) -> bool:
        is_current = self.incarnation == self._generations.incarnation
        return is_current and time.monotonic() < self._valid_until

    def nudge(self) -> None:
        self._nudged.set()

    async def next_tick(self) -> None:
        await self._ticked.wait()

    async def hand_over(self) -> None:
        """Give up every shard, and take no more."""
        self._draining = True
        self.nudge()
        while self.id in self.owners and self.is_live():
            await self.next_tick()

    async def run(
        self,
        load: Callable[[Collection[int]], Awaitable[None]],
        unload: Callable[[Collection[int]], Awaitable[None]],
        announce: Callable[[], Awaitable[object]],
    ) -> None:
        """`announce` nudges the other replicas, which would else notice at their next tick."""
        pause = self._seconds / _TICKS_A_LEASE
        try:
            while True:
                self._nudged.clear()
                due = time.monotonic() + pause
                try:
                    if await self._tick(unload):
                        await announce()
                    if self._asleep:
                        await load(self._asleep)
                        self._asleep = set()
                except Exception as error:
                    if not is_outage(error):
                        raise
                    self.troubled_at = time.time()
                ticked, self._ticked = self._ticked, asyncio.Event()
                ticked.set()
                metrics.SHARDS_HELD.set(len(self._epochs) if self.is_live() else 0)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await self._nudged.wait()
                if time.monotonic() > due + _LATE_SECONDS:
                    self.troubled_at = time.time()
        finally:
            self._valid_until = 0
            await unload(range(SHARDS))
            with contextlib.suppress(Exception):
                await self._pool.execute("DELETE FROM replicas WHERE id = $1", self.id, timeout=1)

    async def _tick(self, unload: Callable[[Collection[int]], Awaitable[None]]) -> bool:
        """True if the others should look at the shards now."""
        changed = await self._renew(unload)
        takers = await self._survey()
        rightful = share_out(takers)
        if surplus := [shard for shard in self._epochs if rightful[shard] != self.id]:
            await unload(surplus)
            for shard in surplus:
                del self._epochs[shard]
            await self._pool.execute(
                "UPDATE shards SET replica = NULL WHERE shard = ANY($2) AND replica = $1",
                self.id,
                surplus,
            )
        free = [s for s in range(SHARDS) if self.owners[s] is None and rightful[s] == self.id]
        if free:
            # After a stall a peer may have swept this replica away. The next tick joins again.
            with contextlib.suppress(asyncpg.ForeignKeyViolationError):
                await self._pool.execute(
                    "UPDATE shards SET replica = $1, epoch = epoch + 1"
                    " WHERE shard = ANY($2) AND replica IS NULL",
                    self.id,
                    free,
                )
        if surplus or free:
            await self._survey()
        return bool(changed or surplus or free)

    async def _renew(self, unload: Callable[[Collection[int]], Awaitable[None]]) -> bool:
        """True if the replica has joined afresh."""
        asked = time.monotonic()
        # Actors end once our own clock says that the lease is over, so that is final too.
        renewed = self.is_live() and await self._pool.fetchval(
            _RENEW, self.id, self._seconds, self._draining
        )
        if renewed and self.is_live():
            self._valid_until = asked + self._seconds
            return False
        if self._valid_until:
            log.warning("the lease has run out", replica=self.id)
            metrics.LEASES_LOST.inc()
        self._valid_until = 0
        self._epochs = {}
        await unload(range(SHARDS))
        await self._pool.execute("DELETE FROM replicas WHERE id = $1", self.id)
        self.id = secrets.token_hex(8)
        asked = time.monotonic()
        await self._pool.execute(_JOIN, self.id, self._seconds, self._draining, formats.NEWEST)
        # After the join, so that any later incarnation ends the lease.
        await self._generations.refresh(self._pool)
        self.generation = self._generations.generation
        self.incarnation = self._generations.incarnation
        self.owners = [None] * SHARDS
        self._valid_until = asked + self._seconds
        log.info("joined the replicas", replica=self.id)
        return True

    async def _survey(self) -> tuple[str, ...]:
        """Learn who holds what, and give the replicas that take shards."""
        row = (await self._pool.fetch(_SURVEY))[0]
        while row["expired"] or (row["known_by_all"] or 0) > row["format"]:
            if row["expired"]:
                self.troubled_at = time.time()
            else:
                await self._pool.execute("SELECT raise_room_format()")
            row = (await self._pool.fetch(_SURVEY))[0]
        self.format = row["format"]
        self.format_read.set()
        metrics.ROOM_FORMAT.set(self.format)
        self.owners = row["owners"]
        self.has_peers = any(replica != self.id for replica in row["replicas"])
        held = {s: row["epochs"][s] for s in range(SHARDS) if self.owners[s] == self.id}
        if gained := held.keys() - self._epochs.keys():
            metrics.TAKEOVERS.inc(len(gained))
            self._asleep = self._asleep | gained
        self._epochs = held
        metrics.SHARDS_UNOWNED.set(self.owners.count(None))
        return tuple(row["takers"])
