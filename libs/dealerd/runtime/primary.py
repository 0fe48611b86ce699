"""Connections to whichever of a URL's hosts takes writes, and to no other."""

import asyncio
import contextlib
import functools
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from datetime import datetime
from typing import Any

import asyncpg
from asyncpg.connect_utils import SessionAttribute

from dealerd.runtime.database_url import parse_database_url
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.outages import is_outage
from dealerd.runtime.settings import DatabaseSettings

# How long a host has to itself before the next is tried as well.
_HEAD_START_SECONDS = 0.25

STANDBY_IS_MISSING = "commits wait for a synchronous standby"
# Whether a commit of this service has waited for one for $1 seconds.
IS_STUCK = """EXISTS (
    SELECT FROM pg_stat_activity
    WHERE wait_event = 'SyncRep' AND query_start < clock_timestamp() - $1 * interval '1 second'
        AND datname = current_database() AND application_name = current_setting('application_name')
)"""

# PgBouncer refuses most settings as start-up parameters. It clears a session that it lends again,
# unless it pools transactions, and then the mark of another client shows.
_BEGIN_SESSION = f"""
WITH before AS MATERIALIZED (SELECT current_setting('dealerd.in_use', true) AS in_use)
SELECT in_use = 'on' AS is_shared,
    current_setting('transaction_read_only')::bool AS is_read_only,
    {IS_STUCK} AS is_stuck,
    pg_postmaster_start_time() AS started_at,
    (SELECT count(set_config(name, value, false))
        FROM unnest($2::text[], $3::text[]) settings(name, value)
        WHERE in_use IS DISTINCT FROM 'on')
FROM before
"""


class NoPrimary(ConnectionError):
    """A server answers, but none takes writes."""


def is_lasting(error: BaseException) -> bool:
    """Whether no wait will mend a failure to connect, such as that of a wrong certificate."""
    wrong_file = isinstance(error, ssl.SSLCertVerificationError | FileNotFoundError)
    return wrong_file or not is_outage(error)


def describe(error: BaseException) -> str:
    if type(error) is ValueError:
        return "the URL is malformed"  # the parser's own words may quote a password
    return str(error).partition("\n")[0] or type(error).__name__


