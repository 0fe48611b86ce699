"""A table replica's start, on a database and a bus of its own."""

import asyncio

import asyncpg
import pytest
from structlog.testing import capture_logs

from dealerd.runtime.errors import CannotStart
from dealerd.runtime.serving import running
from dealerd_services.local_room.keyfiles import HOLDERS
from dealerd_services.local_room.ports import ReservedPorts
from dealerd_services.table import formats, main
from dealerd_services.table.replica.host import Host
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.settings import TableSettings

pytestmark = pytest.mark.long


@pytest.fixture
def settings(database_url, nats_url, keys):
    """Its peers never answer."""
    ports = ReservedPorts()
    peers = {f"{name}_address": ports.reserve(0) for name in ("dealer", "evaluator", "wallet")}
    own = {name: keys[name] for name, holders in HOLDERS.items() if "table" in holders}
    stores = {"database_url": database_url, "nats_url": nats_url}
    yield TableSettings(listen="127.0.0.1:0", drain_seconds=1, **stores, **peers, **own)
    ports.close()


async def test_it_takes_no_call_before_it_knows_the_rooms_format(settings):
    contexts = []

    def new_host(context, paces):
        contexts.append(context)
        return Host(context, paces)

    async def wire(server, settings):
        await main.wire(server, settings, new_host)
        assert contexts[0].leases.format == formats.NEWEST

    async with running("table", settings, wire) as server:
        assert not server.failed.is_set()


async def test_one_that_cannot_join_fails_and_never_listens(settings, monkeypatch):
    async def refuse(*_):
        raise asyncpg.RaiseError("the room is stored in a newer format")

    monkeypatch.setattr(Leases, "_renew", refuse)
    with pytest.raises(CannotStart, match="before it joined"):
        async with asyncio.timeout(60), running("table", settings, main.wire):
            pytest.fail("it listens, and would take the room's format for the oldest")


async def test_one_whose_database_is_slow_says_so_and_starts_once_it_answers(settings, monkeypatch):
    renew = Leases._renew

    async def stall(*arguments):
        if not any("a lease" in line["event"] for line in logs):
            raise TimeoutError
        return await renew(*arguments)

    monkeypatch.setattr(Leases, "_renew", stall)
    monkeypatch.setattr(main, "_QUIET_SECONDS", 0.05)
    with capture_logs() as logs:
        async with asyncio.timeout(60), running("table", settings, main.wire) as server:
            assert not server.failed.is_set()
