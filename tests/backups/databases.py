"""Looking into databases, and running commands on them."""

import contextlib
import os
import subprocess

import asyncpg

from tests.support.commands import DEALERD, dealerd
from tests.support.waiting import wait_until


@contextlib.asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def execute(url, sql):
    async with connected(url) as connection:
        await connection.execute(sql)


async def column(url, query):
    async with connected(url) as connection:
        return [row[0] for row in await connection.fetch(query)]


async def schemas(url):
    return await column(
        url, "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public|information_)'"
    )


async def on_database(url, *arguments):
    return await dealerd(*arguments, env={"DEALERD_DATABASE_URL": url})


def refusal(done):
    """One sentence, and no traceback."""
    [sentence] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, sentence[:9]) == (1, "", "dealerd: ")
    return sentence


@contextlib.contextmanager
def started_on(url, *arguments):
    command, env = [*DEALERD, *map(str, arguments)], {**os.environ, "DEALERD_DATABASE_URL": url}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


async def blocked_backend(url):
    waiting = """
        SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'
    """
    [pid] = await wait_until(lambda: column(url, waiting), "a wait for the lock", seconds=90)
    return pid
