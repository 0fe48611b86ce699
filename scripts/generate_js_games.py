"""Writes the games for the JavaScript rules engine. With --check, fails if the file differs.

An option is code in Python. Here it becomes data, by trying each value and noting what changes.
"""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

from msgspec import Struct
from msgspec.structs import fields, replace

from dealerd.poker import Rules, Stakes, configure, stakes_of_size
from dealerd.poker.games import Game
from dealerd.poker.options import _SYNONYMS, HANDS_PER_GAME, HOUSE_OPTIONS, Option
from dealerd.poker.phases import Deal, Phase
from dealerd.poker.rules import Forced
from dealerd.poker.variants import GAMES, MIXES

ROOT = Path(__file__).parent.parent
TARGET = ROOT / "libs/js/src/poker/games.js"
HEAD = """\
// `make generate` writes this file from the games that libs/dealerd/poker declares.

/** @import { Game, HouseRules, Limit, Option } from "./declarations.js" */
"""


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def plain(value: object) -> object:
    """A declaration as JSON, without defaults. A phase's numbers are left out only if 0."""
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if not isinstance(value, Struct):
        return value
    data: dict[str, object] = {}
    if isinstance(value, Phase):
        data["kind"] = type(value).__name__.lower()
    for field in fields(value):
        part = getattr(value, field.name)
        if part != field.default or (type(part) is int and part and isinstance(value, Phase)):
            data[camel_case(field.name)] = plain(part)
    return data


def parts_of(value: object) -> dict[str, object]:
    if isinstance(value, Struct):
        return {camel_case(field.name): getattr(value, field.name) for field in fields(value)}
    if isinstance(value, tuple):
        return {str(index): item for index, item in enumerate(value)}
    return {}


def changes(old: object, new: object, path: str = "") -> dict[str, object]:
    """What `new` has that `old` does not, by paths such as `phases.3.opener`."""
    if old == new:
        return {}
    before, after = parts_of(old), parts_of(new)
    if not before or type(old) is not type(new):
        return {path: plain(new)}
    assert before.keys() <= after.keys(), f"a change cannot remove a part of {path}"
    found: dict[str, object] = {}
    for name, part in after.items():
        found |= changes(before.get(name), part, f"{path}.{name}" if path else name)
    return found


def traits_of(rules: Rules) -> dict[str, object]:
    return {
        "forced": rules.forced,
        "limit": rules.limit,
        "tournament": rules.tournament,
        "board": any(isinstance(phase, Deal) and phase.board > 0 for phase in rules.phases),
    }


def needs_of(option: Option) -> dict[str, list[object]]:
    """For each trait that decides whether the option applies, the values with which it does."""
    tables = [
        replace(game.rules(limit), forced=forced, tournament=tournament)
        for game in GAMES.values()
        for limit, forced, tournament in itertools.product(game.limits, Forced, (False, True))
    ]
    every = [traits_of(rules) for rules in tables]
    fitting = [traits_of(rules) for rules in tables if option.applies(rules)]
    needs = {}
    for trait in every[0]:
        allowed = list(dict.fromkeys(traits[trait] for traits in fitting))
        if any(traits[trait] not in allowed for traits in every):
            needs[trait] = allowed
    allowed_tables = [traits for traits in every if all(traits[t] in needs[t] for t in needs)]
    assert allowed_tables == fitting, f"the traits do not say where {option.name} applies"
    return needs


def option_data(option: Option, game: Game) -> dict[str, object]:
    rules = game.rules()
    default = option.default(rules)
    data: dict[str, object] = {"name": option.name, "usual": default}
    stakes = stakes_of_size(game.id, None, 10)
    (in_tournament,) = configure(game.id, None, stakes, seats=2, tournament=True).games
    if value := dict(in_tournament.options).get(option.name):
        data["inTournaments"] = value
    if needs := needs_of(option):
        data["needs"] = needs

    if isinstance(option.values, range):
        largest = option.values[-1]
        changed = changes(rules, option.change(rules, str(largest)))
        assert set(changed.values()) <= {largest}, f"{option.name} does more than set a number"
        return data | {"range": [option.values[0], largest], "sets": list(changed)}
    others = [value for value in option.values if value != default]
    return data | {"values": {to: changes(rules, option.change(rules, to)) for to in others}}


def house_option_data(option: Option) -> dict[str, object]:
    first, *others = [option_data(option, game) for game in GAMES.values()]
    assert all(other == first for other in others), f"{option.name} differs between games"
    return first


def game_data(game: Game, options: list[dict[str, object]]) -> dict[str, object]:
    """Options that are not yet in `options` are added. The game names them by their constants."""
    rules = plain(game.rules())
    assert isinstance(rules, dict)
    data = {name: value for name, value in rules.items() if name not in ("game", "limit")}
    own = [option_data(option, game) for option in game.options]
    options += [option for option in own if option not in options]
    return data | {"limits": game.limits, "options": [f"<{name_of(o, options)}>" for o in own]}


def name_of(option: dict[str, object], options: list[dict[str, object]]) -> str:
    """Options of one name differ between games, so the later ones are numbered."""
    namesakes = [other for other in options if other["name"] == option["name"]]
    number = namesakes.index(option) + 1
    return str(option["name"]).upper() + (f"_{number}" if number > 1 else "")


def constant(name: str, js_type: str, value: object, *, export: bool = True) -> str:
    text = re.sub(r'"<(\w+)>"', r"\1", json.dumps(value))
    return f"/** @type {{{js_type}}} */\n{'export ' if export else ''}const {name} = {text};\n"


def write() -> str:
    options: list[dict[str, object]] = []
    games = {game.id: game_data(game, options) for game in GAMES.values()}
    mixes = {mix.id: [[game.id, limit] for game, limit in mix.games] for mix in MIXES.values()}
    # JavaScript has the stakes apart, as BigInt.
    house_rules = {
        camel_case(field.name): field.default
        for field in fields(Rules)
        if field.type is bool or (field.type is int and field.name not in Stakes.__struct_fields__)
    }
    blocks = [
        HEAD,
        constant("HOUSE_RULES", "HouseRules", house_rules),
        constant("SYNONYMS", "Record<string, string>", _SYNONYMS),
        constant("HOUSE_OPTIONS", "Option[]", list(map(house_option_data, HOUSE_OPTIONS))),
        constant("MIX_OPTIONS", "Option[]", [house_option_data(HANDS_PER_GAME)]),
        *(constant(name_of(one, options), "Option", one, export=False) for one in options),
        constant("GAMES", "Record<string, Game>", games),
        constant("MIXES", "Record<string, [game: string, limit: Limit][]>", mixes),
    ]
    command = [ROOT / "node_modules/.bin/biome", "format", f"--stdin-file-path={TARGET}"]
    return subprocess.check_output(command, input="\n".join(blocks), text=True, cwd=ROOT)


def main() -> None:
    fresh = write()
    if "--check" not in sys.argv:
        TARGET.write_text(fresh)
    elif TARGET.read_text() != fresh:
        sys.exit(f"out of date, run `make generate`: {TARGET.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
