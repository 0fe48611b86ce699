"""Sections B and F of the rules, by their worked examples."""

import pytest
from msgspec.structs import replace

from dealerd.poker import RuleRefusal, Seated, next_lineup
from dealerd.poker.events import HandShown, PostKind, RoundEnded, UncalledReturned
from dealerd.poker.hand_setup import Post
from dealerd.poker.positions import Debt, Positions
from tests.poker.scripts import DEEP, FL, NL, PL, Scripted, rules_of

HOLDEM = rules_of()
LIMIT = rules_of(limit=FL, stakes={"small_bet": 10})


def on_the_flop(rules, *behind, script=""):
    """Everyone has called the big blind, and has these chips left."""
    hand = Scripted(rules, [chips + rules.big_blind for chips in behind])
    return hand.passively(lambda: hand.hand.boards[0]).play(script)


def test_e13_a_whole_hand():
    hand = Scripted(HOLDEM, 6, "fold, raise 30, fold, raise 50, call, call, call", button=1)
    assert hand.pots == [200]
    assert hand.play("check, bet 10, raise 20, fold, call, call").pots == [260]
    hand.play("check, check, check, check, bet 50, raise 100, fold, raise 150, call")
    assert hand.of_kind(RoundEnded)[-1].pots[0].amount == 560
    assert [hand.hand.players[seat].paid for seat in (1, 2, 3, 5)] == [50, 70, 220, 220]
    assert hand.of_kind(HandShown)[0].seat == 3


@pytest.mark.parametrize(
    ("script", "least"), [("", 20), ("raise 30", 50), ("raise 30, raise 100", 170)]
)
def test_e14_the_smallest_raise(script, least):
    assert Scripted(HOLDEM, 6, script).range == (least, DEEP)


def test_e15_a_short_all_in_does_not_reopen_the_betting():
    hand = on_the_flop(HOLDEM, DEEP, 150, DEEP, script="bet 100, raise 150")
    assert hand.range[0] == 250
    assert (hand.play("call").prompt.call, hand.range) == (50, None)


def test_e16_short_all_ins_add_up_for_each_player():
    script = "bet 100, raise 125, call, raise 200, call"
    hand = on_the_flop(HOLDEM, DEEP, 125, DEEP, 200, DEEP, script=script)
    assert hand.range[0] == 300
    assert (hand.play("call").prompt.call, hand.range) == (75, None)


def test_e17_a_check_counts_as_acting():
    hand = on_the_flop(rules_of(stakes={"big_blind": 100}), DEEP, 20, DEEP, script="check, bet 20")
    assert (hand.prompt.call, hand.range[0]) == (20, 120)
    assert hand.play("call").range is None


@pytest.mark.parametrize(
    ("script", "largest"), [("", 35), ("raise 35", 120), ("raise 35, fold, fold, fold", 115)]
)
def test_e18_pot_limit_counts_the_call_in_the_pot(script, largest):
    assert Scripted(rules_of("omaha"), 6, script).range[1] == largest


def test_e18_a_missing_small_blind_counts_and_so_does_the_pot():
    omaha = rules_of("omaha")
    lineup = next_lineup(omaha, Positions(1, 2, 3, (1, 2, 3, 4, 5)), map_seats(1, 2, 4, 5), 0)
    hand = Scripted(omaha, 5, lineup=lineup)
    assert (hand.hand.setup.posts, hand.range[1]) == ((Post(4, PostKind.BIG_BLIND, 10),), 35)
    assert (
        on_the_flop(
            rules_of(limit=PL, stakes={"big_blind": 50}), DEEP, DEEP, script="bet 50"
        ).range[1]
        == 250
    )


@pytest.mark.parametrize(("all_in", "total"), [(15, 35), (9, 20)])
def test_e19_the_raise_over_an_opening_all_in(all_in, total):
    rules = rules_of(limit=FL, stakes={"small_bet": 20})
    assert on_the_flop(rules, all_in, DEEP, DEEP, script=f"bet {all_in}").range == (total, total)


@pytest.mark.parametrize(
    ("all_in", "for_c", "for_a"), [(29, (40, 40), None), (30, (50, 50), (50, 50))]
)
def test_e19_half_a_raise_reopens_the_betting(all_in, for_c, for_a):
    rules = rules_of(limit=FL, stakes={"small_bet": 20})
    hand = on_the_flop(rules, DEEP, all_in, DEEP, script=f"bet 20, raise {all_in}")
    assert (hand.range, hand.play("call").range) == (for_c, for_a)


def test_e20_the_cap():
    hand = Scripted(LIMIT, 3, "raise 20, raise 30, raise 40")
    assert hand.range is None
    hand.play("call, call, check, check, check, bet 20, raise 40, raise 60, raise 80")
    assert hand.range is None
    stud = rules_of("razz", stakes={"small_bet": 10})
    hand = Scripted(stud, 3)
    assert hand.prompt.bring_in == 5
    assert hand.play("bring-in, raise 10, raise 20, raise 30, raise 40").range is None


