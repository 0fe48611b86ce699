"""A table's own mix, from what an operator wrote: `games = ["nl holdem", "razz 4/8"]`."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from dealerd.api.v1.games_pb2 import (
    ROTATION_DEALERS_CHOICE,
    ROTATION_IN_ORDER,
    ROTATION_UNSPECIFIED,
    Rotation,
)
from dealerd.poker import BadConfiguration, Limit, MixGame
from dealerd.poker.configuration import find_table_game
from dealerd.poker.games import Mix
from dealerd.poker.rules import OWN_MIX
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.game_names import read_game
from dealerd_services.cli.config_files.reader import ConfigReader

_ROTATIONS: Final = {"inorder": ROTATION_IN_ORDER, "dealerschoice": ROTATION_DEALERS_CHOICE}
_LONGEST: Final = 2000
# Not a comma inside an amount, as in 0,50/1.
_COMMA: Final = re.compile(r"(?<!\d),|,(?!\d+(?:[/,.€£$]|$| (?![a-z])))")
_STAKES: Final = re.compile(
    r" at | ?@ ?| (?=(?:[€£$] )?[^\s/]*\d[^\s/]* ?/ ?\S*\d\S*(?: [^\s\d]{1,3})?$)", re.IGNORECASE
)


class WrittenGame(NamedTuple):
    game: str
    limit: Limit | None
    """The one that its name gives."""
    stakes: str
    """Empty where it follows the table's."""


def written_games(reader: ConfigReader) -> list[WrittenGame]:
    """Empty at a table without `games`."""
    if "games" not in reader:
        return []
    if "game" in reader:
        raise reader.fault("games", "takes the place of game: give only one of them")
    items = reader.items("games")
    if not all(isinstance(item, str) and len(item) <= _LONGEST for item in items):
        raise reader.fault("games", 'takes names, as in ["holdem", "pl omaha", "razz 4/8"]')
    names = [" ".join(name.split()) for item in items for name in _COMMA.split(item)]
    if not any(names):
        raise reader.fault("games", "lists no game")
    return [_written_game(name) for name in names if name]


def _written_game(text: str) -> WrittenGame:
    name, *stakes = _STAKES.split(text, maxsplit=1)
    return WrittenGame(*read_game(name), "".join(stakes))


def limits_of(reader: ConfigReader, games: Sequence[WrittenGame]) -> list[Limit]:
    """The limit at which each is dealt."""
    listed = [MixGame(each.game, each.limit) for each in games]
    try:
        mix = find_table_game(OWN_MIX, reader.limit(), listed)
    except BadConfiguration as refusal:
        raise InvalidArgument(f"{reader.place}{refusal}") from None
    assert isinstance(mix, Mix)
    return [limit for _, limit in mix.games]


def read_rotation(reader: ConfigReader) -> "Rotation.ValueType":
    if "rotation" not in reader:
        return ROTATION_UNSPECIFIED
    written = reader.text("rotation")
    rotation = _ROTATIONS.get(re.sub(r"[\s'’_-]", "", written.lower()))
    if rotation is None:
        raise reader.fault("rotation", f"must be in-order or dealers-choice, not {written!r}")
    if "games" not in reader:
        raise reader.fault("rotation", 'needs games, such as ["holdem", "omaha"]')
    return rotation
