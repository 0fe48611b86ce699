"""The release's bot and verifier at a table of dealer's choice."""

import asyncio

import pytest

from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd.client.bots import Bot
from dealerd_services.cli.common.lists import collect
from tests.support.club import passive_action
from tests.support.mixes import mix_settings
from tests.upgrade.test_released_programs import run

HANDS = 6


@pytest.mark.long
async def test_a_released_bot_gets_the_first_game_and_plays_what_another_chose(release, room, club):
    table_id = await club.table("mix", **mix_settings("holdem, razz", choice=True))
    new, old = await club.players(2)
    table = await new.sit(table_id, 1000)
    await table.choose_game("razz")
    Bot(new, table, strategy=lambda prompt, _: passive_action(prompt))
    program = (release / ".venv/bin/python", release, "bot.py", room.address)
    async with asyncio.timeout(120):
        printed = await run(*program, room.token(old.id), table_id, 1000, HANDS)
    assert int(printed.split()[0]) >= HANDS, printed
    hands = await collect(club.staff.hands.ListHands, ListHandsRequest(table_id=table_id), "hands")
    games = [hand.game_id for hand in sorted(hands, key=lambda hand: hand.number)]
    assert games[:HANDS] == ["razz", "holdem"] * (HANDS // 2)
    await table.leave()
