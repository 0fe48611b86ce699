"""The rules H1 to H9, on pips and a number of wild cards. The look-up tables remember the answers.

Each function gives the strength of the best hand that can be made: higher wins, also for lows.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Final

from dealerd.poker.ranking.values import (
    ACE,
    LOW_ACE,
    NO_HAND,
    Category,
    ace_low,
    by_group,
    group_value,
    pack,
    pips_of,
    reverse,
)


class HighOrder:
    """A high ranking: the lowest rank in its deck, and the categories that change places."""

    def __init__(self, lowest: int, *swaps: tuple[Category, Category]) -> None:
        swapped = dict(swaps) | {second: first for first, second in swaps}
        self._order = [swapped.get(category, category) for category in Category]
        runs = [list(range(top, top - 5, -1)) for top in range(ACE, lowest + 3, -1)]
        wheel = [*range(lowest + 3, lowest - 1, -1), LOW_ACE]
        self._straights = [(_mask(run), run) for run in (*runs, wheel)]

    def unsuited(self, pips: Sequence[int], wilds: int) -> int:
        """The best hand that needs no suit."""
        if len(pips) + wilds < 5:
            return NO_HAND
        groups = group_value(_best_groups(pips, wilds), self._order)
        run = self._best_run(pips, wilds)
        return max(groups, pack(Category.STRAIGHT, run, self._order)) if run else groups

    def suited(self, pips: Sequence[int], wilds: int) -> int:
        """The best flush or straight flush from pips that share a suit."""
        if len(pips) + wilds < 5:
            return NO_HAND
        if run := self._best_run(pips, wilds):
            return pack(Category.STRAIGHT_FLUSH, run, self._order)
        # A wild cannot copy a card of its own flush (H9).
        missing = [pip for pip in range(ACE, 1, -1) if pip not in pips]
        best = sorted([*pips, *missing[:wilds]], reverse=True)[:5]
        return pack(Category.FLUSH, best, self._order)

    def _best_run(self, pips: Sequence[int], wilds: int) -> list[int] | None:
        held = _mask(pips) | (ACE in pips) << LOW_ACE
        for needed, run in self._straights:
            if (needed & ~held).bit_count() <= wilds:
                return run
        return None


def _mask(pips: Sequence[int]) -> int:
    return sum(1 << pip for pip in set(pips))


def _best_groups(pips: Sequence[int], wilds: int) -> list[int]:
    """The five pips with the best groups. Wilds do most good all together, in the biggest one."""
    if wilds:
        for pip in range(ACE, 1, -1):
            if pips.count(pip) + wilds >= 5:
                return [pip] * 5
    ordered = by_group(pips)
    size = ordered.count(ordered[0])
    best = ordered[:1] * (size + wilds)
    rest = sorted(ordered[size:], reverse=True)
    if len(best) in (2, 3) and (pairs := [pip for pip in rest if rest.count(pip) >= 2]):
        best += pairs[:2]
        rest = [pip for pip in rest if pip != pairs[0]]
    return (best + rest)[:5]


_FLUSH_BEATS_FULL_HOUSE: Final = (Category.FLUSH, Category.FULL_HOUSE)
STANDARD: Final = HighOrder(2)
SHORT: Final = HighOrder(6, _FLUSH_BEATS_FULL_HOUSE)
SHORT_TRIPS: Final = HighOrder(6, _FLUSH_BEATS_FULL_HOUSE, (Category.TRIPS, Category.STRAIGHT))


def _low_with_wilds(pips: Sequence[int], wilds: int) -> list[int]:
    """Ascending with aces low, and each wild as the lowest missing rank (H9)."""
    low = [ace_low(pip) for pip in pips]
    missing = [pip for pip in range(LOW_ACE, ACE) if pip not in low]
    return sorted(low + missing[:wilds])


def ace_to_five(pips: Sequence[int], wilds: int) -> int:
    """H4: one of each rank from the bottom, then a second of each, until there are five."""
    if len(pips) + wilds < 5:
        return NO_HAND
    low = _low_with_wilds(pips, wilds)
    layers = sorted((place - low.index(pip), pip) for place, pip in enumerate(low))
    return reverse(group_value(pip for _, pip in layers[:5]))


def eight_low(pips: Sequence[int], wilds: int) -> int:
    """H5."""
    strength = ace_to_five(pips, wilds)
    return strength if strength >= _WORST_EIGHT_LOW else NO_HAND


_WORST_EIGHT_LOW: Final = ace_to_five((8, 7, 6, 5, 4), 0)


def deuce_to_seven(pips: Sequence[int], wilds: int, *, suited: bool = False) -> int:
    """H6, for exactly five cards. A wild takes the best missing rank, and breaks a flush."""
    if wilds:
        missing = [pip for pip in range(2, ACE + 1) if pip not in pips]
        return max(deuce_to_seven([*pips, *fill], 0) for fill in combinations(missing, wilds))
    value = group_value(pips)
    ordered = pips_of(value)
    if len(set(pips)) == 5 and ordered[0] - ordered[4] == 4:
        value = pack(Category.STRAIGHT_FLUSH if suited else Category.STRAIGHT, ordered)
    elif suited:
        value = pack(Category.FLUSH, ordered)
    return reverse(value)


def badugi(pips: Sequence[int], wilds: int) -> int:
    """H7, for up to four cards that repeat no rank or suit."""
    low = _low_with_wilds(pips, wilds)
    cards_short = 4 - len(low)
    return reverse(cards_short << 24 | pack(Category.HIGH_CARD, low[::-1]))