def test_b12_the_cap_can_be_lifted_heads_up():
    rules = rules_of(limit=FL, stakes={"small_bet": 10}, uncap_heads_up="on")
    assert Scripted(rules, 2, "raise 20, raise 30, raise 40").range == (50, 50)


def test_e21_others_owe_the_full_blind():
    hand = Scripted(HOLDEM, [DEEP, 6, DEEP], "call, fold")
    assert (
        hand.of_kind(UncalledReturned)[0].amount,
        hand.of_kind(RoundEnded)[0].pots[0].amount,
    ) == (4, 17)


def test_e22_nobody_acts_behind_a_short_big_blind():
    hand = Scripted(HOLDEM, [3, DEEP])
    assert hand.hand.over
    assert (
        hand.of_kind(UncalledReturned)[0].amount,
        hand.of_kind(RoundEnded)[0].pots[0].amount,
    ) == (2, 6)


@pytest.mark.parametrize(("limit", "largest"), [(NL, DEEP), (PL, 75)])
def test_e23_a_straddle(limit, largest):
    hand = Scripted(rules_of(limit=limit, straddle="on"), 5, straddlers=[3])
    assert (hand.prompt.seat, hand.range) == (4, (40, largest))
    assert hand.play("call, call, call, call, check").range[0] == 10


def test_e24_a_short_big_blind_pays_the_blind_before_the_ante():
    rules = rules_of(stakes={"big_blind": 200}, big_blind_ante="on")
    hand = Scripted(rules, [DEEP, 300, DEEP, DEEP], "fold, call, fold")
    assert [pot.amount for pot in hand.of_kind(RoundEnded)[0].pots] == [600]


def map_seats(*seats):
    return [Seated(seat) for seat in seats]


def blinds(lineup):
    return lineup.positions.button, lineup.positions.small_blind, lineup.positions.big_blind


def test_e25_the_dead_button():
    first = next_lineup(HOLDEM, Positions(1, 2, 3, (1, 2, 3, 4, 5, 6)), map_seats(1, 2, 4, 5, 6), 0)
    second = next_lineup(HOLDEM, first.positions, map_seats(1, 2, 4, 5, 6), 0)
    assert (blinds(first), blinds(second)) == ((2, 3, 4), (3, 4, 5))
    assert 3 not in first.dealt_in


@pytest.mark.parametrize(
    ("left", "button", "big_blind"), [((2, 3), 3, 2), ((1, 3), 3, 1), ((1, 2), 2, 1)]
)
def test_e26_going_heads_up(left, button, big_blind):
    lineup = next_lineup(HOLDEM, Positions(1, 2, 3, (1, 2, 3)), map_seats(*left), 0)
    assert blinds(lineup) == (button, button, big_blind)


def test_e47_a_player_who_missed_both_blinds():
    seated = [*map_seats(1, 2, 3, 4), Seated(5, debt=Debt.BOTH_BLINDS, posts=True)]
    lineup = next_lineup(HOLDEM, Positions(1, 2, 3, (1, 2, 3, 4)), seated, 0)
    hand = Scripted(HOLDEM, 5, lineup=lineup)
    player = hand.hand.players[5]
    assert (DEEP - player.stack, player.wager) == (15, 10)
    assert (hand.prompt.seat, hand.prompt.check, hand.range[0]) == (5, True, 20)


def test_f5_a_newcomer_waits_between_the_button_and_the_small_blind():
    seated = [*map_seats(1, 3, 5), Seated(4, debt=Debt.NEWCOMER, posts=True)]
    assert next_lineup(HOLDEM, Positions(1, 3, 5, (1, 3, 5)), seated, 0).dealt_in == (1, 3, 5)


def test_f3_a_moving_button_skips_empty_seats():
    rules = replace(HOLDEM, moving_button=True)
    assert blinds(
        next_lineup(rules, Positions(1, 2, 3, (1, 2, 3, 4, 5)), map_seats(1, 2, 4, 5), 0)
    ) == (2, 4, 5)


def test_a_player_with_29_facing_22_may_go_all_in():
    assert on_the_flop(HOLDEM, DEEP, 29, script="bet 22").range == (29, 29)


@pytest.mark.parametrize(
    ("script", "words"),
    [("raise 15", "raise to between 20 and 10000 (rule B6)"), ("check", "fold, call 10 or raise")],
)
def test_g5_a_refusal_says_what_is_legal(script, words):
    with pytest.raises(RuleRefusal) as refusal:
        Scripted(HOLDEM, 3, script)
    assert words in str(refusal.value)
