"""Brings each table's updates to this replica's watchers, from its own actors or another's."""

import asyncio
import contextlib
from collections import deque
from typing import Final, Protocol

import structlog
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from dealerd.runtime.bus import Bus
from dealerd.runtime.generations import first_sequence
from dealerd.runtime.keys import SealBroken
from dealerd.runtime.outages import is_outage
from dealerd.runtime.stored import Unreadable
from dealerd_services.table.metrics import WATCHES
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.messaging import live_subject
from dealerd_services.table.store.journal import PostgresJournal
from dealerd_services.table.store.rows import shard_of
from dealerd_services.table.store.sealed import Sealer
from dealerd_services.table.view import View

log = structlog.get_logger()

_POLL_SECONDS: Final = 0.5
_MOST_UNSENT: Final = 10_000
_SEQUENCE_BYTES: Final = 8


class Watcher(Protocol):
    viewers: set[str]

    def offer(self, view: View) -> None:
        """Views may come twice, late or not at all."""

    def hint(self, sequence: int) -> None:
        """The journal reaches this far."""


class Fanout:
    """NATS only makes updates quick. One that it loses is found by polling the tables' heads."""

    def __init__(self, bus: Bus, leases: Leases, journal: PostgresJournal, sealer: Sealer) -> None:
        self._bus = bus
        self._leases = leases
        self._journal = journal
        self._sealer = sealer
        self._watchers: dict[str, list[Watcher]] = {}
        self._subscriptions: dict[str, Subscription] = {}
        self._unsent: deque[tuple[str, bytes]] = deque(maxlen=_MOST_UNSENT)
        self._to_send = asyncio.Event()
        self._to_follow = asyncio.Event()

    def add(self, table_id: str, watcher: Watcher) -> None:
        # A new list each time, as a watcher may leave while an update is handed round.
        self._watchers[table_id] = [*self._watchers.get(table_id, ()), watcher]
        WATCHES.inc()
        if table_id not in self._subscriptions and self._is_remote(table_id):
            self._to_follow.set()

    def remove(self, table_id: str, watcher: Watcher) -> None:
        others = [each for each in self._watchers.pop(table_id) if each is not watcher]
        if others:
            self._watchers[table_id] = others
        WATCHES.dec()

    def is_watching(self, table_id: str, player_id: str) -> bool:
        return any(player_id in watcher.viewers for watcher in self._watchers.get(table_id, ()))

    def publish(self, table_id: str, view: View, entry: bytes) -> None:
        for watcher in self._watchers.get(table_id, ()):
            watcher.offer(view)
        if self._leases.has_peers:
            self._unsent.append((table_id, view.sequence.to_bytes(_SEQUENCE_BYTES) + entry))
            self._to_send.set()

    def hint(self, table_id: str, sequence: int) -> None:
        for watcher in self._watchers.get(table_id, ()):
            watcher.hint(sequence)

    def nudge(self) -> None:
        """Tables may have moved."""
        self._to_follow.set()

    async def send_to_peers(self) -> None:
        while await self._to_send.wait():
            self._to_send.clear()
            while self._unsent:
                table_id, payload = self._unsent.popleft()
                await self._bus.publish(live_subject(table_id), payload)

    async def follow_peers(self) -> None:
        generation = self._leases.generation
        while True:
            self._to_follow.clear()
            if generation != self._leases.generation:
                generation = self._leases.generation
                # Also those of a table that is idle, or lost whole, must look again.
                for table_id in list(self._watchers):
                    self.hint(table_id, first_sequence(generation))
            remote = set(filter(self._is_remote, self._watchers))
            try:
                if self._bus.connected:
                    await self._subscribe_to(remote)
                if remote:
                    for table_id, sequence in (await self._journal.heads(list(remote))).items():
                        self.hint(table_id, sequence)
            except Exception as error:
                if not is_outage(error):
                    raise
            await asyncio.sleep(_POLL_SECONDS / 20)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._to_follow.wait()

    def _is_remote(self, table_id: str) -> bool:
        return self._leases.epoch_of(shard_of(table_id)) is None

    async def _subscribe_to(self, remote: set[str]) -> None:
        for table_id in self._subscriptions.keys() - remote:
            await self._subscriptions.pop(table_id).unsubscribe()
        for table_id in remote - self._subscriptions.keys():
            subscription = await self._bus.subscribe(live_subject(table_id), self._receive)
            self._subscriptions[table_id] = subscription

    async def _receive(self, message: Msg) -> None:
        table_id = message.subject.rpartition(".")[2]
        sequence = int.from_bytes(message.data[:_SEQUENCE_BYTES])
        try:
            view = self._sealer.open_view(table_id, sequence, message.data[_SEQUENCE_BYTES:])
        except (SealBroken, Unreadable):
            log.warning("a replica's update cannot be read", table=table_id)
            return
        for watcher in self._watchers.get(table_id, ()):
            watcher.offer(view)
