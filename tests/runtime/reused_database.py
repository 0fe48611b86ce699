"""A cheaper `database_url`, for tests that keep all they make in schemas of their own."""

import asyncpg
import pytest

from tests.support.servers import run_apart


@pytest.fixture(scope="session")
def reused_database(postgres):
    return run_apart(postgres.new_database())


@pytest.fixture
async def database_url(reused_database):
    """An empty database. Emptying one takes a fraction of the time to make and remove one."""
    connection = await asyncpg.connect(reused_database)
    schemas = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_|public$)'"
    for (schema,) in await connection.fetch(schemas):
        await connection.execute(f'DROP SCHEMA "{schema}" CASCADE')
    await connection.close()
    return reused_database
