"""The release's client at a table whose players are asked about new terms (C8)."""

import asyncio

import pytest

from dealerd.api.v1.tables_pb2 import Rake
from tests.support.club import table_config
from tests.upgrade.test_released_programs import run

PROGRAM = """
import asyncio, sys
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_SITTING_OUT
from dealerd.client import Client
from dealerd.client.bots import Bot

async def main(address, token, table_id):
    async with Client(address, token) as client:
        table, hands = await client.sit(table_id, 500), []
        table.on_hand(hands.append)
        bot = Bot(client, table)
        bot.hold()
        playing = asyncio.create_task(bot.play())
        await table.add_chips(500)  # By then the bot has had its first look at the seat.
        await table.wait_until(lambda: table.seat.status == SEAT_STATUS_SITTING_OUT)
        bot.release()
        await playing
        print(len(hands), sum(hand.verified for hand in hands))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.long
@pytest.mark.parametrize("in_a_hand", [True, False])
async def test_its_bots_agree_when_a_hand_ends_and_no_sooner(release, club, tmp_path, in_a_hand):
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/asked.py").write_text(PROGRAM)
    table_id = await club.table(paused=True)
    watching, ended = await club.staff.watch(table_id), []
    watching.on_hand(ended.append)
    config = table_config("holdem", rake=Rake(basis_points=1000), timing={"absence_seconds": 3})

    async def ask():
        await watching.wait_until(
            lambda: sum(seat.stack for seat in watching.state.seats.values()) == 2000
        )
        if in_a_hand:
            await club.manage("ResumeTable", table_id)
            await watching.wait_until(lambda: watching.state.hand)
        await club.manage("UpdateTable", table_id, config=config, ask_players=True)
        await club.manage("ResumeTable", table_id)
        await watching.wait_until(lambda: len(ended) >= 3 or not watching.state.seats)
        await club.manage("CloseTable", table_id)

    program = release / ".venv/bin/python", tmp_path, "asked.py", club.room.address
    tokens = [club.room.token(player.id) for player in await club.players(2)]
    async with asyncio.timeout(120):
        _, *printed = await asyncio.gather(ask(), *(run(*program, t, table_id) for t in tokens))
    for hands, verified in (map(int, each.split()) for each in printed):
        assert hands >= 3 if in_a_hand else hands == 0, printed
        assert verified == hands
