"""What audits and reports share to read a ledger of any size, a bounded part in each call.

The ledger is append-only. So once the postings that were under way at the first call have
committed, all that lies before that call stays as it is, and the parts fit together during play.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Final

from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.wallet.refusals import LedgerRewound
from dealerd_services.wallet.store import LONG_SECONDS, snapshot

LARGEST_PART: Final = 50_000

_POSTING: Final = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'wallet.accounts'::regclass AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_POLL_SECONDS: Final = 0.01
# A hash or merge join would read a whole table or index for each part.
BY_INDEX: Final = """
    SET LOCAL enable_seqscan = off;
    SET LOCAL enable_hashjoin = off;
    SET LOCAL enable_mergejoin = off;
    SET LOCAL jit = off
"""


def check_part_size(requested: int) -> int:
    if requested < 0:
        raise InvalidArgument("part_size may not be negative", field="part_size")
    return min(requested, LARGEST_PART)


async def await_postings(pool: Pool) -> None:
    """Returns once every posting that is under way now has ended.

    A posting takes its time and sequence number under the accounts' locks, and commits later.
    """
    under_way = {row[0] for row in await pool.fetch(_POSTING)}
    async with asyncio.timeout(LONG_SECONDS):
        while under_way:
            await asyncio.sleep(_POLL_SECONDS)
            under_way &= {row[0] for row in await pool.fetch(_POSTING)}


async def current_generation(database: Pool | Connection) -> int:
    generation: int = await database.fetchval("SELECT generation FROM wallet.lineage")
    return generation


@contextlib.asynccontextmanager
async def part_snapshot(pool: Pool, generation: int) -> AsyncIterator[Connection]:
    """A snapshot whose queries read only the rows that they are about."""
    async with snapshot(pool) as connection:
        if await current_generation(connection) != generation:
            raise LedgerRewound("the ledger has gone back in time meanwhile: start again")
        await connection.execute(BY_INDEX)
        yield connection
