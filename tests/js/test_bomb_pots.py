"""The JavaScript engine and reducer at bomb pots, held to the Python ones."""

import json
import random
from pathlib import Path

import pytest

from dealerd.api.v1.tables_pb2 import BombPot
from dealerd.poker import Limit
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES
from tests.js.node import node_serving
from tests.js.recording import RecordingTable
from tests.js.scripted_hands import ScriptedHand
from tests.js.test_poker import holdem_terms, sizes, so_far_in_both
from tests.js.test_reducers import check, play_hand


@pytest.fixture(scope="module")
def node():
    with node_serving(Path(__file__).with_name("poker.js")) as call:
        yield call


@sizes(1, 30)
def test_hands_give_the_same_prompts_events_and_refusals(node, count):
    for game in BOMB_POTS.values():
        for seed in range(count):
            rng = random.Random(f"{game.id} {seed}")
            limit = rng.choice(list(Limit))
            hand = ScriptedHand(rng, USUAL_GAMES[game.id], limit, bomb_pot=game).play()
            assert json.loads(node("play", hand.script)) == hand.results, (game.id, seed)


@pytest.mark.long
def test_both_reducers_and_the_snapshots_keep_two_boards_apart():
    bomb_pot = BombPot(every=1, ante=20, boards=2)
    with RecordingTable("omaha-hi-lo", stacks=[15, 300, 200], bomb_pot=bomb_pot) as table:
        table.finish()
        play_hand(table)
        with node_serving(Path(__file__).with_name("reducers.js")) as reducers:
            check(reducers, table)


def test_a_hand_so_far_has_words_for_each_board(node):
    deal = [["As", "2s", "Kd", "Kh", "9c"], [["3c", "4d", "8h"], ["Ks", "Qd", "Qh"]]]
    [words] = so_far_in_both(node, "omaha-5-double-bomb-pot", {"hi_lo": "on"}, [deal])
    assert [(each.run, each.description.split(",")[0]) for each in words] == [
        *((0, "Pair of kings"), (0, "Eight low"), (1, "Full house"), (1, "No low"))
    ]


@pytest.mark.parametrize("bomb_pot", [{"ante": "20"}, {"every": 2, "ante": "20", "boards": 3}])
def test_a_bomb_pot_of_a_newer_room_is_unknown_and_not_wrong(node, bomb_pot):
    config, started = holdem_terms()
    hand = (config | {"bombPot": bomb_pot}, started)
    assert json.loads(node("rules", [hand])) == ["UnknownRules"]
