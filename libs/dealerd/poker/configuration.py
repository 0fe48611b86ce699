"""From a game's id, limit, stakes and options to the rules that a table plays by."""

import functools
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from types import MappingProxyType
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from dealerd.poker.games import Game, Mix
from dealerd.poker.options import ANTE, BRING_IN, FORCED, FOURTH_STREET_BIG, HANDS_PER_GAME, Option
from dealerd.poker.own_mixes import MixGame, own_mix, with_own_stakes
from dealerd.poker.phases import Showdown
from dealerd.poker.refusals import BadConfiguration
from dealerd.poker.rules import OWN_MIX, Forced, Limit, Rake, Rotation, Rules, Stakes
from dealerd.poker.stakes import named_sizes, sizes_of, with_stakes
from dealerd.poker.variants import GAMES, MIXES

_NO_OPTIONS: Final[Mapping[str, str]] = MappingProxyType({})
_NO_RAKE: Final = Rake()
_FEWEST_SEATS: Final = 2
_MOST_SEATS: Final = 10


class OptionInfo(Struct, frozen=True):
    """An option that a table may set."""

    name: str
    description: str
    values: tuple[str, ...]
    """Empty if it takes a whole number."""
    default: str
    """Empty if it follows from the stakes or the seats."""


class GameInfo(Struct, frozen=True):
    """A game or a mix, for people who choose one."""

    id: str
    name: str
    description: str
    min_seats: int
    max_seats: int
    limits: tuple[Limit, ...]
    default_limit: Limit | None
    """None, with no `limits`, in a mix that changes its limit."""
    options: tuple[OptionInfo, ...]
    rotation: tuple[str, ...]
    high_wild_ranks: tuple[str, ...] = ()
    """Lowest first, such as `5` or `T`. Empty in a mix."""
    low_wild_ranks: tuple[str, ...] = ()


def catalogue() -> tuple[GameInfo, ...]:
    """Every game, and then every mix."""
    return tuple(map(game_info, [*GAMES, *MIXES]))


def game_info(game_id: str) -> GameInfo:
    """One game or mix. Raises `BadConfiguration` if there is none of this id."""
    return info_of(_find(game_id))


def info_of(found: Game | Mix) -> GameInfo:
    """Also of a game that no table can name, such as a bomb pot."""
    members = _members(found, None)
    options = tuple(
        OptionInfo(
            option.name,
            option.description,
            () if isinstance(option.values, range) else option.values,
            default,
        )
        for option, default in _options_of(found).values()
    )
    showdown = found.showdown if isinstance(found, Game) else Showdown()
    return GameInfo(
        found.id,
        found.name,
        found.description,
        _FEWEST_SEATS,
        found.seats,
        found.limits,
        members[0][1] if found.limits else None,
        options,
        tuple(game.id for game, _ in members) if isinstance(found, Mix) else (),
        tuple(showdown.high.wild if showdown.high else ""),
        tuple(showdown.low.wild if showdown.low else ""),
    )


def configure(
    game_id: str,
    limit: Limit | None,
    stakes: Stakes,
    options: Mapping[str, str] = _NO_OPTIONS,
    *,
    seats: int,
    tournament: bool = False,
    rake: Rake = _NO_RAKE,
    mix: Sequence[MixGame] = (),
    dealers_choice: bool = False,
) -> Rotation:
    """What a table of `seats` plays. Raises `BadConfiguration`, naming what cannot be played.

    With the games of a `mix`, the id is `mix`.
    """
    found = find_table_game(game_id, limit, mix)
    if mix and tournament:
        raise BadConfiguration("V8", "only a cash table can list its own games")
    if dealers_choice and not mix:
        raise BadConfiguration("V9", "dealer's choice needs a list of games to choose from")
    if not _FEWEST_SEATS <= seats <= found.seats:
        smallest = min((_find(each.game) for each in mix), key=lambda g: g.seats, default=found)
        raise BadConfiguration(
            "V", f"{smallest.id} seats {_FEWEST_SEATS} to {found.seats} players, not {seats}"
        )
    _check_rake(rake, tournament)
    values = _read_options(found, options)
    games = _with_options(found, limit if not mix else None, values, tournament)
    if mix:
        games = with_own_stakes(games, mix, stakes)
    elif isinstance(found, Mix):
        games = _with_mixed_stakes(games, _sizes(found, games, stakes, values))
    else:
        games = [with_stakes(games[0], _sizes(found, games, stakes, values))]
    for rules in games:
        _check_stakes_options(rules)
    hands_per_game = int(values.get(HANDS_PER_GAME.name, seats))
    return Rotation(
        found.id,
        tuple(replace(rules, rake=rake) for rules in games),
        hands_per_game,
        dealers_choice,
    )


