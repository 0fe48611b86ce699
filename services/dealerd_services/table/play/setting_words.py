"""A table's settings in the words of a table file, and how two sets of them differ.

It walks the contract, so a field with no words of its own here is still shown, under its name.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from dealerd.api.v1.games_pb2 import LIMIT_NO_LIMIT, LIMIT_POT_LIMIT, MixGame, Stakes
from dealerd.api.v1.tables_pb2 import SettingChange, TableConfig
from dealerd.poker.rules import OWN_MIX, Limit, Rules
from dealerd.poker.variants import GAMES
from dealerd.runtime.amounts import Units
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.table.play.config import rotation_of
from dealerd_services.table.play.config_messages import cash_config_from
from dealerd_services.table.play.rake_cap_words import rake_cap_words

_NONE: Final = "none"
_KEYS: Final = {
    "game_id": "game",
    "invitation_only": "private",
    "stakes.ante": "ante",
    "stakes.bring_in": "bring_in",
    "rake.basis_points": "rake",
    "rake.cap": "rake_cap",
    "rake.caps": "rake_caps",
    "rake.no_flop_no_drop": "no_flop_no_drop",
    "options.hand_cap": "hand_cap",
}
"""By the path in the contract, where a file has another name for it."""

_LIMITS: Final = {"no-limit": "nl", "pot-limit": "pl", "fixed-limit": "fl"}
_AMOUNT_OPTIONS: Final = ("ante", "bring_in", "hand_cap")
_BIG_BET_STAKES: Final[Sequence[tuple[str, ...]]] = (("small_blind", "big_blind"), ("min_bet",))
_FIXED_STAKES: Final[Sequence[tuple[str, ...]]] = (("small_bet", "big_bet"),)

_WORDS: Final[dict[str, Callable[[Any, Units], str]]] = {
    "rake.basis_points": lambda points, _: f"{points / 100:g}%",
    "rake.caps": lambda caps, units: rake_cap_words(caps, units.money),
    "games": lambda games, units: ", ".join(_mix_game(game, units) for game in games),
}
"""By the path in the contract, where a value's type does not say how to write it."""


def setting_words(config: TableConfig, units: Units) -> dict[str, str]:
    """Each setting that is set, by its key."""
    words = dict(_walk(config, "", units))
    if config.game_id not in GAMES:
        words |= _sizes_of_zero(config.stakes, units)
    if "limit" in words:
        words["limit"] = _LIMITS.get(words["limit"], words["limit"])
    for name in _AMOUNT_OPTIONS:
        if (size := config.options.get(name, "").strip()).isdecimal():
            words[f"options.{name}"] = units.money(int(size))
    words = {_KEYS.get(key, key): text for key, text in words.items()}
    return _with_stakes(words, config, units) | _stakes_of_games(config, units)


def setting_changes(before: TableConfig, after: TableConfig, units: Units) -> list[SettingChange]:
    old, new = setting_words(before, units), setting_words(after, units)
    return [
        SettingChange(
            key=key,
            before=old.get(key, _unset(key, before)),
            after=new.get(key, _unset(key, after)),
        )
        for key in new | old
        if old.get(key) != new.get(key)
    ]


def describe_change(change: SettingChange) -> str:
    return f"{change.key} from {change.before} to {change.after}"


def _mix_game(game: MixGame, units: Units) -> str:
    """Such as `fl razz 4.00/8.00 EUR ante 1.00 EUR`."""
    alone = TableConfig(game_id=game.game_id, limit=game.limit, stakes=game.stakes)
    zeros = _sizes_of_zero(game.stakes, units)
    words = setting_words(alone, units) | {_KEYS.get(key, key): zeros[key] for key in zeros}
    named = [words.pop(key) for key in ("limit", "game", "stakes") if key in words]
    return " ".join([*named, *(f"{key} {text}" for key, text in words.items())])