def _terminating(method: Callable[..., Awaitable[Any]]) -> Callable[..., Any]:
    @functools.wraps(method)
    async def query(connection: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await method(connection, *args, **kwargs)
        except (TimeoutError, asyncio.CancelledError):
            connection.terminate()
            raise
        except asyncpg.ReadOnlySQLTransactionError:
            connection.leave_server()
            connection.terminate()
            raise

    return query


class _TerminatingConnection(asyncpg.Connection):
    """A connection that is closed when a query on it times out, is cancelled or may not write.

    asyncpg would wait for the server to confirm a cancellation, which a stopped one never does.
    """

    __slots__ = ("leave_server",)

    leave_server: Callable[[], None]
    _transport: asyncio.Transport

    execute = _terminating(asyncpg.Connection.execute)
    executemany = _terminating(asyncpg.Connection.executemany)
    fetch = _terminating(asyncpg.Connection.fetch)
    fetchrow = _terminating(asyncpg.Connection.fetchrow)
    fetchval = _terminating(asyncpg.Connection.fetchval)

    @contextlib.asynccontextmanager
    async def transaction(self, **options: Any) -> AsyncIterator[None]:  # type: ignore[override]
        transaction = super().transaction(**options)
        await transaction.start()
        try:
            yield
        except BaseException:
            # Without a connection the server rolls back, and trying would hide the error.
            if not self.is_closed():
                await transaction.rollback()
            raise
        await transaction.commit()

    def cut(self) -> None:
        """End it as a network would. `terminate` is not safe under another task's query."""
        if not self.is_closed():
            self._transport.abort()

    def set_tcp_options(self, options: list[tuple[int, int, int]]) -> None:
        link = self._transport.get_extra_info("socket")
        if link is not None and link.family != socket.AF_UNIX:
            for option in options:
                link.setsockopt(*option)


class Primary:
    """Makes connections. Those that are open are all to one server: the last that it found."""

    def __init__(
        self, settings: DatabaseSettings, name: str, server_settings: Mapping[str, str]
    ) -> None:
        self._settings = settings
        self._name = name
        self._server_settings = {**server_settings, "dealerd.in_use": "on"}
        self._url = parse_database_url(settings.database_url.get_secret_value())
        self._last_host = 0
        self._started_at: datetime | None = None
        self._connections: list[_TerminatingConnection] = []

    async def connect(self) -> asyncpg.Connection:
        self._last_host, connection, started_at = await self._find()
        # The old primary may be silent, or not know yet that it has been replaced.
        if started_at != self._started_at:
            self._leave_server()
            self._started_at = started_at
        connection.leave_server = self._leave_server
        self._connections = [each for each in self._connections if not each.is_closed()]
        self._connections.append(connection)
        return connection

    def _leave_server(self) -> None:
        while self._connections:
            self._connections.pop().cut()

    async def _find(self) -> tuple[int, _TerminatingConnection, datetime]:
        """Try the hosts in order, the last good one first, and wait for none that is silent."""
        urls = self._url.host_urls
        untried = sorted(range(len(urls)), key=lambda host: host != self._last_host)
        tries: dict[asyncio.Task[tuple[_TerminatingConnection, datetime]], int] = {}
        errors: dict[int, BaseException] = {}
        try:
            while len(errors) < len(urls):
                if untried:
                    host = untried.pop(0)
                    tries[asyncio.create_task(self._try(urls[host]))] = host
                done, _ = await asyncio.wait(
                    tries, timeout=_HEAD_START_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    host = tries.pop(task)
                    if (error := task.exception()) is None:
                        return host, *task.result()
                    errors[host] = error
                if not done and not untried:
                    # While one host is silent, another may be promoted.
                    idle = errors.keys() - tries.values()
                    untried = [host for host in idle if not is_lasting(errors[host])]
        finally:
            for task in tries:
                task.cancel()
                task.add_done_callback(_discard)
        raise _summary(errors)

    async def _try(self, url: str) -> tuple[_TerminatingConnection, datetime]:
        password = self._settings.database_password
        seconds = self._settings.database_timeout_seconds
        async with asyncio.timeout(self._url.connect_seconds or seconds):
            # asyncpg reads the URL's certificate files each time, and so takes up renewed ones.
            connection = await asyncpg.connect(
                url,
                password=password.get_secret_value() if password else None,
                connection_class=_TerminatingConnection,
                command_timeout=seconds,
                target_session_attrs=SessionAttribute.any,
                server_settings={"application_name": self._name},
            )
            try:
                connection.leave_server = connection.terminate
                connection.set_tcp_options(self._url.tcp_options)
                return connection, await self._begin_session(connection)
            except BaseException:
                connection.terminate()
                raise

    async def _begin_session(self, connection: _TerminatingConnection) -> datetime:
        names, values = list(self._server_settings), list(self._server_settings.values())
        given_up_seconds = self._settings.database_timeout_seconds
        session = await connection.fetchrow(_BEGIN_SESSION, given_up_seconds, names, values)
        if session["is_shared"]:
            raise CannotStart(
                "DEALERD_DATABASE_URL names a pooler that shares sessions among clients:"
                " transaction mode is not supported, so use session mode or connect directly"
            )
        if session["is_read_only"]:
            raise NoPrimary("the server is a standby, or read-only")
        if session["is_stuck"]:
            # Each write that is given up keeps its server process, so more would fill the server.
            # Cancelling it instead would show others a commit that the standby lacks.
            raise NoPrimary(STANDBY_IS_MISSING)
        started_at: datetime = session["started_at"]
        return started_at


def _discard(task: asyncio.Task[tuple[_TerminatingConnection, datetime]]) -> None:
    if not task.cancelled() and task.exception() is None:
        task.result()[0].terminate()


def _summary(errors: Mapping[int, BaseException]) -> BaseException:
    """It is an outage if any host may yet become the primary."""
    if len(errors) == 1 or all(map(is_lasting, errors.values())):
        return errors[0]
    why = "; ".join(f"host {host + 1}: {describe(errors[host])}" for host in sorted(errors))
    answered = any(isinstance(each, NoPrimary | asyncpg.PostgresError) for each in errors.values())
    return NoPrimary(why) if answered else ConnectionError(why)
