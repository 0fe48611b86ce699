"""Sections P, S and C of the rules, by their worked examples."""

import pytest

from dealerd.poker import Rake
from dealerd.poker.events import (
    HandMucked,
    HandShown,
    PotAwarded,
    RakeTaken,
    RoundEnded,
    UncalledReturned,
)
from tests.poker.scripts import DEEP, Scripted, rules_of

HOLDEM = rules_of()
ACES, KINGS, QUEENS, DRY = "As Ah", "Ks Kh", "Qs Qh", "2c 7d 9h Jc 3s"


def last_pots(hand):
    return [(pot.amount, set(pot.contenders)) for pot in hand.of_kind(RoundEnded)[-1].pots]


def winnings(hand):
    won = dict.fromkeys(sorted(hand.hand.players), 0)
    for award in hand.of_kind(PotAwarded):
        won[award.seat] += award.amount
    return list(won.values())


@pytest.mark.parametrize(
    ("cards", "won"), [((ACES, KINGS, QUEENS), [30, 20, 0]), ((KINGS, ACES, QUEENS), [0, 50, 0])]
)
def test_e33_a_side_pot(cards, won):
    hand = Scripted(HOLDEM, [10, 20, 20], "raise 20, call, call", cards=cards, board=DRY)
    assert (last_pots(hand), winnings(hand)) == ([(30, {1, 2, 3}), (20, {2, 3})], won)


def test_e34_layers_collect_from_those_who_folded():
    hand = Scripted(HOLDEM, [25, 60, DEEP, DEEP], "call, raise 40, call, raise 60, raise 100, fold")
    assert [(each.seat, each.amount) for each in hand.of_kind(UncalledReturned)] == [(3, 40)]
    assert last_pots(hand) == [(100, {1, 2, 3}), (85, {2, 3})]


def test_e35_a_short_ante():
    rules = rules_of("five-card-draw", stakes={"small_bet": 20, "ante": 10}, forced="ante")
    assert Scripted(rules, [4, DEEP, DEEP, DEEP]).pots == [16, 18]


def test_e36_odd_chips_go_in_seat_order():
    rules = rules_of(stakes={"small_blind": 1, "big_blind": 2})
    cards = ("2c 3d", "Ac Kd", "2d 3c", "2h 3s", "Ad Kc", "Ah Ks")
    hand = Scripted(
        rules,
        6,
        "call, raise 33, fold, fold, call, call, fold",
        button=4,
        cards=cards,
        board="As 9c 9d 7h 6s",
    )
    assert winnings(hand.passively()) == [0, 33, 0, 0, 34, 34]


@pytest.mark.parametrize(("third", "won"), [("8h", [26, 77, 0]), ("9h", [0, 103, 0])])
def test_e37_a_quartered_pot(third, won):
    rules = rules_of("omaha-hi-lo", "nl", {"small_blind": 1, "big_blind": 3})
    cards = ("Ah 2s Qc Qd", "Ac 2d Kh 9c")
    hand = Scripted(
        rules, 3, "call, raise 50, call, fold", cards=cards, board=f"3c 5d {third} Ks Kd"
    )
    assert winnings(hand.passively()) == won


def test_e38_the_odd_chip_in_stud_goes_to_the_highest_card():
    rules = rules_of("seven-card-stud", stakes={"small_bet": 30, "ante": 5, "bring_in": 10})
    cards = ("9s 8d 7c 6h 5s 2c Kd", "9h 8c 7d 6s 5h 3d Kh", "2d 3h Qs")
    hand = Scripted(rules, 3, "raise 30, call, fold", cards=cards).passively()
    assert winnings(hand) == [37, 38, 0]


def test_e39_rake_from_the_main_pot_upward():
    rules = rules_of(rake=Rake(500, 30))
    hand = Scripted(
        rules, [150, 300, 300], "raise 300, call, call", cards=(ACES, KINGS, QUEENS), board=DRY
    )
    assert [rake.amount for rake in hand.of_kind(RakeTaken)] == [22, 8]
    assert winnings(hand) == [428, 292, 0]


def test_c2_no_flop_no_drop():
    hand = Scripted(rules_of(rake=Rake(500)), 3, "raise 30, fold, fold")
    assert (hand.of_kind(UncalledReturned)[0].amount, winnings(hand), hand.hand.rake) == (
        20,
        [0, 0, 25],
        0,
    )


def test_e40_run_it_twice():
    rules = rules_of(stakes={"small_blind": 1, "big_blind": 2}, run_it_twice="on")
    boards = f"{DRY} 5c 6d 7h 8s 9c"
    hand = Scripted(
        rules,
        [DEEP, 100, 100],
        "raise 100, fold, call, agree, agree",
        cards=("", KINGS, ACES),
        board=boards,
    )
    assert winnings(hand) == [0, 50, 151]


def test_e48_a_beaten_hand_is_mucked():
    cards = ("", "Jd 4d", "", "Kd 4h", "", "9d 7c")
    hand = Scripted(HOLDEM, 6, "fold, call, fold, call, fold", cards=cards, board=DRY).passively()
    shows = [(type(each), each.seat) for each in hand.of_kind(HandShown | HandMucked)]
    assert (shows, winnings(hand)[5]) == ([(HandShown, 2), (HandMucked, 4), (HandShown, 6)], 35)


def test_s1_the_last_player_does_not_show():
    hand = Scripted(HOLDEM, 2)
    hand.passively(lambda: len(hand.hand.boards[0]) == 5).play("bet 10, fold")
    assert (hand.hand.over, hand.of_kind(HandShown)) == (True, [])


def test_s4_an_all_in_turns_the_cards_up_and_asks_nothing_more():
    hand = Scripted(HOLDEM, [DEEP, 50], "raise 50, call")
    kinds = [type(event).__name__ for event in hand.events]
    assert hand.hand.over
    assert kinds[: kinds.index("BoardDealt")].count("HandShown") == 2


def test_g7_a_void_restores_the_stacks():
    hand = Scripted(rules_of(rake=Rake(500)), [70, 80, 90], "raise 30, call, call")
    hand.hand.void()
    assert (hand.stacks, hand.hand.rake, hand.pots) == ([70, 80, 90], 0, [])
