"""Whole tournaments under the home games' options."""

import asyncio

import pytest

from dealerd.api.v1 import tournaments_pb2 as pb
from dealerd.client.bots import Tally, enter_tournament
from tests.support.club import RESHUFFLED
from tests.support.home_tables import IN_TURN, each_home_table
from tests.tournament.calls import create, last_view, problems

BLINDS = pb.BlindStructure(starting_stack=500, levels=[pb.BlindLevel(big_blind=40, hands=3)])


@pytest.mark.long
@each_home_table
async def test_bots_play_to_the_end_and_verify_each_hand(club, game, options):
    config = {"max_players": 5, "table_seats": 3, "structure": BLINDS}
    name = await create(club, game_id=game, options=IN_TURN | options, **config)
    tally = Tally()
    bots = [await enter_tournament(each, name, tally=tally) for each in await club.players(5)]
    await asyncio.gather(*(bot.play() for bot in bots))

    view = await last_view(club, name)
    assert (view.standings[0].stack, sum(each.prize for each in view.standings)) == (2500, 500)
    assert tally.problems == []
    assert tally.verified + tally.doubts[RESHUFFLED] == tally.hands > 0
    assert await problems(club, name) == []
