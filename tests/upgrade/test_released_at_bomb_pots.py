"""The release's bot and verifier at today's bomb pots."""

import asyncio

import pytest

from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd.api.v1.tables_pb2 import BombPot
from dealerd_services.cli.common.lists import collect
from tests.upgrade.test_released_programs import run

HANDS = 6


@pytest.mark.long
@pytest.mark.parametrize(("game", "boards"), [("holdem", 1), ("pineapple", 2), ("omaha-hi-lo", 2)])
async def test_a_released_bot_plays_bomb_pots_and_verifies_them(release, room, club, game, boards):
    table_id = await club.table(game, bomb_pot=BombPot(every=2, ante=20, boards=boards))
    program = (release / ".venv/bin/python", release, "bot.py", room.address)
    players = await club.players(2)
    async with asyncio.timeout(120):
        printed = await asyncio.gather(
            *(run(*program, room.token(each.id), table_id, 1000, HANDS) for each in players)
        )
    assert all(int(line.split()[0]) >= HANDS for line in printed), printed
    hands = await collect(club.staff.hands.ListHands, ListHandsRequest(table_id=table_id), "hands")
    assert sum(hand.game_id.endswith("bomb-pot") and hand.showdown for hand in hands) >= HANDS // 2
