"""`dealerd audit` and `dealerd report` through an outage of the wallet."""

import asyncio

import pytest

from dealerd.runtime.errors import Unavailable
from dealerd_services.cli.common import clients
from dealerd_services.room_audit import audit_players
from dealerd_services.wallet import handlers
from tests.support.club import Club
from tests.support.commands import dealerd_in_process
from tests.support.in_process_room import InProcessRoom
from tests.support.waiting import wait_until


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

        async def all_are_counted():
            return (await audit_players(club.staff)).players == 3

        await wait_until(all_are_counted)
        staff = ("--address", room.address, "--token", room.token("boss", "admin"))

        async def printed():
            done = await asyncio.to_thread(dealerd_in_process, command, *staff)
            assert done.returncode == 0, done.stderr
            # A report begins with the time.
            return done.stdout.split("\n\n")[command == "report" :]

        whole = await printed()
        monkeypatch.setattr(handlers, "check_part_size", lambda _: 1)
        monkeypatch.setattr(handlers, f"{command}_part", fails_twice)
        monkeypatch.setattr(clients, "_IMPATIENT_SECONDS", 0)
        assert await printed() == whole
    assert cursors[1] == cursors[2] == cursors[3]
    assert cursors.count(None) == 1
