"""No setting can change unseen, whenever it was added, and no amount is told in smallest units."""

import itertools

import pytest
from google.protobuf.descriptor import FieldDescriptor

from dealerd.api.v1 import games_pb2
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.poker import Limit, catalogue
from dealerd.runtime.amounts import Units
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.config_files.table import KEYS
from dealerd_services.table.play.config import rotation_of
from dealerd_services.table.play.config_messages import cash_config_from, config_message
from dealerd_services.table.play.setting_words import setting_changes, setting_words
from dealerd_services.table.play.terms import changed_terms
from tests.support.club import table_config
from tests.support.contract_fields import leaves, with_only

EUR = Units("EUR", 2)
PATHS = list(leaves(TableConfig.DESCRIPTOR))


def name_of(path):
    return ".".join(field.name for field in path)


@pytest.mark.parametrize("path", PATHS, ids=name_of)
def test_every_field_of_the_contract_shows_as_a_change_under_a_key_of_the_file(path):
    unset, one, other = TableConfig(), *(with_only(TableConfig(), path, n) for n in (1, 2))
    for before, after in ((unset, one), (one, other), (one, unset)):
        changes = setting_changes(before, after, EUR)
        assert changes
        assert all(change.before != change.after for change in changes)
        assert all(change.key.partition(".")[0] in KEYS for change in changes), changes


@pytest.mark.parametrize(
    "path", [path for path in PATHS if path[-1].type == FieldDescriptor.TYPE_INT64], ids=name_of
)
def test_every_amount_is_in_the_currency(path):
    words = setting_words(with_only(TableConfig(), path, 512), EUR)
    assert "5.12 EUR" in str(words)


@pytest.mark.parametrize(
    ("game", "limit", "stakes"),
    [
        ("holdem", None, "0.50/1.00 EUR"),
        ("holdem", Limit.FIXED_LIMIT, "1.00/2.00 EUR"),
        ("razz", None, "1.00/2.00 EUR"),
        ("jacks-or-better", Limit.POT_LIMIT, "1.00 EUR"),
    ],
)
def test_the_stakes_are_as_a_file_names_them(game, limit, stakes):
    config = config_message(cash_config_from("t", table_config(game, limit, 100)))
    assert setting_words(config, EUR)["stakes"] == stakes


@pytest.mark.parametrize("limit", games_pb2.Limit.values())
def test_no_two_stakes_read_the_same(limit):
    names = list(games_pb2.Stakes.DESCRIPTOR.fields_by_name)
    some = [*itertools.combinations(names, 1), *itertools.combinations(names, 2)]
    games = [{"limit": limit, "stakes": dict.fromkeys(named, 100)} for named in some]
    for configs in (
        [TableConfig(**each) for each in games],
        [TableConfig(games=[g]) for g in games],
    ):
        assert len({str(setting_words(config, EUR)) for config in configs}) == len(some)


@pytest.mark.parametrize("game", ["horse", "eight-game", "mix", "a game of a mix"])
def test_in_a_mix_a_size_of_zero_is_another_term_than_the_default(game):
    def config(**sizes):
        stakes = {"small_bet": 100, "big_bet": 200}
        if game != "a game of a mix":
            games = [{"game_id": "razz"}, {"game_id": "stud-hi-lo"}] * (game == "mix")
            return TableConfig(game_id=game, games=games, stakes=stakes | sizes)
        games = [{"game_id": "razz", "stakes": stakes | sizes}, {"game_id": "stud-hi-lo"}]
        return TableConfig(games=games, stakes=stakes)

    zero, default = (cash_config_from("t", each) for each in (config(bring_in=0), config()))
    assert rotation_of(zero) != rotation_of(default)
    change = changed_terms(zero, default, EUR)[0]
    assert "0.00 EUR" in change.before
    assert change.after != "none"


def test_every_option_that_changes_a_game_is_a_term():
    tried = set()
    for game in catalogue():
        plain = table_config(game.id, size=100, seats=2)
        before = cash_config_from("t", plain)
        for option in game.options:
            for value in {*(option.values or ["5"])} - {option.default}:
                changed = TableConfig(options={option.name: value})
                changed.MergeFrom(plain)
                try:
                    after = cash_config_from("t", changed)
                except InvalidArgument:
                    continue
                assert changed_terms(before, after, EUR), (game.id, option.name, value)
                tried.add(option.name)
    assert {"straddle", "hands_per_game", "ante", "draw"} <= tried


def test_the_settings_that_regulars_ask_for_read_as_in_a_file():
    config = TableConfig(
        games=[
            {"game_id": "holdem", "limit": "LIMIT_NO_LIMIT"},
            {"game_id": "razz", "stakes": {"small_bet": 400, "big_bet": 800, "ante": 50}},
        ],
        rotation="ROTATION_DEALERS_CHOICE",
        options={"hand_cap": "3000"},
        rake={"basis_points": 250, "caps": {2: 100}},
        bomb_pot={"every": 10, "ante": 2000, "boards": 2},
        hours=["Fri 19:00-02:00", "Sat 19:00-02:00"],
    )
    assert setting_words(config, EUR) == {
        "games": "nl holdem, razz 4.00/8.00 EUR ante 0.50 EUR",
        "rotation": "dealers-choice",
        "hand_cap": "30.00 EUR",
        "rake": "2.5%",
        "rake_caps": "1.00 EUR with 2 players",
        "bomb_pot.every": "10",
        "bomb_pot.ante": "20.00 EUR",
        "bomb_pot.boards": "2",
        "hours": "Fri 19:00-02:00, Sat 19:00-02:00",
    }
