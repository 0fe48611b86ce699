"""The home games' options of five-card stud, the draw games and Anaconda."""

import pytest

from dealerd.poker import Seated, next_lineup
from dealerd.poker.events import CardsDealt, CardsExposed, PhaseKind, PhaseStarted, Posted
from dealerd.poker.refusals import IllegalAction, WrongCards
from dealerd.poker.variants import GAMES
from dealerd.poker.waits import PromptKind
from tests.poker.scripts import Scripted, rules_of

LIMIT = {"small_bet": 10}
NO_OPENERS = ["Tc Td Ah Ks Qc", "2c 3d 5h 7s 9c", "2d 3h 5s 7c 9d"]


def openers(hand):
    return [each.opener for each in hand.of_kind(PhaseStarted) if each.kind is PhaseKind.BET]


@pytest.mark.parametrize(("dealer_button", "first", "opener"), [("off", 1, 1), ("on", 3, 4)])
def test_e71_tied_upcards_open_from_the_button(dealer_button, first, opener):
    rules = rules_of("five-card-stud", None, LIMIT, bring_in=0, dealer_button=dealer_button)
    hand = Scripted(rules, 4, cards=["2c Ks", "2d 9c", "2h 8c", "2s Kc"], button=2)
    assert hand.of_kind(CardsDealt)[0].seat == first
    assert hand.prompt.seat == opener


def test_u6_the_button_moves_left_and_leaves_the_bring_in_to_the_suits():
    rules = rules_of("five-card-stud", None, LIMIT, dealer_button="on")
    seated, positions, buttons = [Seated(1), Seated(4), Seated(6)], None, []
    for _ in range(4):
        positions = next_lineup(rules, positions, seated, lot=1).positions
        buttons.append(positions.button)
    assert buttons == [4, 6, 1, 4]
    assert Scripted(rules, 3, cards=["Ac 2c", "Ad 9c", "Ah 2d"], button=2).prompt.seat == 1


@pytest.mark.parametrize(
    ("when", "upcards", "largest"),
    [("off", "9c 9d", 10), ("pair", "9c 9d", 20), ("pair", "9c 8d", 10), ("always", "9c 8d", 20)],
)
@pytest.mark.parametrize("tournament", [False, True])
def test_e72_the_big_bet_on_the_second_upcard(when, upcards, largest, tournament):
    rules = rules_of("five-card-stud", None, LIMIT, tournament=tournament, fourth_street_big=when)
    hand = Scripted(rules, 2, cards=[f"2c {upcards}", "2d 3c 4d"])
    assert hand.range == (10, 10)
    assert hand.play("bring-in, call").range == (10, largest)
    assert hand.play("check, check").range == (20, 20)


@pytest.mark.parametrize("tournament", [False, True])
@pytest.mark.parametrize(
    "game", ["five-card-stud", "jacks-or-better", "seven-card-draw", "anaconda"]
)
def test_a_table_that_sets_nothing_plays_the_game_as_declared(game, tournament):
    rules = rules_of(game, None, LIMIT, tournament=tournament)
    assert (rules.phases, rules.forced, rules.options) == (GAMES[game].phases, "ante", ())
    assert rules.has_button is (game != "five-card-stud")


def jacks(script, cards=NO_OPENERS, stakes=LIMIT, **options):
    rules = rules_of("jacks-or-better", None, stakes, forced="blinds", **options)
    return Scripted(rules, 3, script, cards=cards)


def test_e73_a_blind_does_not_open_and_anyone_may_call_it():
    hand = jacks("")
    assert (hand.prompt.seat, hand.prompt.call, hand.range) == (3, 10, None)
    with pytest.raises(IllegalAction, match="V3"):
        hand.play("raise 20")
    hand.play("call, fold, check")
    assert (hand.pots, openers(hand), len(hand.of_kind(Posted))) == ([25], [3, 2], 2)
    assert hand.prompt.check


def test_e73_once_jacks_have_raised_anyone_may():
    hand = jacks("raise 20", cards=[*NO_OPENERS[:2], "Jc Jd 4h 3s 2s"])
    assert hand.range == (30, 30)
    hand.play("call, call").passively()
    assert openers(hand) == [3, 3]


def test_v10_a_redeal_opens_left_of_the_button_though_the_big_blind_has_folded():
    assert openers(jacks("call, call, fold")) == [3, 1]


def test_v10_the_big_blind_wins_when_all_fold():
    assert jacks("fold, fold").stacks == [9995, 10_005, 10_000]


@pytest.mark.parametrize(("big_blind_ante", "pot"), [("off", 42), ("on", 32)])
def test_v10_a_redeal_costs_only_an_ante_that_all_pay(big_blind_ante, pot):
    hand = jacks("call, call, check", stakes=LIMIT | {"ante": 2}, big_blind_ante=big_blind_ante)
    assert hand.pots == [pot]


def test_e74_four_of_seven_go_only_if_an_ace_is_among_the_three_kept():
    rules = rules_of("seven-card-draw", None, LIMIT, draw="3A")
    cards = ["Ac Kd Qh 9s 7c 4d 2h", "Kc Qd Jh 9c 7d 4h 2s"]
    hand = Scripted(rules, 2, "check, check", cards=cards)
    for refused in ("Ac 7c 4d 2h", "Qh 9s 7c 4d 2h", "Kd Qh 9s 7c 4d 2h"):
        with pytest.raises(WrongCards):
            hand.play(f"cards {refused}")
    hand.play("cards 9s 7c 4d 2h")
    with pytest.raises(WrongCards):
        hand.play("first 4")
    assert hand.play("first 3").prompt.kind is PromptKind.BET


def test_e75_anaconda_bets_after_its_last_card():
    hand = Scripted(rules_of("anaconda", None, LIMIT, roll_out="all"), 2)
    hand.passively(until=lambda: len(hand.of_kind(CardsExposed)) == 10)
    assert [len(player.upcards) for player in hand.hand.players.values()] == [5, 5]
    assert (len(openers(hand)), hand.range) == (9, (20, 20))
    assert hand.play("bet 20, call").hand.over
