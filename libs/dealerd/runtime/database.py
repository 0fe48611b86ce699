"""A service's pool of PostgreSQL connections, confined to its own schema."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import asyncpg
import structlog
from asyncpg.pool import PoolAcquireContext, PoolConnectionProxy

from dealerd.runtime.errors import CannotStart
from dealerd.runtime.migrations import migrate
from dealerd.runtime.primary import (
    IS_STUCK,
    STANDBY_IS_MISSING,
    NoPrimary,
    Primary,
    describe,
    is_lasting,
)
from dealerd.runtime.settings import DatabaseSettings

log = structlog.get_logger()

Connection: TypeAlias = PoolConnectionProxy

_SERVER_SETTINGS = {
    # Compiling a plan costs more than any of our statements takes.
    "jit": "off",
    # A replica that is stopped in mid-transaction must not keep its locks.
    "idle_in_transaction_session_timeout": "4000",
}
_CLOSE_SECONDS = 2

# It writes nothing, since each commit that waits for a standby holds a server process until then.
_WRITES_WORK = f"""
SELECT current_setting('transaction_read_only')::bool AS is_read_only, {IS_STUCK} AS is_stuck
"""
_STUCK_SECONDS = 2


class Pool:
    """asyncpg's pool, with a bound on the wait for a free connection."""

    def __init__(self, pool: asyncpg.Pool, acquire_seconds: float) -> None:
        self._pool = pool
        self._acquire_seconds = acquire_seconds

    def acquire(self) -> PoolAcquireContext:
        """A connection for an `async with` block. If awaited instead, it must be released."""
        return self._pool.acquire(timeout=self._acquire_seconds)

    async def release(self, connection: Connection) -> None:
        await self._pool.release(connection)

    async def execute(self, query: str, *args: object, timeout: float | None = None) -> str:
        async with self.acquire() as connection:
            return await connection.execute(query, *args, timeout=timeout)

    async def executemany(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        async with self.acquire() as connection:
            await connection.executemany(query, rows)

    async def fetch(
        self, query: str, *args: object, timeout: float | None = None
    ) -> list[asyncpg.Record]:
        async with self.acquire() as connection:
            return await connection.fetch(query, *args, timeout=timeout)

    async def fetchrow(
        self, query: str, *args: object, timeout: float | None = None
    ) -> asyncpg.Record | None:
        async with self.acquire() as connection:
            return await connection.fetchrow(query, *args, timeout=timeout)

    async def fetchval(self, query: str, *args: object, timeout: float | None = None) -> Any:
        async with self.acquire() as connection:
            return await connection.fetchval(query, *args, timeout=timeout)


async def _keep_session(_connection: object) -> None:
    """Resetting a session on release costs a round trip, and no service changes its session."""


@contextlib.asynccontextmanager
async def open_database(
    settings: DatabaseSettings,
    schema: str,
    package: str,
    *,
    server_settings: Mapping[str, str] | None = None,
    wait: bool = True,
    on_connect: Callable[[Connection], Awaitable[object]] | None = None,
) -> AsyncIterator[Pool]:
    """Wait for the database, apply `package`'s migrations to `schema`, and give a pool.

    The pool lends no connection that `on_connect` has not passed.
    """
    migrated = False

    async def prepare(connection: Any) -> None:
        if migrated and on_connect is not None:
            await on_connect(connection)

    session = {**_SERVER_SETTINGS, "search_path": schema, **(server_settings or {})}
    primary = Primary(settings, f"dealerd-{schema}", session)
    connections = await asyncpg.create_pool(
        connect=lambda *_url, **_defaults: primary.connect(),
        min_size=0,
        max_size=settings.database_pool_size,
        max_queries=10_000_000,
        max_inactive_connection_lifetime=300,
        init=prepare,
        reset=_keep_session,
    )
    pool = Pool(connections, settings.database_timeout_seconds)
    try:
        await _migrate_when_up(pool, schema, package, wait)
        migrated = True
        if on_connect is not None:
            await connections.expire_connections()
        yield pool
    finally:
        try:
            await asyncio.wait_for(connections.close(), _CLOSE_SECONDS)
        except Exception:
            connections.terminate()


async def ping_database(pool: Pool) -> None:
    """Raises unless writes can work."""
    async with pool.acquire() as connection:
        [state] = await connection.fetch(_WRITES_WORK, _STUCK_SECONDS)
        if state["is_read_only"]:
            connection.leave_server()  # type: ignore[attr-defined]
            connection.terminate()
            raise NoPrimary("the server has become read-only")
    if state["is_stuck"]:
        raise ConnectionError(STANDBY_IS_MISSING)


async def _migrate_when_up(pool: Pool, schema: str, package: str, wait: bool) -> None:
    attempts = 0
    while True:
        try:
            async with pool.acquire() as connection:
                return await migrate(connection, schema, package)
        except (asyncpg.PostgresError, asyncpg.InterfaceError, OSError, ValueError) as error:
            why = describe(error)
            if is_lasting(error) or not wait:
                raise CannotStart(
                    f"cannot set up the schema {schema} ({why}): check DEALERD_DATABASE_URL, and"
                    " that its role owns that schema or may create it"
                ) from None
            if attempts % 50 == 0:
                log.warning("waiting for the database of DEALERD_DATABASE_URL", error=why)
        attempts += 1
        await asyncio.sleep(0.1)
