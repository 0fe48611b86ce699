"""The search for lost events, on real PostgreSQL and NATS."""

import pytest

from dealerd.runtime.bus import LOST_STREAM, TABLES_STREAM, Bus
from dealerd.runtime.generations import Cause, start_generation
from dealerd.runtime.lost_events import LostEventSearch
from dealerd.runtime.settings import BusSettings
from tests.rewinds.test_generations import Process
from tests.runtime.reused_database import database_url, reused_database
from tests.support.waiting import in_background, wait_until

__all__ = ["database_url", "reused_database"]


class Overtaken:
    """A pool in which something happens once the search has chosen its generations."""

    def __init__(self, pool, statement):
        self._pool, self._statement = pool, statement
        self.fetchval, self.execute = pool.fetchval, pool.execute
        self.rounds = 0

    async def fetch(self, query, *arguments):
        rows = await self._pool.fetch(query, *arguments)
        if not arguments:
            self.rounds += 1
            await self._pool.execute(self._statement)
        return rows


@pytest.mark.parametrize(
    ("meanwhile", "lost"),
    [
        pytest.param("SELECT", 1, id="nothing"),
        pytest.param("DELETE FROM kept_heads; DELETE FROM generations", 0, id="it is lost itself"),
        pytest.param(
            "DELETE FROM kept_heads; UPDATE generations SET watching = false", 0, id="it is let go"
        ),
    ],
)
async def test_a_search_that_outlives_its_generation_calls_nothing_lost(
    database_url, nats_url, cleanup, monkeypatch, meanwhile, lost
):
    monkeypatch.setattr("dealerd.runtime.lost_events._POLL_SECONDS", 0.01)
    bus = Bus(BusSettings(nats_url=nats_url), "test")
    process = await cleanup.enter_async_context(Process(database_url))
    await cleanup.enter_async_context(in_background(bus.run()))
    await bus.wait_connected()
    await bus.ensure_stream(TABLES_STREAM)
    jetstream = bus.client.jetstream()
    for sequence in (4, 5, 6):
        headers = {"Nats-Msg-Id": f"t/{sequence}"}
        await jetstream.publish("dealerd.v1.tables.t.hand", b"notice", headers=headers)
    await process.append(5)
    await start_generation(process.pool, Cause.OPERATOR)
    await process.look()

    pool = Overtaken(process.pool, meanwhile)
    search = LostEventSearch(pool, bus, process.knows, TABLES_STREAM)
    async with in_background(search.run()):
        await wait_until(lambda: pool.rounds > 1)

    assert (await jetstream.stream_info(LOST_STREAM.name)).state.messages == lost
