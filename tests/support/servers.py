"""PostgreSQL and nats-server for tests, run as the local room runs them."""

import asyncio
import contextlib
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from dealerd_services.local_room.nats import nats_url, prepare_nats
from dealerd_services.local_room.ports import ReservedPorts
from dealerd_services.local_room.postgres import Postgres
from dealerd_services.local_room.supervisor import Supervisor, halt

_MEMORY = Path("/dev/shm")
_SPARE_BYTES = 4 * 1024**3


def in_memory():
    """A folder in which files are quick to make and delete, if there is one with room to spare."""
    is_usable = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > _SPARE_BYTES
    return _MEMORY if is_usable else None


@contextlib.contextmanager
def supervised(parent=None):
    """A temporary folder, ports and a supervisor, which are all gone afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix="dealerd-test-", dir=parent) as folder,
        contextlib.closing(ReservedPorts()) as ports,
        contextlib.closing(Supervisor()) as supervisor,
    ):
        try:
            yield Path(folder), ports, supervisor
        finally:
            halt(supervisor.children, kill=True)


class PostgresServer:
    def __init__(self, folder, ports, supervisor):
        self.cluster = Postgres(folder / "postgres", ports.reserve(), secrets.token_hex(16))
        self.process = self.cluster.prepare(folder / "postgres.log", throwaway=True)
        self.process.command.append("--fsync=off")
        supervisor.adopt(self.process)
        self._last_url = None

    async def next_database(self):
        """Drops the one before, so that its pages are never written out."""
        url = await self.new_database()
        last, self._last_url = self._last_url, url
        if last:
            name = urlsplit(last).path.removeprefix("/")
            await _execute(self.cluster.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")
        return url

    async def new_database(self):
        await self.process.start()
        name = f"test_{secrets.token_hex(6)}"
        await _execute(self.cluster.url("postgres"), f"CREATE DATABASE {name}")
        return self.cluster.url(name)


class NatsServer:
    def __init__(self, folder, ports, supervisor):
        address, password = ports.reserve(), secrets.token_hex(16)
        self.url = nats_url(address, password)
        self.process = prepare_nats(folder / "nats", address, password, folder / "nats.log")
        supervisor.adopt(self.process)


async def never_sync(database_url):
    """Commits still outlast any process, though not the machine."""
    await _execute(database_url, "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")


async def _execute(database_url, *statements):
    connection = await asyncpg.connect(database_url)
    try:
        for statement in statements:
            await connection.execute(statement)
    finally:
        await connection.close()


def run_apart(coroutine):
    """Run it on a loop of its own, and leave the loop that pytest-asyncio has set alone."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)
