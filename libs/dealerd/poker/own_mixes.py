"""A mix of the operator's own: its games' limits and stakes (V8), and whose turn it is (V9)."""

from collections.abc import Collection, Mapping, Sequence
from typing import Final

from msgspec import Struct

from dealerd.poker.games import Game, Mix
from dealerd.poker.positions import left_of
from dealerd.poker.refusals import BadConfiguration
from dealerd.poker.rules import OWN_MIX, Forced, Limit, Rotation, Rules, Stakes
from dealerd.poker.stakes import named_sizes, sizes_of, with_stakes

_FEWEST_GAMES: Final = 2
_MOST_GAMES: Final = 32
_BLINDS: Final = ("small_blind", "big_blind")


class MixGame(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One game of a table's own mix. What it leaves out follows from the table's settings (V8)."""

    game: str
    limit: Limit | None = None
    stakes: Stakes = Stakes()


class MixTurn(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where a hand stands in a table's own mix."""

    game: MixGame
    """With its limit, and no stakes."""
    hand: int = 1
    """Which hand of this turn it is."""
    chooser: int = 0
    """The seat whose choice it was. 0 where the games come in order."""


def own_mix(games: Sequence[tuple[Game | Mix, Limit | None]], limit: Limit | None) -> Mix:
    """Each game at its own limit, or else the table's, or else its usual one."""
    if not _FEWEST_GAMES <= len(games) <= _MOST_GAMES:
        raise BadConfiguration(
            "V8", f"a mix lists {_FEWEST_GAMES} to {_MOST_GAMES} games, not {len(games)}"
        )
    members: list[tuple[Game, Limit]] = []
    for game, own_limit in games:
        if isinstance(game, Mix):
            ids = ", ".join(dict.fromkeys(each.id for each, _ in game.games))
            raise BadConfiguration("V8", f"{game.id} is a mix itself: list its games, {ids}")
        dealt_at = own_limit or limit or game.limit
        if dealt_at not in game.limits:
            raise BadConfiguration(
                "V8",
                f"{game.id} is dealt only at {game.limit}, not {dealt_at}:"
                f" list it as '{game.limit} {game.id}'",
            )
        if (game, dealt_at) in members:
            raise BadConfiguration("V8", f"{dealt_at} {game.id} is listed twice")
        members.append((game, dealt_at))
    if limit and all(dealt_at != limit for _, dealt_at in members):
        raise BadConfiguration("V8", f"every game names another limit than the table's, {limit}")
    return Mix(OWN_MIX, "Mixed games", "The games that a table lists.", tuple(members))


def with_own_stakes(
    games: Sequence[Rules], listed: Sequence[MixGame], stakes: Stakes
) -> list[Rules]:
    """Each game with the stakes that it names, or else with its share of the table's."""
    own = [named_sizes(each.stakes) for each in listed]
    sizes = named_sizes(stakes)
    sharing = [rules for rules, named in zip(games, own, strict=True) if not named]
    shares = [
        named or _share(rules, sharing, sizes) for rules, named in zip(games, own, strict=True)
    ]
    for rules, named in zip(games, own, strict=True):
        _check_used(named, sizes_of(rules), rules.game)
    _check_used(sizes, _shared_sizes(sharing), "this mix")
    return [with_stakes(rules, named) for rules, named in zip(games, shares, strict=True)]


def _shared_sizes(sharing: Sequence[Rules]) -> list[str]:
    """The sizes that a table may name for these games."""
    names = [*_BLINDS, "ante"] if sharing else []
    if any(rules.limit is Limit.FIXED_LIMIT for rules in sharing):
        names += ["small_bet", "big_bet"]
    if any(rules.stud for rules in sharing):
        names.append("bring_in")
    return names


def _check_used(named: Mapping[str, int], used: Collection[str], what: str) -> None:
    for name, size in named.items():
        if size and name not in used:
            has = f"it has {', '.join(used)}" if used else "each game names its own stakes"
            raise BadConfiguration("V8", f"{what} has no {name}: {has}")


def _share(rules: Rules, sharing: Sequence[Rules], sizes: Mapping[str, int]) -> dict[str, int]:
    """The blinds are those of no-limit and pot-limit, where a big blind is half a small bet."""
    all_fixed = all(each.limit is Limit.FIXED_LIMIT for each in sharing)
    big_blind = sizes.get("big_blind") or 2 * sizes.get("small_blind", 0)
    small_bet = sizes.get("small_bet") or sizes.get("big_bet", 0) // 2
    if not (big_blind or small_bet):
        raise BadConfiguration("V8", f"the stakes name no size for {rules.game}")

    share = dict(sizes)
    if rules.limit is Limit.FIXED_LIMIT:
        share["small_bet"] = small_bet or (big_blind if all_fixed else 2 * big_blind)
        if not all_fixed or rules.forced is not Forced.BLINDS:
            share = {name: size for name, size in share.items() if name not in _BLINDS}
    else:
        share["big_blind"] = share["min_bet"] = big_blind or max(1, small_bet // 2)
    if rules.forced is not _who_pays_the_ante(sharing):
        share.pop("ante", None)
    return share


def _who_pays_the_ante(sharing: Sequence[Rules]) -> Forced:
    kinds = {rules.forced for rules in sharing}
    return next(kind for kind in (Forced.ANTE, Forced.BLINDS, Forced.BUTTON_BLIND) if kind in kinds)


def listed_games(rotation: Rotation) -> list[MixGame]:
    """The games as turns and choices name them."""
    return [MixGame(rules.game, rules.limit) for rules in rotation.games]


def hands_left(rotation: Rotation, last: MixTurn | None) -> int:
    """How many hands of its game follow the one that stood at `last`."""
    if last is None or last.game not in listed_games(rotation):
        return 0
    return max(0, rotation.hands_per_game - last.hand)


def following_turn(
    rotation: Rotation, last: MixTurn | None, choices: Mapping[int, MixGame | None]
) -> MixTurn:
    """The first hand after the turn of `last`. `choices` has each seat that could play it."""
    games = listed_games(rotation)
    if not rotation.dealers_choice:
        place = games.index(last.game) + 1 if last and last.game in games else 0
        return MixTurn(games[place % len(games)])
    chooser = left_of(last.chooser if last else 0, choices) if choices else 0
    chosen = choices.get(chooser)
    return MixTurn(chosen if chosen and chosen in games else games[0], chooser=chooser)


def next_turn(
    rotation: Rotation, last: MixTurn | None, choices: Mapping[int, MixGame | None]
) -> MixTurn:
    """Where the hand after the one at `last` stands."""
    if last and hands_left(rotation, last):
        return MixTurn(last.game, last.hand + 1, last.chooser)
    return following_turn(rotation, last, choices)


def rules_of(rotation: Rotation, turn: MixTurn) -> Rules:
    """The rules of the turn's game."""
    return rotation.games[listed_games(rotation).index(turn.game)]
