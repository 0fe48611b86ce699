"""The fixtures that all areas share."""

import contextlib
import os
from unittest import mock

import pytest

from dealerd.runtime.channels import open_channel
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import PeerSettings
from dealerd.runtime.tokens import Role, mint_token
from dealerd_services.local_room import supervisor as supervising
from dealerd_services.local_room.keyfiles import PEER_SECRETS, SIGNING_KEY, KeyFiles
from dealerd_services.local_room.services import service_child
from tests.support.club import Club
from tests.support.in_process_room import in_process
from tests.support.memory_table import MemoryTable
from tests.support.servers import NatsServer, PostgresServer, in_memory, run_apart, supervised


@pytest.fixture(scope="session")
def postgres():
    with supervised(in_memory()) as parts:
        server = PostgresServer(*parts)
        yield server
    server.cluster.close()


@pytest.fixture
def database_url(postgres):
    """An empty database, which lasts until the next test asks for one."""
    return run_apart(postgres.next_database())


@pytest.fixture
def nats_server():
    """One for each test, since the streams have fixed names. It starts in milliseconds."""
    with supervised() as parts:
        server = NatsServer(*parts)
        with mock.patch.object(supervising, "_POLL_SECONDS", 0.004):
            run_apart(server.process.ready())
        yield server


@pytest.fixture
def nats_url(nats_server):
    return nats_server.url


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    files = KeyFiles(tmp_path_factory.mktemp("keys"))
    files.generate()
    return files


@pytest.fixture(scope="session")
def token(keys):
    """Mints for the services that `run_service` and `spawn_service` start."""

    def mint(subject, *roles, **options):
        return mint_token(keys[SIGNING_KEY], subject, roles or (Role.PLAYER,), **options)

    return mint


@pytest.fixture
async def cleanup():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def channel_to(cleanup):
    def channel_to(address, *tls):
        channel = open_channel(address, *tls)
        cleanup.push_async_callback(channel.close)
        return channel

    return channel_to


@pytest.fixture
def peer(keys, cleanup):
    """`peer("table", "wallet", address)` calls the wallet as the table service does."""

    def peer(caller, callee, address):
        secrets = {name: keys[name] for name in PEER_SECRETS}
        settings = PeerSettings(**secrets, **{f"{callee}_address": address})
        opened = Peer(settings, caller, callee)
        cleanup.push_async_callback(opened.close)
        return opened

    return peer


@pytest.fixture
async def run_service(keys, cleanup):
    """Runs a service in this process until the test ends, with its keys and these settings."""

    async def run_service(name, **settings):
        return await cleanup.enter_async_context(in_process(name, keys, **settings))

    return run_service


@pytest.fixture
def quick_polls(monkeypatch):
    """Services in this process soon hear of bans, links and visitors.

    Not for a test that something holds at once, which this could pass by a poll.
    """
    monkeypatch.setattr("dealerd.runtime.standings_feeds._POLL_SECONDS", 0.05)
    monkeypatch.setattr("dealerd_services.table.roster.reporter._REPORT_SECONDS", 0.05)


@pytest.fixture
def spawn_service(keys):
    """The same as a supervised process. Gives its `Child` once that is ready."""
    with supervised() as (folder, ports, supervisor):

        async def spawn_service(name, *, wait=True, **settings):
            env = {**os.environ, **keys.environment(name)}
            for setting, value in settings.items():
                env.pop(f"DEALERD_{setting.upper()}_FILE", None)
                env[f"DEALERD_{setting.upper()}"] = str(value)
            log = folder / f"{name}-{len(supervisor.children)}.log"
            address = settings.get("listen") or ports.reserve()
            child = supervisor.adopt(service_child(name, address, env, ports, log))
            if wait:
                await child.ready()
            return child

        yield spawn_service


@pytest.fixture(scope="module")
def room(shared_room):
    """A fast room that many tests share: use your own players and tables, and break nothing.

    A file may put a room of its own in its place.
    """
    return shared_room


@pytest.fixture
async def club(room):
    """This test's own players and tables in the shared room."""
    async with Club(room) as club:
        yield club


@pytest.fixture
def memory_table():
    """Makes a `MemoryTable`."""
    with contextlib.ExitStack() as tables:
        yield lambda *game, **options: tables.enter_context(MemoryTable(*game, **options))
