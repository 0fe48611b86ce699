"""The commonest question, seven cards for high, in the fewest Python steps.

Indexing a tuple is far cheaper than adding large integers, so here the tables are walked, a card
at a time: `walk[a][b][c][d][e][f][g]`. Hands that are alike so far share a step, which keeps a
walk small.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, Final

from dealerd.poker.cards import FULL_DECK, Card, rank_of, suit_of
from dealerd.poker.ranking.readers import SUITED, UNSUITED

RANK: Final = tuple(map(rank_of, FULL_DECK))

RANK_WALK: Final[list[Any]] = []
"""By seven ranks, to their strength without a flush. Empty until `load_walks`."""

SUIT_WALK: Final[list[Any]] = []
"""By seven cards, to the suit of their flush or None. Empty until `load_walks`."""

_RANK_KEYS: Final = tuple(5**rank for rank in RANK)
_FLUSHES: Final = SUITED["high"]


def load_walks() -> None:
    """Build both walks, which takes about a third of a second."""
    flush_suits = {
        # In sorted order, five of a suit always cover the middle.
        sum(8**suit for suit in suits): suits[3] if suits.count(suits[3]) >= 5 else None
        for suits in combinations_with_replacement(range(4), 7)
    }
    SUIT_WALK[:] = _walk(flush_suits, [8 ** suit_of(card) for card in FULL_DECK])
    # Last, because a caller on another thread takes this one as the sign that both are ready.
    RANK_WALK[:] = _walk(UNSUITED["high"].complete(7), [5**rank for rank in range(13)])


def _walk(ends: dict[int, Any], keys: Sequence[int]) -> Any:
    """The first step of a walk that adds one of `keys` seven times, and finds the sum in `ends`."""
    steps = ends
    for taken in reversed(range(7)):
        further = steps.get
        sums = map(sum, combinations_with_replacement(set(keys), taken))
        steps = {total: tuple([further(total + key) for key in keys]) for total in sums}
    return steps[0]


def flush_strength(cards: Sequence[Card], suit: int) -> int:
    """Seven cards with a flush have no room for a full house or quads, so the flush plays."""
    key = 0
    for card in cards:
        if card & 3 == suit:
            key += _RANK_KEYS[card]
    return _FLUSHES[key]
