"""A bot and a consumer of the release, beside a room of today that goes back in time."""

import asyncio
import contextlib
import sys
from pathlib import Path

import pytest

from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd.api.v1.tables_pb2 import Rake
from dealerd_services.cli.common.lists import collect
from dealerd_services.room_audit import audit_room
from tests.support.club import FUNDS, Club
from tests.support.in_process_room import InProcessRoom
from tests.support.standby import postgres_pair
from tests.support.streams import published_hands
from tests.support.waiting import wait_until

HANDS = 30


async def run(python, folder, example, *arguments):
    command = [python, folder / "examples" / example, *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        printed, _ = await process.communicate()
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    assert process.returncode == 0
    return printed.decode()


@pytest.mark.long
async def test_released_programs_keep_working_through_a_rewind(release, keys, nats_url):
    released = release / ".venv/bin/python", release
    todays = sys.executable, Path(__file__).parents[2]

    async def pause_after(count):
        await club.manage("ResumeTable", table_id)
        await wait_until(lambda: len(ended) >= count)
        await club.manage("PauseTable", table_id)
        await wait_until(lambda: watching.state.hand is None)

    async with (
        postgres_pair() as pair,
        InProcessRoom(keys, pair.url(), nats_url, lease_seconds=3, fast=False) as room,
        Club(room) as club,
        asyncio.timeout(300),
        asyncio.TaskGroup() as tasks,
    ):
        table_id = await club.table(
            paused=True, rake=Rake(basis_points=1000), timing={"pause_seconds": 0.2}
        )
        watching, ended = await club.staff.watch(table_id), []
        watching.on_hand(ended.append)
        players = await club.players(2)
        bots = [
            tasks.create_task(
                run(*released, "bot.py", room.address, room.token(each.id), table_id, 1000, HANDS)
            )
            for each in players
        ]
        await pause_after(2)
        await pair.hold_back()
        await pause_after(len(ended) + 3)
        await wait_until(lambda: has_published(nats_url, len(ended)))
        await pair.fail_over()
        await wait_until(lambda: watching.state.info.generation)
        await club.manage("ResumeTable", table_id)

        for printed in await asyncio.gather(*bots):
            assert int(printed.split()[0]) >= HANDS - 1, printed
        kept = await collect(club.staff.hands.ListHands, ListHandsRequest(), "hands")
        rake = sum(hand.rake for hand in kept)
        assert sum([await club.balance(each) for each in players]) == 2 * FUNDS - rake
        assert (await audit_room(club.staff)).problems == []

        # The released consumer misses nothing. Today's also takes back what was lost.
        async def tallies(program, amount):
            return await run(*program, "rake.py", nats_url) == f"{table_id} {amount} PLAY\n"

        ever = sum(hand.summary.rake for hand in ended)
        assert ever > rake
        await wait_until(lambda: tallies(released, ever))
        await wait_until(lambda: tallies(todays, rake))


async def has_published(nats_url, hands):
    return len(await published_hands(nats_url)) >= hands
