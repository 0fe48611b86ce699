"""The limits, stakes, options and buy-ins of a table's own mix (V8)."""

from random import Random

import pytest

from dealerd.poker import BadConfiguration, Limit, MixGame, Stakes, configure, stakes_of
from dealerd.poker.stakes import named_sizes
from dealerd_services.table.play.config import rotation_of
from tests.poker.test_conformance import conform_hand
from tests.support.mixes import named, random_mix, rotation

BLINDS = Stakes(small_blind=5, big_blind=10)
NO_LIMIT = {"small_blind": 5, "big_blind": 10, "ante": 0}


def terms(mix):
    return [(rules.limit, named_sizes(stakes_of(rules))) for rules in mix.games]


@pytest.mark.parametrize("stakes", [BLINDS, Stakes(small_bet=20, big_bet=40)])
def test_e63_each_game_has_its_usual_limit_and_a_small_bet_is_two_big_blinds(stakes):
    mix = rotation(["holdem", "omaha", "razz", "short-deck", "nl heinz-57", "badugi"], stakes)
    bets = {"small_bet": 20, "big_bet": 40}
    assert terms(mix) == [
        ("nl", NO_LIMIT),
        ("pl", NO_LIMIT),
        ("fl", bets | {"ante": 2, "bring_in": 10}),
        ("nl", {"ante": 10, "big_blind": 10}),
        ("nl", {"ante": 1, "min_bet": 10}),
        ("fl", bets | {"small_blind": 10, "big_blind": 20, "ante": 0}),
    ]
    assert mix.buy_in_range == (400, 1000)


def test_v8_the_tables_limit_is_for_the_games_that_name_none():
    mix = rotation(["holdem", "omaha", "nl holdem"], BLINDS, Limit.POT_LIMIT)
    assert terms(mix) == [("pl", NO_LIMIT), ("pl", NO_LIMIT), ("nl", NO_LIMIT)]


def test_v8_the_games_of_horse_make_horse():
    stakes = Stakes(small_bet=10, big_bet=25, ante=2, bring_in=3)
    horse = configure("horse", None, stakes, seats=6)
    mix = rotation([rules.game for rules in horse.games], stakes, Limit.FIXED_LIMIT)
    assert (mix.games, mix.buy_in_range) == (horse.games, horse.buy_in_range)


def test_v8_a_game_may_name_its_own_stakes_and_the_dearest_sets_the_buy_in():
    mix = rotation(["holdem", MixGame("razz", None, Stakes(small_bet=100))], BLINDS)
    assert [rules.small_bet for rules in mix.games] == [0, 100]
    assert mix.buy_in_range == (2000, 5000)


@pytest.mark.parametrize(
    ("games", "antes"),
    [
        (["holdem", "razz", "heinz-57", "short-deck"], [0, 3, 3, 10]),
        (["holdem", "omaha", "short-deck"], [3, 3, 10]),
    ],
)
def test_v8_the_ante_is_for_the_ante_games_or_else_those_with_blinds(games, antes):
    assert [rules.ante for rules in rotation(games, Stakes(big_blind=10, ante=3)).games] == antes


def test_v8_an_option_holds_in_the_games_that_have_it():
    mix = rotation(["holdem", "omaha-5", "razz"], BLINDS, straddle="on", hi_lo="on")
    assert [[name for name, _ in rules.options] for rules in mix.games] == [
        *(["straddle"], ["hi_lo", "straddle"], [])
    ]


@pytest.mark.parametrize(
    ("games", "changes", "words"),
    [
        (["holdem"], {}, "2 to 32 games, not 1"),
        (["holdem"] * 33, {}, "2 to 32 games, not 33"),
        (["holdem", "nl holdem"], {}, "nl holdem is listed twice"),
        (["holdem", "raz"], {}, "did you mean razz"),
        (["holdem", "horse"], {}, "horse is a mix itself"),
        (["holdem", "holdem-bomb-pot"], {}, "there is no game"),
        (["holdem", "razz"], {"limit": Limit.NO_LIMIT}, "list it as 'fl razz'"),
        (["nl holdem", "fl razz"], {"limit": Limit.POT_LIMIT}, "another limit than the table's"),
        (["holdem", "razz"], {"seats": 9}, "seats 2 to 8"),
        (["holdem", "omaha"], {"stakes": Stakes(small_bet=4)}, "has no small_bet"),
        (["holdem", "omaha"], {"stakes": Stakes()}, "name no size for holdem"),
        (["holdem", MixGame("razz", None, BLINDS)], {}, "razz has no small_blind"),
        (["holdem", "razz"], {"hi_lo": "on"}, "no option 'hi_lo'"),
        (["holdem", "razz"], {"ante": "1"}, "no option 'ante'"),
        (["holdem", "five-card-stud"], {"bring_in": "1"}, "no option 'bring_in'"),
        (["seven-card-draw", "five-card-draw"], {"draw": "3"}, "option draw takes"),
    ],
)
def test_v8_what_cannot_be_dealt_is_refused_with_its_cause(games, changes, words):
    with pytest.raises(BadConfiguration, match=words):
        rotation(games, **{"stakes": BLINDS} | changes)


@pytest.mark.parametrize(
    ("game", "changes", "words"),
    [
        ("mix", {"tournament": True}, "only a cash table"),
        ("holdem", {}, "not both"),
        ("horse", {"mix": (), "dealers_choice": True}, "needs a list of games"),
    ],
)
def test_v8_only_a_cash_table_with_no_other_game_has_a_mix(game, changes, words):
    settings = {"mix": [named("holdem"), named("razz")]} | changes
    with pytest.raises(BadConfiguration, match=words):
        configure(game, None, BLINDS, seats=6, **settings)


@pytest.mark.parametrize("mixes", [10, pytest.param(100, marks=pytest.mark.long)])
def test_every_game_of_any_mix_conforms(mixes):
    for seed in range(mixes):
        rng = Random(f"mix {seed}")
        config = random_mix(rng, rng.randint(2, 6))
        for rules in rotation_of(config).games:
            conform_hand(rng, rules, config.seats)
