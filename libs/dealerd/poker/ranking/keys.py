"""A number for each card, such that the sum over a hand says what the tables need to know.

The low 16 bits of a sum count the suits, four bits each. The rest is the *rank key*: how many
cards there are of each rank, as digits in base five, with the number of wild cards on top.
"""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from operator import itemgetter
from typing import Final

from dealerd.poker.cards import FULL_DECK, RANKS, rank_of, suit_of

MAX_CARDS: Final = 12
"""More cards of one suit would overflow its counter."""

SUIT_BITS: Final = 16
# Each counter starts at three, so that the fifth card of a suit sets its top bit.
EMPTY_HAND: Final = 0x3333
FLUSH_BITS: Final = 0x8888
WILD: Final = 5**13

_WILD_CARD_KEY: Final = WILD << SUIT_BITS | 0x1111
_MAX_ENTRIES: Final = 150_000
"""Room for every hand of up to seven cards, with or without wilds."""


def card_keys(wild: str = "") -> tuple[int, ...]:
    """The key of each card. A wild card has no rank, and counts for every suit."""
    return tuple(
        _WILD_CARD_KEY
        if RANKS[rank_of(card)] in wild
        else 5 ** rank_of(card) << SUIT_BITS | 1 << 4 * suit_of(card)
        for card in FULL_DECK
    )


class StrengthTable(dict[int, int]):
    """Strengths by rank key. Each is worked out by the rule when it is first asked for."""

    def __init__(self, rule: Callable[[Sequence[int], int], int]) -> None:
        self._rule = rule

    def __missing__(self, key: int) -> int:
        wilds, digits = divmod(key, WILD)
        pips: list[int] = []
        pip = 2
        while digits:
            pips += [pip] * (digits % 5)
            digits //= 5
            pip += 1
        strength = self._rule(pips, wilds)
        if len(self) < _MAX_ENTRIES:
            self[key] = strength
        return strength

    def complete(self, size: int, lowest_rank: int = 0) -> dict[int, int]:
        """The strength of every set of `size` ranks, five or more, without wilds, by rank key."""
        units = [5**rank for rank in range(lowest_rank, len(RANKS))]
        fives = (five for five in combinations_with_replacement(units, 5) if five[0] != five[4])
        strengths = {key: self[key] for key in map(sum, fives)}
        for _ in range(size - 5):
            # A hand is as good as the best hand within it, so the strongest is written last.
            weakest_first = sorted(strengths.items(), key=itemgetter(1))
            strengths = {
                key + unit: strength
                for key, strength in weakest_first
                for unit in units
                if key // unit % 5 < 4
            }
        return strengths
