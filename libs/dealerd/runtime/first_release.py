"""What version 0.1.0 can store and deal, which is all that a room may use while it still runs.

These lists never grow. Whatever is added later is refused because it is not in them.
"""

from collections.abc import Iterator, Mapping
from typing import Final, Protocol

from google.protobuf.message import Message

from dealerd.api.v1.admin_pb2 import CreateTableRequest, UpdateTableRequest
from dealerd.runtime.errors import UpgradeIncomplete

FORMAT: Final = 1
"""The room's, for as long as a table replica of 0.1.0 runs."""

_LAST_FIELDS: Final = {
    "CreateTableRequest": 4,
    "UpdateTableRequest": 4,
    "TableConfig": 12,
    "Stakes": 7,
    "Rake": 3,
    "Timing": 9,
}
"""By message. Each had every number up to this."""

_SWITCH: Final = ("off", "on")
_SYNONYMS: Final = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}
_SIZE: Final = range(10**15 + 1)

_Options = dict[str, tuple[str, ...] | range]

_EVERYWHERE: Final[_Options] = {
    "cap": range(101),
    "uncap_heads_up": _SWITCH,
    "expose_all_in": _SWITCH,
}
_BUTTON: Final[_Options] = {"button": ("dead", "moving"), "big_blind_ante": _SWITCH}
_BLINDS: Final[_Options] = {**_BUTTON, "straddle": _SWITCH}
_FLOP: Final[_Options] = {**_BLINDS, "run_it_twice": _SWITCH}
_DRAW: Final[_Options] = {
    **_BLINDS,
    "forced": ("ante", "blinds"),
    "second_opener": ("left", "opener", "across"),
}
_STUD: Final[_Options] = {"fourth_street_big": ("off", "pair", "always")}
_MIX: Final[_Options] = {
    **_BUTTON,
    **_STUD,
    "run_it_twice": _SWITCH,
    "hands_per_game": range(1, 1001),
}

_ANY_LIMIT: Final = (0, 1, 2, 3)
_FIXED: Final = (0, 3)

# By id: its most seats, the numbers of its limits in the contract, and its options.
_GAMES: Final[dict[str, tuple[int, tuple[int, ...], _Options]]] = {
    "holdem": (10, _ANY_LIMIT, {**_FLOP, "ante": _SIZE}),
    "omaha": (10, _ANY_LIMIT, _FLOP),
    "omaha-hi-lo": (10, _ANY_LIMIT, _FLOP),
    "omaha-5": (8, _ANY_LIMIT, {**_FLOP, "hi_lo": _SWITCH}),
    "omaha-6": (7, _ANY_LIMIT, {**_FLOP, "hi_lo": _SWITCH}),
    "short-deck": (9, _ANY_LIMIT, {"trips_beat_straight": _SWITCH, "run_it_twice": _SWITCH}),
    "pineapple": (10, _ANY_LIMIT, _FLOP),
    "crazy-pineapple": (10, _ANY_LIMIT, {**_FLOP, "hi_lo": _SWITCH}),
    "seven-card-stud": (8, _FIXED, _STUD),
    "stud-hi-lo": (8, _FIXED, {}),
    "razz": (8, _FIXED, {}),
    "five-card-stud": (10, _FIXED, {"bring_in": _SIZE}),
    "five-card-draw": (8, _ANY_LIMIT, {**_DRAW, "draw": ("any", "3", "3a")}),
    "heinz-57": (8, _ANY_LIMIT, _DRAW),
    "dr-pepper": (6, _ANY_LIMIT, _DRAW),
    "jacks-or-better": (8, _ANY_LIMIT, {"max_antes": range(1, 11)}),
    "honky-tonk": (8, _ANY_LIMIT, _DRAW),
    "seven-card-draw": (6, _ANY_LIMIT, {**_DRAW, "draw": ("4", "any")}),
    "six-back": (8, _ANY_LIMIT, _DRAW),
    "trees": (10, _ANY_LIMIT, {**_DRAW, "trade_laps": range(1, 11)}),
    "anaconda": (7, _ANY_LIMIT, {"roll_out": _SWITCH}),
    "2-7-triple-draw": (6, _ANY_LIMIT, _BLINDS),
    "2-7-single-draw": (7, _ANY_LIMIT, {**_BLINDS, "ante": _SIZE}),
    "badugi": (8, _ANY_LIMIT, _BLINDS),
    "horse": (8, _FIXED, _MIX),
    "eight-game": (6, (0,), {**_MIX, "straddle": _SWITCH}),
}


class _GameChoice(Protocol):
    """A table's or a tournament's settings."""

    @property
    def game_id(self) -> str: ...
    @property
    def limit(self) -> int: ...
    @property
    def options(self) -> Mapping[str, str]: ...


def new_in_request(request: CreateTableRequest | UpdateTableRequest) -> list[str]:
    """What a request uses that 0.1.0 lacks, in words. Its settings must be playable today."""
    return list(_new_fields(request, "")) or new_in_game(request.config, request.config.seats)


def new_in_game(choice: _GameChoice, seats: int) -> list[str]:
    game = choice.game_id
    if game not in _GAMES:
        return [f"the game {game}"]
    most_seats, limits, options = _GAMES[game]
    options = _EVERYWHERE | options
    found = [
        f"the option {name} = {text} in {game}"
        for name, text in sorted(choice.options.items())
        if not _is_among(text, options.get(name, ()))
    ]
    if choice.limit not in limits:
        found.append(f"this limit in {game}")
    if seats > most_seats:
        found.append(f"{seats} seats in {game}")
    return found


def check_format(new: list[str], room_format: int) -> None:
    """Refuse what is `new` while a table replica of 0.1.0 may have to load it."""
    if new and room_format <= FORMAT:
        raise UpgradeIncomplete(
            f"the upgrade is not complete, and 0.1.0 does not know {', '.join(new)}:"
            " replace the last old table replica first"
        )


def _is_among(text: str, values: tuple[str, ...] | range) -> bool:
    word = text.strip().lower()
    if isinstance(values, range):
        return word.isascii() and word.isdigit() and len(word) < 20 and int(word) in values
    return _SYNONYMS.get(word, word) in values


def _new_fields(message: Message, prefix: str) -> Iterator[str]:
    last = _LAST_FIELDS[message.DESCRIPTOR.name]
    for field, value in message.ListFields():
        name = (prefix + field.name).removeprefix("config.")
        if field.number > last:
            yield name
        elif isinstance(value, Message):
            yield from _new_fields(value, f"{name}.")
