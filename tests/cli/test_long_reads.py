"""`dealerd audit` and `dealerd report` through an outage of the wallet."""

import asyncio

import pytest

from dealerd.runtime.errors import Unavailable
from dealerd_services.cli.common import clients
from dealerd_services.wallet import handlers
from tests.support.club import Club
from tests.support.commands import dealerd_in_process
from tests.support.in_process_room import InProcessRoom


@pytest.mark.long
@pytest.mark.parametrize("command", ["audit", "report"])
async def test_it_goes_on_from_the_part_that_failed(
    command, keys, database_url, nats_url, monkeypatch
):
    read_part = getattr(handlers, f"{command}_part")
    cursors = []

    async def fails_twice(*arguments):
        cursors.append(arguments[-1])
        if len(cursors) in (2, 3):
            raise Unavailable("the wallet is down")
        return await read_part(*arguments)

    async with InProcessRoom(keys, database_url, nats_url) as room, Club(room) as club:
        await club.players(3)
        staff = ("--address", room.address, "--token", room.token("boss", "admin"))

        async def printed():
            done = await asyncio.to_thread(dealerd_in_process, command, *staff)
            assert done.returncode == 0, done.stderr
            # A report's first line has the time.
            return done.stdout.splitlines()[command == "report" :]

        whole = await printed()
        monkeypatch.setattr(handlers, "check_part_size", lambda _: 1)
        monkeypatch.setattr(handlers, f"{command}_part", fails_twice)
        monkeypatch.setattr(clients, "_IMPATIENT_SECONDS", 0)
        assert await printed() == whole
    assert cursors[1] == cursors[2] == cursors[3]
    assert cursors.count(None) == 1
