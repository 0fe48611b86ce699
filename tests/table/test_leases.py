"""Leases, the room's format and the fence, on a database of their own."""

import asyncio

import asyncpg
import pytest
from prometheus_client import REGISTRY

from dealerd.runtime.generations import Generations
from dealerd.runtime.migrations import migrate
from dealerd_services.table import formats
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.paces import Paces
from dealerd_services.table.store.journal import PostgresJournal
from dealerd_services.table.store.rows import Append, CheckpointRow, Fenced
from tests.support.waiting import wait_until


async def nothing(*_):
    pass


@pytest.fixture
async def pool(database_url):
    settings = {"search_path": "tables"}
    async with asyncpg.create_pool(database_url, min_size=1, server_settings=settings) as pool:
        async with pool.acquire() as connection:
            await migrate(connection, "tables", "dealerd_services.table")
        yield pool


async def test_a_replica_that_is_swept_away_just_before_it_claims_shards_joins_again(pool):
    swept = []

    class Stalling(Leases):
        async def _survey(self):
            takers = await super()._survey()
            if not swept:
                swept.append(await pool.fetchval("DELETE FROM replicas RETURNING id"))
            return takers

    leases = Stalling(pool, Generations("tables"), 3)
    running = asyncio.create_task(leases.run(nothing, nothing, nothing))
    await wait_until(lambda: running.done() or leases.epoch_of(0))
    assert running.cancel()
    assert swept != [leases.id]
    await asyncio.gather(running, return_exceptions=True)


RELEASED_JOIN = "INSERT INTO replicas VALUES ($1, clock_timestamp() + interval '1 hour', false)"


@pytest.mark.parametrize(
    "departure",
    [
        "DELETE FROM replicas WHERE id = 'old'",
        "UPDATE replicas SET expires_at = now() WHERE id = 'old'",
    ],
    ids=["stops", "dies"],
)
async def test_the_format_rises_once_no_older_replica_lives_and_then_none_can_join(pool, departure):
    await pool.execute(RELEASED_JOIN, "old")
    leases = Leases(pool, Generations("tables"), 60)
    running = asyncio.create_task(leases.run(nothing, nothing, nothing))
    await leases.next_tick()
    assert (leases.is_live(), leases.format) == (True, 1)

    await pool.execute(departure)
    leases.nudge()
    await wait_until(lambda: leases.format == formats.NEWEST)
    assert REGISTRY.get_sample_value("dealerd_table_format") == formats.NEWEST
    with pytest.raises(asyncpg.RaiseError, match="stored in format 2"):
        await pool.execute(RELEASED_JOIN, "woken")
    assert running.cancel()
    await asyncio.gather(running, return_exceptions=True)


async def test_the_format_does_not_rise_past_an_older_replica_that_is_just_joining(pool):
    await pool.execute("INSERT INTO replicas VALUES ('new', 'infinity', false, 2)")
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    async with pool.acquire() as old, old.transaction():
        await old.execute(RELEASED_JOIN, "old")
        raising = asyncio.create_task(pool.execute("SELECT raise_room_format()"))
        await wait_until(lambda: pool.fetchval(waiting))
    await raising
    assert await pool.fetchval("TABLE room_format") == 1


async def test_quiet_facts_are_fenced_and_kept_until_the_next_entry(pool):
    await pool.execute(RELEASED_JOIN, "mine")
    journal = PostgresJournal(
        pool, pool, Generations("tables"), lambda: "mine", lambda _: None, Paces(100).journal
    )

    async def loaded():
        rows = await journal.load("t", 1)
        return len(rows.entries), rows.quiet_steps, rows.quiet

    await journal.reserve("t", 1)
    await journal.append(Append("t", 1, 0, b"entry", checkpoint=CheckpointRow(0, 0, b"state")))
    chosen = Append("t", 1, 1, quiet=b"chosen")
    await journal.append(chosen)
    await journal.append(Append("t", 1, 1, quiet_steps=1, quiet=b"withdrawn"))
    await journal.append(Append("t", 1, 1, quiet_steps=2))
    for late in (chosen, Append("t", 1, 1, b"entry without them")):
        with pytest.raises(Fenced):
            await journal.append(late)
    assert await loaded() == (0, 2, b"withdrawn")
    await journal.append(Append("t", 1, 1, b"entry", quiet_steps=2))
    assert await loaded() == (1, 0, None)
    await journal.aclose()
