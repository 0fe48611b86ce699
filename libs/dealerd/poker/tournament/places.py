"""Who finished where, and what they win when they tie (T2, T3)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec import Struct


class Bust(Struct, frozen=True, forbid_unknown_fields=True):
    """How an entry lost its last chip."""

    deal: int
    """Rises with time. The hands of one hand-for-hand deal share a number."""
    table: int
    stack: int
    """Its chips when that hand started."""


class Placing(Struct, frozen=True):
    """An entry's result. Tied entries share the best of the places that they cover."""

    place: int
    prize: int


def is_bubble(players_left: int, paid_places: int, tables: int) -> bool:
    """Whether play is hand-for-hand (T3)."""
    return tables > 1 and players_left == paid_places + 1


def place_busts(
    busts: Mapping[int, Bust],
    players_left: int,
    prizes: Sequence[int],
    *,
    cross_table_tie: bool = False,
) -> dict[int, Placing]:
    """Place the entries that are out behind those still in, best first.

    The keys of `busts` rise in order of entry, which decides who gets a tie's spare units.
    """
    if cross_table_tie:
        depth = _depth_at_own_table(busts)
    else:
        depth = {entry: -bust.stack for entry, bust in busts.items()}
    ranked = sorted((-bust.deal, depth[entry], entry) for entry, bust in busts.items())

    placings: dict[int, Placing] = {}
    ahead = players_left
    for _, group in groupby(ranked, key=lambda rank: rank[:2]):
        tied = [entry for _, _, entry in group]
        share, spare = divmod(sum(prizes[ahead : ahead + len(tied)]), len(tied))
        for index, entry in enumerate(tied):
            placings[entry] = Placing(ahead + 1, share + (index < spare))
        ahead += len(tied)
    return placings


def _depth_at_own_table(busts: Mapping[int, Bust]) -> dict[int, int]:
    """For each bust, how many different larger stacks went out in the same hand."""
    stacks: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for bust in busts.values():
        stacks[bust.deal, bust.table].add(bust.stack)
    return {
        entry: sum(stack > bust.stack for stack in stacks[bust.deal, bust.table])
        for entry, bust in busts.items()
    }