def stakes_of_size(
    game_id: str,
    limit: Limit | None,
    size: int,
    *,
    options: Mapping[str, str] = _NO_OPTIONS,
    small_blind: int | None = None,
    ante: int | None = None,
) -> Stakes:
    """Stakes for any game: `size` is its big blind, small bet, minimum bet or short-deck ante.

    `small_blind` and `ante` are left out of games that they do not fit, so that one schedule of
    tournament levels serves them all.
    """
    found = _find(game_id)
    games = _with_options(found, limit, _read_options(found, options), tournament=False)
    main = sizes_of(games[0])[0]
    sizes: dict[str, int | None] = {"ante": ante or None, main: size}
    if games[0].forced is Forced.BLINDS:
        sizes["small_blind"] = small_blind
    return Stakes(**sizes)


def find_table_game(game_id: str, limit: Limit | None, mix: Sequence[MixGame]) -> Game | Mix:
    """The game or mix that a table's settings name. Raises `BadConfiguration`."""
    if game_id != OWN_MIX and not mix:
        return _find(game_id)
    if game_id != OWN_MIX:
        raise BadConfiguration("V8", "name either one game or a list of games, not both")
    return own_mix([(_find(each.game), each.limit) for each in mix], limit)


def _find(game_id: str) -> Game | Mix:
    found = GAMES.get(game_id) or MIXES.get(game_id)
    if found is None:
        ids = [*GAMES, *MIXES]
        likely = get_close_matches(game_id[:40].lower(), ids)
        hint = f"did you mean {' or '.join(likely)}?" if likely else f"choose from {', '.join(ids)}"
        raise BadConfiguration("V", f"there is no game {game_id[:40]!r}: {hint}")
    return found


def _members(found: Game | Mix, limit: Limit | None) -> tuple[tuple[Game, Limit], ...]:
    if limit is not None and limit not in found.limits:
        if not found.limits:
            raise BadConfiguration("V7", f"{found.id} changes its limit by game, so name no limit")
        raise BadConfiguration("V", f"{found.id} is dealt only at {found.limits[0]}, not {limit}")
    return found.games if isinstance(found, Mix) else ((found, Limit(limit or found.limit)),)


@functools.lru_cache(maxsize=1024)
def _options_of(found: Game | Mix) -> Mapping[str, tuple[Option, str]]:
    """The options that some table of this game could set, with their defaults, by name."""
    if isinstance(found, Mix):
        options = {HANDS_PER_GAME.name: (HANDS_PER_GAME, "")}
        tables = [(game, game.rules(limit)) for game, limit in found.games]
    else:
        options = {}
        tables = [(found, found.rules(limit)) for limit in found.limits]
    for game, rules in tables:
        loosest = replace(rules, forced=Forced.BLINDS) if FORCED in game.options else rules
        for option in game.all_options:
            # In a mix these sizes are for some games only, and are named with the stakes.
            is_stake = isinstance(found, Mix) and option in (ANTE, BRING_IN)
            if option.applies(loosest) and not is_stake:
                options[option.name] = (option, option.default(rules))
    return options


def _read_options(found: Game | Mix, options: Mapping[str, str]) -> dict[str, str]:
    known = _options_of(found)
    for name in options:
        if name not in known:
            raise BadConfiguration(
                "V", f"{found.id} has no option {name[:40]!r}: it has {', '.join(known)}"
            )
    return {name: known[name][0].read(value) for name, value in options.items()}


