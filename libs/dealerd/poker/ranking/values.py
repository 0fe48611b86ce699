"""A hand's value as one integer that compares as H2 does.

From the top, four bits each: the category's place in the order, the category, and the five pips,
most telling first. A pip is a rank as printed: 2 to 14, or 1 for an ace that plays low. A value
therefore says all there is to say about a hand, apart from its suits.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Final

from dealerd.poker.cards import Card

ACE: Final = 14
LOW_ACE: Final = 1
NO_HAND: Final = 0
_CEILING: Final = 1 << 28


class Category(IntEnum):
    """The kinds of hand, in their usual order (H1, H9)."""

    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    TRIPS = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    QUADS = 7
    STRAIGHT_FLUSH = 8
    FIVE_OF_A_KIND = 9


_CATEGORIES: Final = tuple(Category)
_BY_TWO_LARGEST_GROUPS: Final = {
    (1, 1): Category.HIGH_CARD,
    (2, 1): Category.PAIR,
    (2, 2): Category.TWO_PAIR,
    (3, 1): Category.TRIPS,
    (3, 2): Category.FULL_HOUSE,
    (4, 1): Category.QUADS,
    (5, 1): Category.FIVE_OF_A_KIND,
}


def high_pip(card: Card) -> int:
    """The card's pip where aces are high."""
    return (card >> 2) + 2


def ace_low(pip: int) -> int:
    """The same pip where aces are low."""
    return LOW_ACE if pip == ACE else pip


def pack(category: Category, pips: Sequence[int], order: Sequence[Category] = _CATEGORIES) -> int:
    """The value of up to five pips in a category. `order` lists the categories, worst first."""
    value = order.index(category) << 4 | category
    for pip in pips:
        value = value << 4 | pip
    return value << 4 * (5 - len(pips))


def category_of(value: int) -> Category:
    """The category in a value."""
    return _CATEGORIES[value >> 20 & 15]


def pips_of(value: int) -> list[int]:
    """The pips in a value, most telling first."""
    return [pip for shift in (16, 12, 8, 4, 0) if (pip := value >> shift & 15)]


def reverse(value: int) -> int:
    """Turn a low's value into a strength, where higher wins, or that strength back again."""
    return _CEILING - value


def by_group(pips: Iterable[int]) -> list[int]:
    """Bigger groups first, then higher ranks (H2)."""
    descending = sorted(pips, reverse=True)
    return sorted(descending, key=descending.count, reverse=True)


def group_value(pips: Iterable[int], order: Sequence[Category] = _CATEGORIES) -> int:
    """The value of one to five pips, counting only groups and high cards."""
    ordered = by_group(pips)
    first = ordered.count(ordered[0])
    second = ordered.count(ordered[first]) if first < len(ordered) else 1
    return pack(_BY_TWO_LARGEST_GROUPS[first, second], ordered, order)
