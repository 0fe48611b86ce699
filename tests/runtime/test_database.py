"""Migrations and the pool, on real PostgreSQL."""

import asyncio
import contextlib
import os
import signal

import asyncpg
import pytest

from dealerd.runtime.database import Pool, open_database
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.outages import is_outage
from dealerd.runtime.settings import DatabaseSettings
from tests.support.waiting import wait_until

FIRST = "CREATE TABLE chips (count integer); INSERT INTO chips VALUES (1)"
SECOND = "UPDATE chips SET count = count + 10"


@pytest.fixture
def release(migrations_package, database_url):
    """Opens the database as a version of dealerd that knows these migrations."""

    def release(*migrations, **settings):
        chosen = DatabaseSettings(**{"database_url": database_url, **settings})
        return open_database(chosen, "cage", migrations_package(*migrations))

    return release


async def chips(opening):
    async with opening as pool:
        return [row["count"] for row in await pool.fetch("SELECT count FROM cage.chips")]


async def test_replicas_that_start_together_migrate_once(release):
    assert await asyncio.gather(*(chips(release(FIRST)) for _ in range(4))) == [[1]] * 4
    assert await asyncio.gather(*(chips(release(FIRST, SECOND)) for _ in range(4))) == [[11]] * 4


async def test_a_migration_that_meets_a_backup_lets_play_go_on_and_waits_for_it(release):
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'chips'::regclass"
    async with release(FIRST) as pool:
        async with pool.acquire() as backup, backup.transaction():
            await backup.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            await backup.execute("LOCK chips IN ACCESS SHARE MODE")
            upgrade = asyncio.create_task(
                chips(release(FIRST, "ALTER TABLE chips ADD colour text"))
            )
            await wait_until(lambda: pool.fetchval(waiting))
            await pool.execute("UPDATE chips SET count = 7")
            assert not upgrade.done()
        assert await upgrade == [7]


async def test_a_newer_schema_is_refused(release):
    await chips(release(FIRST, SECOND))
    with pytest.raises(CannotStart, match="at version 2, and this dealerd knows only 1"):
        await chips(release(FIRST))


async def test_a_failed_upgrade_changes_nothing(release):
    await chips(release(FIRST))
    with pytest.raises(CannotStart, match="division by zero"):
        await chips(release(FIRST, SECOND, "SELECT 1 / 0"))
    assert await chips(release(FIRST)) == [1]


async def test_a_wrong_password_is_named_and_not_shown(release):
    with pytest.raises(CannotStart, match="password authentication failed") as error:
        await chips(release(FIRST, database_password="not-this-one"))
    assert "not-this-one" not in str(error.value)


async def test_a_malformed_url_is_not_quoted(release):
    with pytest.raises(CannotStart, match="malformed") as error:
        await chips(release(FIRST, database_url="postgresql://127.0.0.1:hunter2/cage"))
    assert "hunter2" not in str(error.value)


async def test_a_query_that_hangs_is_an_outage_and_the_pool_goes_on(release):
    async with release(FIRST, database_pool_size=2) as pool:
        for _ in range(3):
            with pytest.raises(TimeoutError) as hung:
                async with pool.acquire() as connection, connection.transaction():
                    await connection.execute("SELECT pg_sleep(5)", timeout=0.02)
            assert is_outage(hung.value)
        with pytest.raises(asyncpg.UndefinedTableError) as bug:
            await pool.execute("SELECT FROM nowhere")
        assert not is_outage(bug.value)


@contextlib.asynccontextmanager
async def stopped_backend(pool):
    """Stops the server's process behind the pool's next connection, with its socket open."""
    process = await pool.fetchval("SELECT pg_backend_pid()")
    os.kill(process, signal.SIGSTOP)
    try:
        yield process
    finally:
        os.kill(process, signal.SIGCONT)


async def test_a_query_to_a_stopped_server_is_given_up_with_its_connection(release):
    # No timeout of the pool's could end the wait for the server to confirm a cancellation.
    async with release(FIRST, database_timeout_seconds=3600) as pool:
        async with stopped_backend(pool) as process:
            with pytest.raises(TimeoutError):
                await pool.fetchval("SELECT 1", timeout=0.02)
            assert await pool.fetchval("SELECT pg_backend_pid()") != process

        async with stopped_backend(pool) as process:
            with pytest.raises(TimeoutError):
                async with pool.acquire() as connection, asyncio.timeout(0.02):
                    await connection.execute("SELECT 1")
            assert await pool.fetchval("SELECT pg_backend_pid()") != process


async def test_a_transaction_that_fails_or_is_cancelled_changes_nothing(release):
    async with release(FIRST) as pool:
        with pytest.raises(KeyError):  # noqa: PT012
            async with pool.acquire() as connection, connection.transaction():
                await connection.execute(SECOND)
                raise KeyError
        with pytest.raises(TimeoutError):  # noqa: PT012
            async with (
                pool.acquire() as connection,
                asyncio.timeout(None) as deadline,
                connection.transaction(),
            ):
                await connection.execute(SECOND)
                deadline.reschedule(0)
                await connection.execute("SELECT pg_sleep(0.1)")
        async with pool.acquire() as connection, connection.transaction():
            await connection.execute(SECOND)
        assert await pool.fetchval("SELECT count FROM chips") == 11


async def test_the_wait_for_a_free_connection_is_bounded(database_url):
    async with asyncpg.create_pool(database_url, min_size=1, max_size=1) as full, full.acquire():
        with pytest.raises(TimeoutError):
            await Pool(full, acquire_seconds=0.02).fetchval("SELECT 1")
