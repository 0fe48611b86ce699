"""The release's bot and verifier at tables with the home games' options."""

import asyncio

import pytest

from dealerd.runtime.first_release import new_in_game
from tests.support.club import passive_action, table_config, told
from tests.support.home_tables import IN_TURN, each_home_table
from tests.upgrade.test_released_programs import run

HANDS = 6
ONLY_BETS = """
import asyncio, sys
from dealerd.client import Client

async def play(address, token, table_id):
    async with Client(address, token) as client:
        table = await client.sit(table_id, buy_in=1000)
        ended = []
        table.on_hand(ended.append)
        async for prompt in table.prompts():
            if len(ended) >= 3:
                break
            await (table.check() if prompt.can_check else table.call())
        await table.leave()
        print(all(hand.verified and hand.summary.showdown for hand in ended[:3]))

asyncio.run(play(*sys.argv[1:]))
"""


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


@pytest.mark.long
async def test_s6_a_released_program_that_only_checks_and_calls_plays_on(release, club, tmp_path):
    """It is the loop of the release's README."""
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/only_bets.py").write_text(ONLY_BETS)
    table_id = await club.table(options=IN_TURN)
    rival = await club.player()
    seat = await rival.sit(table_id, buy_in=1000)
    seat.on_prompt(lambda prompt: seat.act(passive_action(prompt)))
    token = club.room.token((await club.player()).id)
    async with asyncio.timeout(120):
        python = release / ".venv/bin/python"
        printed = await run(python, tmp_path, "only_bets.py", club.room.address, token, table_id)
    assert printed == "True\n"
