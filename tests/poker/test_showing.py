"""Showdowns at which all show (S5), or each chooses in turn (S6)."""

from random import Random

import pytest

from dealerd.poker import Rake, catalogue
from dealerd.poker.actions import Decline
from dealerd.poker.events import HandMucked, HandRanked, HandShown, PotAwarded
from dealerd.poker.refusals import IllegalAction
from dealerd.poker.waits import PromptKind
from tests.poker.random_play import RandomHand, random_setup
from tests.poker.scripts import Scripted, rules_of

BOARD = "2c 7d 9h Js 3s"
KINGS, FOURS, ACES = "Kc Kd", "4c 4d", "Ac Ad"


def at_the_showdown(cards=(KINGS, FOURS, ACES), game="holdem", stacks=3, board=BOARD, **options):
    rules = rules_of(game, **{"showdown": "in-turn"} | options)
    hand = Scripted(rules, stacks, cards=cards, board=board)
    return hand.passively(until=lambda: hand.prompt.kind is PromptKind.SHOW)


def seats(hand, kind):
    return [event.seat for event in hand.of_kind(kind)]


def won(hand):
    return [(event.seat, event.amount) for event in hand.of_kind(PotAwarded)]


@pytest.mark.parametrize(("showdown", "shown"), [("auto", [1, 3]), ("all", [1, 2, 3])])
def test_e76_everyone_shows(showdown, shown):
    hand = at_the_showdown(showdown=showdown)
    assert seats(hand, HandShown) == seats(hand, HandRanked) == shown
    assert won(hand) == [(3, 30)]


def test_s5_a_hand_that_wins_by_folds_is_not_shown():
    hand = Scripted(rules_of(showdown="all"), 3, "fold, fold")
    assert (seats(hand, HandShown), won(hand)) == ([], [(2, 10)])


@pytest.mark.parametrize(
    ("answers", "shown", "winner"),
    [
        ("agree, agree, agree", [1, 2, 3], 3),
        ("decline, decline, decline", [1, 3], 3),
        ("agree, decline, muck", [1], 1),
        ("muck, decline, muck", [2], 2),
        ("muck, muck", [], 3),
    ],
)
def test_e77_each_shows_or_mucks_in_turn(answers, shown, winner):
    hand = at_the_showdown().play(answers)
    assert hand.hand.over
    assert seats(hand, HandShown) == seats(hand, HandRanked) == shown
    assert sorted(shown + seats(hand, HandMucked)) == [1, 2, 3][: len(answers.split(","))]
    assert won(hand) == [(winner, 30)]


def test_s6_the_last_to_bet_is_asked_first_and_may_only_answer_that():
    hand = Scripted(rules_of(showdown="in-turn"), 3, "call, call" + ", check" * 8)
    assert hand.play("bet 10, call, call").prompt.seat == 2
    for other in ("fold", "check", "call", "bet 10"):
        with pytest.raises(IllegalAction, match=r"agree, decline or muck.*S6"):
            hand.play(other)


def test_s6_a_hand_cannot_be_mucked_before_the_showdown():
    with pytest.raises(IllegalAction):
        Scripted(rules_of(showdown="in-turn"), 3, "muck")


def test_s6_a_pot_that_is_won_unseen_is_raked():
    assert won(at_the_showdown(rake=Rake(1000)).play("muck, muck")) == [(3, 27)]


@pytest.mark.parametrize(
    ("answer", "awards"), [("decline", [(1, 10), (2, 10)]), ("muck", [(1, 20)])]
)
def test_e78_a_muck_gives_up_both_halves(answer, awards):
    hand = at_the_showdown(["Kc Kd Qh Qs", "Ah 4d Td Tc"], "omaha-hi-lo", 2)
    assert won(hand.play(f"agree, {answer}")) == awards


@pytest.mark.parametrize(
    ("stacks", "options"),
    [([10, 99, 99], {}), ([10, 99, 99], {"expose_all_in": "off"}), (3, {"hand_cap": 20})],
)
def test_s6_nobody_is_asked_after_an_all_in(stacks, options):
    hand = Scripted(rules_of(showdown="in-turn", **options), stacks, "raise 20")
    assert hand.passively(until=lambda: hand.prompt.kind is PromptKind.SHOW).hand.over
    assert sorted(seats(hand, HandShown)) == [1, 2, 3]


def test_s6_nobody_is_asked_whose_cards_are_all_face_up():
    assert at_the_showdown((), "anaconda", stakes={"small_bet": 10}, roll_out="all").hand.over


class Declining(RandomHand):
    def choose(self, prompt):
        if prompt.kind is not PromptKind.SHOW:
            return super().choose(prompt)
        assert len(self.hand.pots) == 1
        return Decline()


@pytest.mark.parametrize("game", [game.id for game in catalogue() if not game.rotation])
@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 12), marks=pytest.mark.long)])
def test_s6_declining_ends_every_hand_as_the_dealer_would(game, seeds):
    def ending(showdown, seed):
        rng = Random(seed)
        stakes = {"ante" if game == "short-deck" else "small_bet": 10}
        rules = rules_of(game, "fl", stakes, showdown=showdown)
        hand = Declining(rng, random_setup(rng, rules, 4)).finish().hand
        return [(player.stack, player.shown, player.mucked) for player in hand.players.values()]

    for seed in seeds:
        assert ending("in-turn", seed) == ending("auto", seed)