def _stakes_of_games(config: TableConfig, units: Units) -> dict[str, str]:
    """What each game of a mix is dealt for, which follows from several settings (V8)."""
    if not config.games:
        return {}
    try:
        games = rotation_of(cash_config_from(OWN_MIX, config)).games
    except InvalidArgument:  # The room is newer than whoever words its settings.
        return {}
    return {f"stakes.{rules.limit}-{rules.game}": _dealt_for(rules, units) for rules in games}


def _dealt_for(rules: Rules, units: Units) -> str:
    if rules.limit is Limit.FIXED_LIMIT:
        sizes = [rules.small_bet, rules.big_bet]
    else:
        sizes = [rules.small_blind, rules.big_blind or rules.min_bet]
    ante = f" ante {units.money(rules.ante)}" if rules.ante else ""
    return _sizes([size for size in sizes if size], units) + ante


def _sizes(sizes: Sequence[int], units: Units) -> str:
    *smaller, largest = sizes
    return "/".join([*map(units.number, smaller), units.money(largest)])


def _sizes_of_zero(stakes: Stakes, units: Units) -> dict[str, str]:
    """One game has its defaults filled in. In a mix they are not, so 0 differs from no size."""
    sizes = stakes.ListFields()
    return {f"stakes.{field.name}": units.money(0) for field, size in sizes if not size}


def _unset(key: str, config: TableConfig) -> str:
    is_by_game = key in ("ante", "bring_in") and config.game_id not in GAMES
    if is_by_game or key.startswith("options."):
        return "default"
    return "false" if key == "private" else _NONE


def _with_stakes(words: dict[str, str], config: TableConfig, units: Units) -> dict[str, str]:
    """The sizes that name the game become `stakes`, as in `5/10` (F1).

    A mix may name others, which keep their own keys, so that no two stakes read the same.
    """
    is_big_bet = config.limit in (LIMIT_NO_LIMIT, LIMIT_POT_LIMIT)
    kinds = dict.fromkeys(_BIG_BET_STAKES if is_big_bet else _FIXED_STAKES, "")
    if config.games and not config.limit:
        kinds = {_BIG_BET_STAKES[0]: "blinds ", _FIXED_STAKES[0]: "bets "}
    for names, kind in kinds.items():
        keys = [f"stakes.{name}" for name in names]
        if not all(key in words for key in keys):
            continue
        words[keys[0]] = kind + _sizes([getattr(config.stakes, name) for name in names], units)
        return {
            "stakes" if key == keys[0] else key: text
            for key, text in words.items()
            if key not in keys[1:]
        }
    return words


def _walk(message: Message, prefix: str, units: Units) -> Iterator[tuple[str, str]]:
    for field, value in message.ListFields():
        path = prefix + field.name
        key = _KEYS.get(path, path)
        if path in _WORDS:
            yield key, _WORDS[path](value, units)
        elif field.message_type and field.message_type.GetOptions().map_entry:
            item = field.message_type.fields_by_name["value"]
            yield from ((f"{key}.{n}", _value(item, value[n], units)) for n in sorted(value))
        elif field.is_repeated:
            yield key, ", ".join(_value(field, each, units) for each in value)
        elif field.message_type:
            yield from _walk(value, f"{path}.", units)
        elif value or field.type != FieldDescriptor.TYPE_INT64:
            yield key, _value(field, value, units)


def _value(field: FieldDescriptor, value: Any, units: Units) -> str:
    """In the contracts, an `int64` is an amount, and a count is unsigned."""
    if field.message_type:
        return "{" + ", ".join(f"{key} {text}" for key, text in _walk(value, "", units)) + "}"
    if field.enum_type:
        named = field.enum_type.values_by_number.get(value)
        prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
        return named.name.removeprefix(prefix).lower().replace("_", "-") if named else str(value)
    if field.type == FieldDescriptor.TYPE_INT64:
        return units.money(value)
    if field.type == FieldDescriptor.TYPE_BOOL:
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
