"""The examples, against a real room."""

import asyncio
import re
import shutil
import sys

import pytest

from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.client.bots import play_hands
from tests.support.club import FUNDS
from tests.support.tools import ROOT, need, run
from tests.support.waiting import wait_until

EXAMPLES = ROOT / "examples"


@pytest.fixture
async def against_bots(room, club, cleanup):
    """Runs a command that takes an address, a token, a table and a buy-in. Gives its output."""

    async def against_bots(game, *command, more=()):
        table_id, player = await club.table(game, max_buy_in=0), await club.player()
        cleanup.push_async_callback(club.manage, "CloseTable", table_id)
        cleanup.callback(
            asyncio.create_task(play_hands(await club.players(1), table_id, None)).cancel
        )
        output = await asyncio.to_thread(
            run, *command, room.address, room.token(player.id), table_id, 50_000, *more
        )
        hands = (await player.hands.ListHands(ListHandsRequest())).hands
        won = sum(
            p.finishing_stack - p.starting_stack
            for hand in hands
            for p in hand.players
            if p.player_id == player.id
        )
        assert await club.balance(player) == FUNDS + won
        return output, len(hands)

    return against_bots


@pytest.mark.parametrize("game", ["holdem", "anaconda"])
async def test_the_python_bot(against_bots, game):
    output, hands = await against_bots(game, sys.executable, EXAMPLES / "bot.py", more=[5])
    assert output.startswith(f"{hands} deals verified")
    assert hands >= 5
    assert len((EXAMPLES / "bot.py").read_text().splitlines()) < 40


@pytest.mark.long
async def test_the_typescript_bot_plays_20_hands(against_bots, tmp_path):
    folder = shutil.copytree(EXAMPLES / "typescript", tmp_path / "examples/typescript")
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    await asyncio.to_thread(run, "npm", "install", "--no-audit", "--no-fund", cwd=folder)
    await asyncio.to_thread(run, "npm", "run", "generate", cwd=folder)
    output, hands = await against_bots("horse", "node", folder / "build/bot.js", more=[20])
    assert output.startswith(f"{hands} hands played")
    assert hands >= 20


async def test_a_hand_with_grpcurl(against_bots):
    need("grpcurl")
    output, hands = await against_bots("holdem", "bash", EXAMPLES / "hand.sh")
    assert re.search(r"prompt \d+: (check|call)", output)
    assert hands >= 1


async def test_the_consumer_tallies_rake(room, club):
    table_id = await club.table(paused=True, rake=Rake(basis_points=500, no_flop_no_drop=False))
    await play_hands(
        await club.players(3), table_id, 8, on_seated=lambda _: club.manage("ResumeTable", table_id)
    )
    rake = sum(
        hand.rake
        for hand in (await club.staff.hands.ListHands(ListHandsRequest(table_id=table_id))).hands
    )

    async def tallied():
        return f"{table_id} {rake} PLAY" in await asyncio.to_thread(
            run, sys.executable, EXAMPLES / "rake.py", room.nats_url
        )

    assert await wait_until(tallied)
