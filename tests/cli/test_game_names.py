"""Games as players name them."""

import pytest

from dealerd.poker import Limit, catalogue
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.game_names import read_game


@pytest.mark.parametrize(
    ("text", "game", "limit"),
    [
        ("PLO", "omaha", "pl"),
        ("PLO8", "omaha-hi-lo", "pl"),
        ("plo5", "omaha-5", "pl"),
        ("NLHE", "holdem", "nl"),
        ("Limit Hold’em", "holdem", "fl"),
        ("No-Limit Texas Hold'em", "holdem", "nl"),
        ("Omaha Hi/Lo", "omaha-hi-lo", None),
        ("H.O.R.S.E.", "horse", None),
        ("Stud 8", "stud-hi-lo", None),
        ("Bridge", "bridge", None),
    ],
)
def test_a_name_gives_the_game_and_may_give_its_limit(text, game, limit):
    assert read_game(text) == (game, limit)


def test_every_id_and_name_means_its_own_game():
    for game in catalogue():
        assert read_game(game.id) == read_game(game.name) == (game.id, None)


def test_a_name_may_not_contradict_the_limit():
    assert read_game("PLO", Limit.POT_LIMIT) == ("omaha", "pl")
    with pytest.raises(InvalidArgument, match="'PLO' is played pl, but limit is nl"):
        read_game("PLO", Limit.NO_LIMIT)
