"""The bus and the outbox, on real NATS and PostgreSQL."""

import asyncio
import contextlib

import nats.js.errors
import pytest

from dealerd.runtime.bus import LEDGER_STREAM, Bus
from dealerd.runtime.database import open_database
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.outbox import OutboxRelay
from dealerd.runtime.settings import BusSettings, DatabaseSettings
from tests.support.waiting import wait_until


@contextlib.asynccontextmanager
async def in_background(work):
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        while not task.done():
            task.cancel()
            await asyncio.wait([task], timeout=1)
    assert task.cancelled(), task.exception()


@contextlib.asynccontextmanager
async def connected(bus):
    async with in_background(bus.run()):
        await wait_until(bus.ping)
        yield bus


@pytest.fixture
async def bus(nats_url):
    async with connected(Bus(BusSettings(nats_url=nats_url), "test")) as bus:
        yield bus


class Outbox:
    def __init__(self, pool, bus):
        self.pool = pool
        self.bus = bus

    def relaying(self):
        return in_background(OutboxRelay(self.pool, self.bus, "wallet", LEDGER_STREAM).run())

    async def add(self, numbers):
        await self.pool.executemany(
            "INSERT INTO outbox (subject, message_id, payload) VALUES ($1, $2, $3)",
            [("dealerd.v1.ledger.test", str(number), b"%d" % number) for number in numbers],
        )

    async def is_empty(self):
        return not await self.pool.fetchval("SELECT count(*) FROM outbox")

    async def relayed(self):
        await wait_until(self.is_empty)
        jetstream = self.bus.client.jetstream()
        count = (await jetstream.stream_info(LEDGER_STREAM.name)).state.messages
        reader = await jetstream.subscribe(LEDGER_STREAM.subjects, ordered_consumer=True)
        return [int((await reader.next_msg(30)).data) for _ in range(count)]


@pytest.fixture
async def outbox(database_url, bus, monkeypatch):
    monkeypatch.setattr("dealerd.runtime.outbox._POLL_SECONDS", 0.05)
    settings = DatabaseSettings(database_url=database_url)
    async with open_database(settings, "wallet", "dealerd_services.wallet") as pool:
        yield Outbox(pool, bus)


async def test_subscriptions_outlast_an_outage_and_nothing_is_sent_late(bus, nats_server):
    heard, changes = [], []

    async def hear(message):
        heard.append(message.data)

    bus.on_change(changes.append)
    await bus.subscribe("news", hear)
    await nats_server.process.stop(kill=True)
    await wait_until(lambda: changes == [False])
    assert not await bus.publish("news", b"late")
    with pytest.raises(Unavailable):
        await bus.request("news", b"", timeout=1)

    await nats_server.process.start()
    await wait_until(lambda: changes == [False, True])
    assert await bus.publish("news", b"fresh")
    assert await wait_until(lambda: heard) == [b"fresh"]


async def test_a_request_that_nobody_answers_is_an_outage(bus):
    with pytest.raises(Unavailable, match="no replica answered"):
        await bus.request("nobody", b"", timeout=30)


async def test_two_relays_keep_the_order(outbox):
    await outbox.add(range(1200))
    async with outbox.relaying(), outbox.relaying():
        assert await outbox.relayed() == list(range(1200))


async def test_rows_that_were_sent_but_not_deleted_are_not_stored_twice(outbox):
    await outbox.add(range(5))
    async with outbox.relaying():
        await wait_until(outbox.is_empty)
        await outbox.add(range(2, 9))
        assert await outbox.relayed() == list(range(9))


async def test_events_wait_while_nats_is_down(outbox, nats_server):
    await outbox.add(range(5))
    async with outbox.relaying():
        await wait_until(outbox.is_empty)
        await nats_server.process.stop(kill=True)
        await outbox.add(range(5, 10))
        await nats_server.process.start()
        assert await outbox.relayed() == list(range(10))


async def test_a_stream_that_was_deleted_is_made_again(outbox):
    await outbox.add([0])
    async with outbox.relaying():
        await wait_until(outbox.is_empty)
        await outbox.bus.client.jetstream().delete_stream(LEDGER_STREAM.name)
        with pytest.raises(nats.js.errors.NotFoundError):
            await outbox.bus.client.jetstream().stream_info(LEDGER_STREAM.name)
        await outbox.add([1, 2])
        assert await outbox.relayed() == [1, 2]
