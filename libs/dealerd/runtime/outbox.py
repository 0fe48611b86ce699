"""Relays a schema's outbox table to JetStream: at least once, and in order.

A service inserts rows in the transaction that makes them true. Rows go out in the order of their
ids, so a key keeps its order if its writers take turns before they insert.
"""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Sequence

import asyncpg
import structlog
from nats.aio.msg import Msg
from prometheus_client import Counter, Gauge

from dealerd.runtime.bus import Bus, Stream
from dealerd.runtime.database import Pool
from dealerd.runtime.outages import is_outage

log = structlog.get_logger()

LAG = Gauge("dealerd_outbox_lag_seconds", "Age of the oldest event not yet relayed.", ("schema",))
RELAYED = Counter("dealerd_outbox_relayed", "Events that JetStream has stored.", ("schema",))

_BATCH = 500
_POLL_SECONDS = 1
# Under load, a short rest makes batches big and transactions few.
_REST_SECONDS = 0.05
# Shorter than the time for which the database lets a transaction idle.
_ACK_SECONDS = 2


class OutboxRelay:
    """One replica's relay. Where a payload is stored in parts, a subclass puts it together."""

    table = "outbox"
    payload_columns = "payload"

    def __init__(self, pool: Pool, bus: Bus, schema: str, stream: Stream) -> None:
        self._pool = pool
        self._bus = bus
        self._schema = schema
        self._table = f'"{schema}".{self.table}'
        self._stream = stream
        self._stream_exists = False
        self._nudged = asyncio.Event()
        self._failing = False

    def nudge(self) -> None:
        """Say that rows were committed. Without it, they are found within a second."""
        self._nudged.set()

    def payload(self, row: asyncpg.Record) -> bytes:
        stored: bytes = row["payload"]
        return stored

    async def run(self) -> None:
        self._bus.on_change(lambda _connected: self.nudge())
        while True:
            self._nudged.clear()
            try:
                more = await self._round()
                self._failing = False
            except Exception as error:
                if not is_outage(error):
                    raise
                if not self._failing:
                    log.warning("the outbox is waiting", error=str(error) or type(error).__name__)
                self._failing = True
                more = False
            if not more:
                await asyncio.sleep(_POLL_SECONDS / 4 if self._failing else _REST_SECONDS)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._nudged.wait()

    async def _round(self) -> bool:
        """Relay one batch, and say whether a full one went."""
        age = await self._pool.fetchval(
            "SELECT extract(epoch FROM clock_timestamp() - created_at)::float8"
            f" FROM {self._table} ORDER BY id LIMIT 1"
        )
        LAG.labels(self._schema).set(age or 0)
        if not self._bus.connected:
            return False
        if not self._stream_exists:
            await self._bus.ensure_stream(self._stream)
            self._stream_exists = True
        if age is None:
            return False

        # The lock ends with the transaction, and the database ends a transaction that idles, so
        # a replica that is stopped here holds the others up for seconds only.
        async with self._pool.acquire() as connection, connection.transaction():
            if not await connection.fetchval(
                "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))",
                f"dealerd outbox {self._schema}",
            ):
                return False
            rows = await connection.fetch(
                f"SELECT id, subject, message_id, {self.payload_columns}"
                f" FROM {self._table} ORDER BY id LIMIT {_BATCH}"
            )
            stored = await self._publish(rows) if rows else 0
            await connection.execute(
                f"DELETE FROM {self._table} WHERE id = ANY($1)",
                [row["id"] for row in rows[:stored]],
            )
        RELAYED.labels(self._schema).inc(stored)
        if stored < len(rows):
            self._stream_exists = False
            self.nudge()
            raise ConnectionError(f"JetStream stored {stored} of {len(rows)} events")
        return stored == _BATCH

    async def _publish(self, rows: Sequence[asyncpg.Record]) -> int:
        """Send all without waiting, and count those from the start that were stored.

        Each message names the one before it, so JetStream refuses all that follow a lost one.
        """
        client = self._bus.client
        inbox = client.new_inbox()
        stored: dict[int, bool] = {}
        answered = asyncio.Event()

        async def on_ack(ack: Msg) -> None:
            index = int(ack.subject.rpartition(".")[2])
            stored[index] = bool(ack.data) and "error" not in json.loads(ack.data)
            if len(stored) == len(rows):
                answered.set()

        subscription = await client.subscribe(f"{inbox}.*", cb=on_ack)
        try:
            for index, row in enumerate(rows):
                headers = {"Nats-Msg-Id": row["message_id"]}
                if index:
                    headers["Nats-Expected-Last-Msg-Id"] = rows[index - 1]["message_id"]
                await client.publish(row["subject"], self.payload(row), f"{inbox}.{index}", headers)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_ACK_SECONDS):
                    await answered.wait()
        finally:
            if not client.is_closed:
                await subscription.unsubscribe()
        return len(list(itertools.takewhile(stored.get, range(len(rows)))))
