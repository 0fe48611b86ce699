"""A service's pool of PostgreSQL connections, confined to its own schema."""

import asyncio
import contextlib
import functools
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
import structlog
from asyncpg.transaction import Transaction

from dealerd.runtime.errors import CannotStart
from dealerd.runtime.migrations import migrate
from dealerd.runtime.outages import is_outage
from dealerd.runtime.settings import DatabaseSettings

log = structlog.get_logger()

if TYPE_CHECKING:
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Connection: TypeAlias = (
        asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    )
    _Base: TypeAlias = Any
    _BasePool: TypeAlias = Any
else:
    Pool = _BasePool = asyncpg.Pool
    Connection = _Base = asyncpg.Connection

_SERVER_SETTINGS = {
    # Compiling a plan costs more than any of our statements takes.
    "jit": "off",
    # A replica that is stopped in mid-transaction must not keep its locks.
    "idle_in_transaction_session_timeout": "4000",
}
_CLOSE_SECONDS = 2


def _hanging_up(method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    @functools.wraps(method)
    async def query(connection: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await method(connection, *args, **kwargs)
        except (TimeoutError, asyncio.CancelledError):
            connection.terminate()
            raise

    return query


class _Transaction(Transaction):
    __slots__ = ()

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> None:
        # The server rolls back by itself, and trying would hide the error or the cancellation.
        if error is None or not self._connection.is_closed():  # type: ignore[attr-defined]
            await super().__aexit__(kind, error, traceback)


class _ImpatientConnection(_Base):  # type: ignore[misc]
    """Hangs up on a query that is given up.

    asyncpg would wait for the server to confirm the cancellation, which a stopped one never does.
    """

    __slots__ = ()

    execute = _hanging_up(asyncpg.Connection.execute)
    executemany = _hanging_up(asyncpg.Connection.executemany)
    fetch = _hanging_up(asyncpg.Connection.fetch)
    fetchrow = _hanging_up(asyncpg.Connection.fetchrow)
    fetchval = _hanging_up(asyncpg.Connection.fetchval)

    def transaction(
        self, *, isolation: Any = None, readonly: bool = False, deferrable: bool = False
    ) -> Transaction:
        self._check_open()
        return _Transaction(self, isolation, readonly, deferrable)


class _ImpatientPool(_BasePool):  # type: ignore[misc]
    acquire_seconds: float

    def acquire(self, *, timeout: float | None = None) -> Any:
        return super().acquire(timeout=timeout or self.acquire_seconds)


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
) -> AsyncIterator[Pool]:
    """Wait for the database, apply `package`'s migrations to `schema`, and give a pool."""
    password = settings.database_password
    pool = _ImpatientPool(
        settings.database_url.get_secret_value(),
        password=password.get_secret_value() if password else None,
        min_size=0,
        max_size=settings.database_pool_size,
        max_queries=10_000_000,
        max_inactive_connection_lifetime=300,
        loop=None,
        connection_class=_ImpatientConnection,
        record_class=asyncpg.Record,
        reset=_keep_session,
        timeout=settings.database_timeout_seconds,
        command_timeout=settings.database_timeout_seconds,
        server_settings={
            **_SERVER_SETTINGS,
            "search_path": schema,
            "application_name": f"dealerd-{schema}",
            **(server_settings or {}),
        },
    )
    pool.acquire_seconds = settings.database_timeout_seconds
    await pool
    try:
        await _migrate_when_up(pool, schema, package, wait)
        yield pool
    finally:
        try:
            await asyncio.wait_for(pool.close(), _CLOSE_SECONDS)
        except Exception:
            pool.terminate()


async def ping_database(pool: Pool) -> None:
    await pool.execute("SELECT 1")


async def _migrate_when_up(pool: Pool, schema: str, package: str, wait: bool) -> None:
    attempts = 0
    while True:
        try:
            async with pool.acquire() as connection:
                return await migrate(connection, schema, package)
        except (asyncpg.PostgresError, asyncpg.InterfaceError, OSError, ValueError) as error:
            why = str(error).partition("\n")[0] or type(error).__name__
            if type(error) is ValueError:
                why = "the URL is malformed"  # the parser's own words may quote a password
            # A certificate that is wrong or missing is an OSError, but no wait will mend it.
            lasting = isinstance(error, ssl.SSLCertVerificationError | FileNotFoundError)
            if lasting or not (wait and is_outage(error)):
                raise CannotStart(
                    f"cannot set up the schema {schema} ({why}): check DEALERD_DATABASE_URL, and"
                    " that its role owns that schema or may create it"
                ) from None
            if attempts % 50 == 0:
                log.warning("waiting for the database of DEALERD_DATABASE_URL", error=why)
        attempts += 1
        await asyncio.sleep(0.1)
