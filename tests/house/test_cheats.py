"""No cheat is verified, and each gets the verdict that docs/fairness.md gives it."""

from functools import cache

import pytest

from tests.house import cheats
from tests.house.cheats import CHEATS
from tests.simulation.fakes import KEYS


@cache
def script_of_cheat(name):
    return CHEATS[name][0]()


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_never_verified(judge, name):
    _, verdict, words = CHEATS[name]
    last = judge(script_of_cheat(name))[-1]
    assert last.verdict == verdict, last
    assert words in last.problem


@pytest.mark.parametrize(
    "honest",
    [
        lambda: cheats.played(hands=2).signed_again(),
        lambda: cheats.played(game="jacks-or-better"),
        lambda: cheats.with_second_hand_by(f"{cheats.NEW_KEY},{KEYS}"),
        lambda: cheats.with_last_receipt(),
        lambda: cheats.with_last_action(lambda request: [request]),
        lambda: cheats.timed_out_on_the_river()[0],
        lambda: cheats.with_snapshot_on_the_river()[0],
        lambda: cheats.with_the_end_missed(),
    ],
    ids=["plain", "redeal", "rotation", "receipt", "action", "timeout", "snapshot", "fetched"],
)
def test_the_same_play_without_the_cheat_is_verified(judge, honest):
    assert {(hand.verdict, hand.problem) for hand in judge(honest())} == {("verified", "")}