def _with_options(
    found: Game | Mix, limit: Limit | None, values: dict[str, str], tournament: bool
) -> list[Rules]:
    if tournament:
        values = {FOURTH_STREET_BIG.name: "off"} | values  # U4
    games = []
    for game, game_limit in _members(found, limit):
        rules = replace(game.rules(game_limit), tournament=tournament)
        for option in game.all_options:
            default = option.default(rules)
            # Two games of a mix may offer different values under one name.
            value = option.read(values[option.name]) if option.name in values else default
            if value != default and option.applies(rules):
                changed = (*rules.options, (option.name, value))
                rules = replace(option.change(rules, value), options=tuple(sorted(changed)))
        games.append(rules)

    for name, (option, default) in _options_of(found).items():
        if values.get(name, default) != default and not any(map(option.applies, games)):
            raise BadConfiguration(option.rule, f"option {name} needs {option.needs}")
    return games


def _sizes(
    found: Game | Mix, games: list[Rules], stakes: Stakes, values: dict[str, str]
) -> dict[str, int]:
    """The sizes that the table names, as stakes or as options."""
    sizes = named_sizes(stakes)
    used = dict.fromkeys(name for rules in games for name in sizes_of(rules))
    for name, size in list(sizes.items()):
        if name in used:
            continue
        if size:
            raise BadConfiguration("F1", f"{found.id} has no {name} here: it has {', '.join(used)}")
        del sizes[name]
    for name in (ANTE.name, BRING_IN.name):
        size = int(values.get(name, 0))
        if name in values and sizes.setdefault(name, size) != size and (size or name != ANTE.name):
            raise BadConfiguration("F1", f"option {name} differs from the {name} of the stakes")
    return sizes


def _with_mixed_stakes(games: list[Rules], sizes: dict[str, int]) -> list[Rules]:
    """The stakes name the fixed-limit sizes. The ante is for stud only (V7)."""
    without_ante = {name: size for name, size in sizes.items() if name != "ante"}
    small_bet = with_stakes(games[0], without_ante).small_bet
    staked = []
    for rules in games:
        if rules.limit is not Limit.FIXED_LIMIT:
            named = {"big_blind": max(1, small_bet // 2)}
        else:
            named = (sizes if rules.stud else without_ante) | {"small_bet": small_bet}
        staked.append(with_stakes(rules, named))
    return staked


def _check_rake(rake: Rake, tournament: bool) -> None:
    if not 0 <= rake.basis_points <= 10_000:
        raise BadConfiguration("C2", "the rake must be from 0 to 100 percent")
    if rake.cap < 0:
        raise BadConfiguration("C2", "the rake_cap must not be negative")
    if tournament and rake.basis_points:
        raise BadConfiguration("T1", "a tournament's pots are not raked")
    if rake.caps:
        _check_rake_caps(rake)


def _check_rake_caps(rake: Rake) -> None:
    counts, caps = map(list, zip(*rake.caps, strict=True))
    if not rake.basis_points:
        raise BadConfiguration("C4", "rake_caps need a rake, such as 5%")
    if counts != sorted(set(counts)) or counts[0] < _FEWEST_SEATS or counts[-1] > _MOST_SEATS:
        message = f"rake_caps are for {_FEWEST_SEATS} to {_MOST_SEATS} players, each number once"
        raise BadConfiguration("C4", message)
    if min(caps) < 1:
        raise BadConfiguration("C4", "each of the rake_caps must be above 0")
    if caps != sorted(caps):
        raise BadConfiguration("C4", "the rake_caps must not be higher for fewer players")
    if 0 < rake.cap < caps[-1]:
        message = "the rake_cap must be at least {smallest}, the highest of the rake_caps"
        raise BadConfiguration("C4", message, smallest=caps[-1])


def _check_stakes_options(rules: Rules) -> None:
    if rules.restraddles and not rules.straddle:
        raise BadConfiguration("F11", "option restraddles needs the option straddle to be on")
    smallest = rules.ante + 2 * max(rules.big_blind, rules.min_bet, rules.small_bet)
    if 0 < rules.hand_cap < smallest:
        message = "the hand_cap must be at least {smallest}, to cover the ante, a bet and a raise"
        raise BadConfiguration("C5", message, smallest=smallest)
