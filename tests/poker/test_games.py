"""Sections D, U and V of the rules, by their worked examples."""

import pytest

from dealerd.poker import BadConfiguration, RuleRefusal, Stakes, catalogue, configure
from dealerd.poker.events import (
    CardsDealt,
    CardsPassed,
    CardsSwapped,
    PhaseKind,
    PhaseStarted,
    Reshuffled,
)
from dealerd.poker.waits import PromptKind
from tests.poker.scripts import FL, PL, Scripted, rules_of

TEN = {"small_bet": 10}


def game(name, **options):
    return rules_of(name, stakes=TEN, **options)


def at(kind, hand):
    return hand.passively(lambda: hand.prompt.kind is kind)


@pytest.mark.parametrize(("name", "seat"), [("seven-card-stud", 2), ("stud-hi-lo", 2), ("razz", 3)])
def test_e27_the_bring_in(name, seat):
    cards = ("3c 4c 2d", "3d 4d 2c", "3h 4h Ks", "3s 4s Kh", "5c 6c Ac")
    prompt = Scripted(game(name), 5, cards=cards).prompt
    assert (prompt.seat, prompt.kind, prompt.fold) == (seat, PromptKind.BRING_IN, False)


def test_e28_a_pair_on_fourth_street():
    hand = Scripted(
        game("seven-card-stud"), 2, "bring-in, call, bet 10", cards=("2c 3c 9c 9d", "2d 3d Ah Kh")
    )
    assert hand.range == (20, 30)
    assert hand.play("raise 30").range == (50, 50)


@pytest.mark.parametrize(("players", "own", "shared"), [(8, 6, 1), (7, 7, 0)])
def test_e29_the_shared_card(players, own, shared):
    hand = Scripted(game("seven-card-stud"), players).passively().hand
    assert ({len(player.cards) for player in hand.players.values()}, len(hand.boards[0])) == (
        {own},
        shared,
    )


def test_e30_a_draw_that_runs_out_of_cards():
    hand = at(PromptKind.DRAW, Scripted(game("five-card-draw"), 6)).play("first 5," * 4)
    own = hand.prompt.cards.among
    [reshuffled] = hand.play("first 5").of_kind(Reshuffled)
    assert (len(reshuffled.cards), set(own) & set(reshuffled.cards)) == (21, set())
    assert [len(dealt.cards) for dealt in hand.of_kind(CardsDealt)[-2:]] == [1, 4]


def test_mucked_holdem_cards_are_never_dealt():
    hand = Scripted(rules_of(), 3, "fold, call")
    folded = hand.hand.players[3].cards
    hand.hand.act(2, hand.hand.default_action(2))
    with pytest.raises(RuleRefusal, match="D1"):
        hand.hand.supply_cards([51, 50, *folded])


@pytest.mark.parametrize(("folders", "opener"), [((), 3), ((3,), 2), ((2, 3), 4)])
def test_e31_across_from_the_dealer(folders, opener):
    script = ",".join("fold" if seat in folders else "check" for seat in range(1, 7))
    hand = at(PromptKind.BET, Scripted(game("dr-pepper"), 6, script))
    assert hand.prompt.seat == opener


def test_e32_jacks_to_open():
    cards = ("Tc Td Ac Kd Qh", "Jc Jd 4c 3d 2h", "3h 3s 2c 2d 4h")
    hand = Scripted(game("jacks-or-better"), 4, cards=cards)
    assert [bool(hand.range), bool(hand.play("check").range), bool(hand.play("check").range)] == [
        False,
        True,
        True,
    ]
    hand.play("check," * 10)
    assert (len(hand.of_kind(Reshuffled)), hand.pots, hand.range) == (3, [12], (10, 10))


@pytest.mark.parametrize(("name", "opener"), [("seven-card-stud", 1), ("razz", 2)])
def test_e44_the_best_upcards_open(name, opener):
    assert (
        Scripted(game(name), 2, "bring-in, call", cards=("2c 3c 9c 9d", "2d 3d Ah Kh")).prompt.seat
        == opener
    )


