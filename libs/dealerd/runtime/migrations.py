"""Versioned changes to a service's schema, from its `migrations/NNN_name.sql` files."""

import asyncio
import itertools
import re
from importlib import resources

import asyncpg
import structlog
from asyncpg.pool import PoolConnectionProxy

from dealerd.runtime.errors import CannotStart

log = structlog.get_logger()

_FILE_NAME = re.compile(r"(\d{3})_\w+\.sql")
_PATIENCE_SECONDS = 3600
# Play queues behind a migration that waits for a lock, so it waits briefly, and then stands back.
_LOCK_TIMEOUT = "200ms"
_STAND_BACK_SECONDS = 1


def known_migrations(package: str) -> list[tuple[str, str]]:
    """The name and SQL of each, in order. The first is version 1."""
    folder = resources.files(package) / "migrations"
    names = sorted(file.name for file in folder.iterdir() if _FILE_NAME.fullmatch(file.name))
    if [int(name[:3]) for name in names] != list(range(1, len(names) + 1)):
        raise CannotStart(f"the migrations of {package} have a gap: install dealerd again")
    return [(name, (folder / name).read_text()) for name in names]


async def migrate(connection: PoolConnectionProxy, schema: str, package: str) -> None:
    """Apply all that are missing, or none. The connection's search path must be the schema."""
    known = known_migrations(package)
    for attempt in itertools.count():
        try:
            await _apply(connection, schema, known)
            break
        except asyncpg.LockNotAvailableError:
            if attempt % 30 == 0:
                log.warning("a migration waits for a long query, such as a backup", schema=schema)
            await asyncio.sleep(_STAND_BACK_SECONDS)


async def lock_migrations(connection: PoolConnectionProxy, schema: str) -> None:
    """Until the transaction ends, a service that starts on this schema waits."""
    await connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))",
        f"dealerd migrate {schema}",
        timeout=_PATIENCE_SECONDS,
    )


async def _apply(
    connection: PoolConnectionProxy, schema: str, known: list[tuple[str, str]]
) -> None:
    async with connection.transaction():
        await lock_migrations(connection, schema)
        await connection.execute(f"SET LOCAL lock_timeout = '{_LOCK_TIMEOUT}'")
        # IF NOT EXISTS would still need the right to create schemas, which the role may lack.
        if not await connection.fetchval("SELECT 1 FROM pg_namespace WHERE nspname = $1", schema):
            await connection.execute(f'CREATE SCHEMA "{schema}"')
        await connection.execute(
            """
            CREATE TABLE IF NOT EXISTS migrations (
                version integer PRIMARY KEY,
                name text NOT NULL,
                applied_at timestamptz NOT NULL DEFAULT now()
            )
            """
        )
        current = await connection.fetchval("SELECT coalesce(max(version), 0) FROM migrations")
        if current > len(known):
            raise CannotStart(
                f"the schema {schema} is at version {current}, and this dealerd knows only"
                f" {len(known)}: run the newer dealerd, or restore a backup"
            )
        for version, (name, sql) in enumerate(known[current:], current + 1):
            await connection.execute(sql, timeout=_PATIENCE_SECONDS)
            await connection.execute("INSERT INTO migrations VALUES ($1, $2)", version, name)
            log.info("migrating", schema=schema, migration=name)
