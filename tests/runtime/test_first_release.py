"""While a table replica of 0.1.0 runs, a room takes only what that version knows."""

import itertools

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from dealerd.api.v1.admin_pb2 import CreateTableRequest, UpdateTableRequest
from dealerd.api.v1.seating_pb2 import Direction
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.runtime import first_release
from dealerd.runtime.first_release import check_format, new_in_request
from dealerd_services.cli.common.amounts import PLAY
from dealerd_services.cli.config_files.reader import ConfigReader
from dealerd_services.cli.config_files.table import KEYS, declared_table
from dealerd_services.table import formats
from dealerd_services.table.api import seating_handlers
from dealerd_services.table.play import commands
from dealerd_services.table.play.config_messages import cash_config_from, config_message
from tests.stored.places import walk
from tests.stored.recorder import plain
from tests.stored.releases import schema_at
from tests.support.club import refused, table_config
from tests.support.contract_fields import leaves, with_only
from tests.support.tools import ROOT


def new_in(**config):
    return new_in_request(CreateTableRequest(config=TableConfig(**config)))


@pytest.mark.parametrize("kind", [CreateTableRequest, UpdateTableRequest])
def test_every_field_that_the_released_contract_lacks_is_named(kind):
    released = released_fields()
    found = []
    for path in leaves(kind.DESCRIPTOR):
        names = (field.name for field in path)
        if all(is_released := [field.full_name in released for field in path]):
            if path[-1].name not in ("game_id", "value"):
                request = with_only(kind(config=TableConfig(game_id="holdem")), path, 1)
                assert new_in_request(request) == [], path[-1].full_name
            continue
        name = ".".join(itertools.islice(names, is_released.index(False) + 1))
        found += new_in_request(with_only(kind(), path, 1))
        assert found[-1] == name.removeprefix("config.")
    assert "bomb_pot" in found
    assert ("ask_players" in found) == (kind is UpdateTableRequest)


def released_fields():
    def fields(message, prefix):
        yield from (f"{prefix}.{message.name}.{field.name}" for field in message.field)
        for nested in message.nested_type:
            yield from fields(nested, f"{prefix}.{message.name}")

    files = FileDescriptorSet.FromString((ROOT / "protos/released.binpb").read_bytes()).file
    return {
        name for file in files for each in file.message_type for name in fields(each, file.package)
    }


@pytest.mark.parametrize("game", first_release._GAMES)
def test_a_released_table_is_let_through_and_stored_as_the_release_can_read_it(game):
    values = {"id": "t", "game": game, "stakes": "100", "rake": "5%"}
    declared = declared_table(ConfigReader(values, KEYS), [PLAY]).config
    for config in (declared, config_message(cash_config_from("t", declared))):
        assert new_in_request(UpdateTableRequest(config=config)) == []
        command = commands.Update("boss", "id", "", cash_config_from("t", config))
        stored = plain(commands.COMMAND.content(command))
        assert list(walk(schema_at("0.1.0")["kinds"]["command"]["value"], stored))


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"game_id": "later"}, "the game later"),
        ({"options": {"later": "off"}}, "the option later = off in razz"),
        ({"options": {"straddle": "on"}}, "the option straddle = on in razz"),
        ({"options": {"expose_all_in": "later"}}, "the option expose_all_in = later in razz"),
        ({"options": {"cap": "101"}}, "the option cap = 101 in razz"),
        ({"limit": "LIMIT_POT_LIMIT"}, "this limit in razz"),
        ({"seats": 9}, "9 seats in razz"),
    ],
)
def test_what_is_new_is_refused_by_name_until_the_format_has_risen(config, words):
    new = new_in(**{"game_id": "razz"} | config)
    with refused(
        "UPGRADE_INCOMPLETE", f"upgrade is not complete, and 0.1.0 does not know {words}:"
    ):
        check_format(new, first_release.FORMAT)
    check_format(new, formats.NEWEST)


def test_a_tournament_cannot_open_a_table_that_an_old_replica_may_have_to_load(monkeypatch):
    monkeypatch.setattr(seating_handlers, "identity", lambda _: ("tournament", "1"))
    config = table_config("holdem", options={"showdown": "all"})
    direction = Direction(table_id="t--1", open={"tournament_id": "t", "config": config})
    with refused("UPGRADE_INCOMPLETE", "the option showdown = all"):
        seating_handlers._command_from(direction, first_release.FORMAT)
    assert seating_handlers._command_from(direction, formats.NEWEST).config.options