def test_e44_a_tie_goes_by_seat():
    cards = ("2c 2d 3c 4c", "2h 2s Kc 7h", "5c 5d 3d 4d", "5h 5s 3h 4h", "6c 6d Ks 7d")
    assert (
        Scripted(game("seven-card-stud"), 5, "bring-in" + ", call" * 4, cards=cards).prompt.seat
        == 2
    )


@pytest.mark.parametrize(
    ("name", "discards", "legal"),
    [
        ("heinz-57", "Kd Qh 9s 3c", True),
        ("heinz-57", "5c Qh 9s 3c", False),
        ("dr-pepper", "Kd Qh 9s 3c", False),
    ],
)
def test_e45_drawing_four(name, discards, legal):
    hand = Scripted(game(name), 2, "check, check", cards=("5c Kd Qh 9s 3c",))
    if legal:
        assert len(hand.play(f"cards {discards}").hand.players[1].cards) == 5
    else:
        with pytest.raises(RuleRefusal, match="D4"):
            hand.play(f"cards {discards}")


def test_e45_six_back_gives_one_fewer():
    hand = Scripted(game("six-back"), 2, "check, check, first 3")
    assert len(hand.of_kind(CardsDealt)[-1].cards) == 2


@pytest.mark.parametrize(("roll_out", "rounds"), [("off", 5), ("on", 8)])
def test_e46_anaconda(roll_out, rounds):
    hand = Scripted(game("anaconda", roll_out=roll_out), 4, "check, fold").passively()
    assert {(each.seat, each.to_seat) for each in hand.of_kind(CardsPassed)} == {
        (1, 3),
        (3, 4),
        (4, 1),
    }
    assert sum(each.kind is PhaseKind.BET for each in hand.of_kind(PhaseStarted)) == rounds


def test_d6_nothing_moves_until_all_have_chosen():
    hand = at(PromptKind.PASS, Scripted(game("anaconda"), 3)).play("first 3, first 3")
    assert hand.of_kind(CardsPassed) == []
    assert len(hand.play("first 3").of_kind(CardsPassed)) == 3


def test_v5_the_first_to_accept_swaps_and_a_quiet_lap_ends_the_trading():
    hand = Scripted(
        game("trees"), 3, "check, check, check, first 2, decline, first 2" + ", decline" * 5
    )
    assert [(each.offered_by, each.seat) for each in hand.of_kind(CardsSwapped)] == [(1, 3)]
    assert hand.prompt.kind is PromptKind.BET


def test_v1_short_deck_opens_left_of_the_button_heads_up():
    hand = Scripted(rules_of("short-deck", stakes={"ante": 10}), 2)
    assert (hand.prompt.seat, hand.prompt.call, hand.pots) == (1, 10, [20])


def test_v7_mixes_rotate():
    mix = configure("eight-game", None, Stakes(small_bet=20), seats=3)
    games = [mix.rules_for(hands) for hands in range(0, 27, 3)]
    assert [rules.game for rules in games] == [
        *("2-7-triple-draw", "holdem", "omaha-hi-lo", "razz", "seven-card-stud", "stud-hi-lo"),
        *("holdem", "omaha", "2-7-triple-draw"),
    ]
    assert (games[1].limit, games[7].limit, games[7].big_blind, mix.rules_for(2)) == (
        FL,
        PL,
        10,
        games[0],
    )


@pytest.mark.parametrize(
    ("name", "limit", "options", "seats", "words"),
    [
        ("holdme", None, {}, 6, "did you mean holdem"),
        ("razz", None, {}, 9, "seats 2 to 8"),
        ("razz", PL, {}, 6, "only at fl"),
        ("holdem", FL, {"hi_lo": "on"}, 6, "no option 'hi_lo'"),
        ("holdem", FL, {"straddle": "on"}, 6, "straddle needs"),
    ],
)
def test_what_cannot_be_played_is_refused_by_name(name, limit, options, seats, words):
    with pytest.raises(BadConfiguration, match=words):
        configure(name, limit, Stakes(small_bet=10), options, seats=seats)


def test_there_are_24_games_and_2_mixes():
    assert [bool(each.rotation) for each in catalogue()] == [False] * 24 + [True] * 2
