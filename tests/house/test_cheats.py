"""No cheat is verified, and each gets the verdict that docs/fairness.md gives it."""

from functools import cache

import pytest

from tests.house.cheats import CHEATS
from tests.house.cheats.own_part import timed_out_on_the_river, with_last_action
from tests.house.cheats.plays import played
from tests.house.cheats.receipts import NEW_KEY, with_last_receipt, with_second_hand_by
from tests.house.cheats.result import pays_the_loser
from tests.house.cheats.stream import with_snapshot_on_the_river, with_the_end_missed
from tests.simulation.fakes import KEYS
from tests.support.club import told

PASSED = {"from_seat": 1, "to_seat": 2, "count": 53}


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
        lambda: played(hands=2).signed_again(),
        lambda: played(game="jacks-or-better"),
        lambda: with_second_hand_by(f"{NEW_KEY},{KEYS}"),
        lambda: with_last_receipt(),
        lambda: with_last_action(lambda request: [request]),
        lambda: timed_out_on_the_river()[0],
        lambda: with_snapshot_on_the_river()[0],
        lambda: with_the_end_missed(),
    ],
    ids=["plain", "redeal", "rotation", "receipt", "action", "timeout", "snapshot", "fetched"],
)
def test_the_same_play_without_the_cheat_is_verified(judge, honest):
    assert {(hand.verdict, hand.problem) for hand in judge(honest())} == {("verified", "")}


def test_a_hand_keeps_its_verdict_if_its_last_update_also_breaks_the_watch(judge):
    script = pays_the_loser()
    script.steps[script.place_of("hand_ended")].events.add().hand_shown.seat = 9
    assert judge(script)[0].verdict == "caught"


def test_an_amount_that_has_no_bytes_gets_a_verdict_in_a_fetched_hand(judge):
    script = with_the_end_missed()
    told(script.hands[1], "pot_awarded")[0].amount = -1
    assert [hand.verdict for hand in judge(script)] == ["caught"]


@pytest.mark.parametrize(
    "event",
    [{"board_dealt": {"run": 53}}, {"runs_agreed": {"runs": 53}}, {"cards_passed": PASSED}],
    ids=["run", "runs", "count"],
)
def test_a_room_cannot_fill_a_clients_memory_with_one_number(judge, event):
    script = played()
    script.steps[script.place_of("board_dealt")].events.add(**event)
    [hand] = judge(script)
    assert "the room told of 53 cards or boards" in hand.problem
