"""The release's bot and verifier at today's bomb pots."""

import asyncio
import subprocess

import pytest

from dealerd.api.v1.hands_pb2 import ListHandsRequest
from dealerd.api.v1.tables_pb2 import BombPot
from dealerd.formats.proof_files import proof_to_json
from dealerd.formats.proofs import build_proof
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES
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


@pytest.mark.long
def test_the_released_verify_command_passes_every_kind_of_bomb_pot(release, memory_table, tmp_path):
    for game in BOMB_POTS.values():
        bomb_pot = BombPot(every=1, ante=20, boards=game.rules().board_count)
        table = memory_table(USUAL_GAMES[game.id], players=3, bomb_pot=bomb_pot)
        proof = build_proof(table.hand(table.finish().summary.number, "p1").updates, "p1")
        (tmp_path / f"{game.id}.json").write_text(proof_to_json(proof))
    command = [release / ".venv/bin/dealerd", "verify", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout.endswith(f"{len(BOMB_POTS)} verified, 0 failed\n"), done
