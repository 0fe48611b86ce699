"""Whatever alters a card, a chip or an action is never verified, though the house signs it."""

from functools import cache
from random import Random

import pytest

from dealerd.api.v1.events_pb2 import RESHUFFLE_CAUSE_REDEAL
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.client.bots import choose_action
from dealerd.poker.variants import GAMES
from tests.house.mutations import essence, mutated, mutations_of
from tests.house.python_client import judge_in_python
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable

UNLIKE_GAMES = ["holdem", "stud-hi-lo", "anaconda", "trees", "jacks-or-better"]


def stays_in(prompt, rng):
    action = choose_action(prompt, rng)
    return stays_in(prompt, rng) if action.fold else action


@cache
def hand_of(game):
    """Side pots, rake and a showdown. It ends with the update that ends the hand."""
    twice = any(getattr(phase, "board", 0) for phase in GAMES[game].phases)
    options = {"options": {"run_it_twice": "on"} if twice else {}, "rake": Rake(basis_points=500)}
    for seed in range(100):
        with MemoryTable(game, stacks=[90, 35, 90], seed=seed, **options) as table:
            table.turn()
            while not table.has_ended(1):
                table.play_randomly(stays_in)
            script = script_of(table)
        if all(each.cause == RESHUFFLE_CAUSE_REDEAL for each in script.told("reshuffled")):
            del script.steps[script.place_of("hand_ended") + 1 :]
            return script
    raise AssertionError


@pytest.fixture
def survivors(javascript):
    """The changes that either verifier lets pass."""
    judges = {"python": judge_in_python, "javascript": javascript.judge}

    def find(game, most):
        script = hand_of(game)
        for judge in judges.values():
            assert [hand.verdict for hand in judge(script)] == ["verified"]
        honest, mutations = essence(script), list(mutations_of(script))
        Random(game).shuffle(mutations)
        altered = 0
        for words, mutation in mutations[:most]:
            crooked = mutated(script, mutation)
            if essence(crooked) != honest:
                altered += 1
                for name, judge in judges.items():
                    if {hand.verdict for hand in judge(crooked)} == {"verified"}:
                        yield name, words
        assert altered > len(mutations[:most]) / 5

    return find


@pytest.mark.parametrize("game", UNLIKE_GAMES)
def test_a_sample_of_changes(survivors, game):
    assert list(survivors(game, most=40)) == []


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_every_change_of_unlike_games_and_a_sample_of_the_rest(survivors, game):
    assert list(survivors(game, most=None if game in UNLIKE_GAMES else 100)) == []
