"""One replica's lease, on a database of its own."""

import asyncio

import asyncpg

from dealerd.runtime.migrations import migrate
from dealerd_services.table.replica.leases import Leases
from tests.support.waiting import wait_until


async def nothing(*_):
    pass


async def test_a_replica_that_is_swept_away_just_before_it_claims_shards_joins_again(database_url):
    swept = []

    class Stalling(Leases):
        async def _survey(self):
            takers = await super()._survey()
            if not swept:
                swept.append(await pool.fetchval("DELETE FROM replicas RETURNING id"))
            return takers

    settings = {"search_path": "tables"}
    async with asyncpg.create_pool(database_url, min_size=1, server_settings=settings) as pool:
        async with pool.acquire() as connection:
            await migrate(connection, "tables", "dealerd_services.table")
        leases = Stalling(pool, 3)
        running = asyncio.create_task(leases.run(nothing, nothing, nothing))
        await wait_until(lambda: running.done() or leases.epoch_of(0))
        assert running.cancel()
        assert swept != [leases.id]
        await asyncio.gather(running, return_exceptions=True)
