"""The release's bot and verifier at tables with the home games' options."""

import asyncio

import pytest

from dealerd.runtime.first_release import new_in_game
from tests.support.club import table_config, told
from tests.support.home_tables import each_home_table
from tests.upgrade.test_released_programs import run

HANDS = 6


@each_home_table
def test_each_waits_for_the_end_of_an_upgrade(game, options):
    assert new_in_game(table_config(game, options=options), 2)
    assert not new_in_game(table_config(game), 2)


@pytest.mark.long
@each_home_table
async def test_the_released_bot_plays_on_and_verifies_each_hand(release, club, game, options):
    table_id = await club.table(game, options=options)
    watching, hands = await club.staff.watch(table_id), []
    watching.on_hand(hands.append)
    python, address = release / ".venv/bin/python", club.room.address
    bots = [
        run(python, release, "bot.py", address, club.room.token(each.id), table_id, 1000, HANDS)
        for each in await club.players(2)
    ]
    async with asyncio.timeout(120):
        for printed in await asyncio.gather(*bots):
            assert int(printed.split()[0]) >= HANDS, printed
    assert any(hand.summary.showdown for hand in hands)
    assert not any(told(hand.updates, "timed_out") for hand in hands)
