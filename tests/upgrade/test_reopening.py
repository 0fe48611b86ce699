"""Today's room reopens a table that the release closed, for the release's clients."""

import asyncio
import os
from asyncio.subprocess import PIPE
from pathlib import Path

import pytest

from dealerd.api.v1.admin_pb2 import GetRoomStatusRequest
from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.room_audit import audit_room
from tests.backups.databases import execute
from tests.support.club import Club
from tests.support.commands import dealerd
from tests.support.waiting import wait_until
from tests.upgrade.test_released_programs import run


async def start(release, *arguments):
    env = {**os.environ, "PYTHONPATH": f"{release}:{Path(__file__).parents[2]}"}
    command = [release / ".venv/bin/python", "-m", "tests.upgrade.closing", *arguments]
    return await asyncio.create_subprocess_exec(
        *command, cwd=release, env=env, stdin=PIPE, stdout=PIPE
    )


@pytest.mark.long
@pytest.mark.timeout(400)
async def test_a_table_that_the_release_closed_opens_without_its_journal(release, tmp_path):
    async def is_upgraded():
        return (await club.staff.admin.GetRoomStatus(GetRoomStatusRequest())).table_format > 1

    data = tmp_path / "room"
    printed, _ = await (await start(release, "close", data)).communicate()
    table_id, *player_ids = printed.decode().split()
    async with LocalRoom(data, fast=True) as room, Club(room) as club:
        await wait_until(is_upgraded)
        moved = await dealerd("archive", "--older-than", 0, "--data", data)
        assert "Moved 1 hand" in moved.stdout
        await execute(room.database_url, "DELETE FROM tables.journal")
        await club.manage("ReopenTable", table_id)

        tokens = [room.token(player_id) for player_id in player_ids]
        admin = room.token("boss", "admin")
        sitter = await start(release, "sit", room.address, tokens[0], admin, table_id)
        for _ in range(2):
            assert await sitter.stdout.readline() == b"1000\n"
            await club.manage("ReopenTable", table_id)
            sitter.stdin.write(b"\n")
        assert await sitter.wait() == 0

        bot = release / ".venv/bin/python", release, "bot.py", room.address
        said = await asyncio.gather(*(run(*bot, token, table_id, 1000, 2) for token in tokens))
        assert all(int(each.split()[0]) >= 2 for each in said), said
        hands = (await club.staff.hands.ListHands(ListHandsRequest(table_id=table_id))).hands
        assert [hand.number for hand in hands][-3:] == [3, 2, 1]
        assert (await audit_room(club.staff)).problems == []
