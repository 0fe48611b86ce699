"""Many hands at once, with NumPy. Nothing else in `dealerd.poker` imports this, or NumPy."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealerd.poker.cards import FULL_DECK, BadCards, rank_of, suit_of
from dealerd.poker.ranking.keys import EMPTY_HAND, FLUSH_BITS, MAX_CARDS, SUIT_BITS
from dealerd.poker.ranking.rankings import Kind, Ranking
from dealerd.poker.ranking.readers import SUITED, UNSUITED, reader_for

__all__ = ["strengths"]

_Numbers: TypeAlias = NDArray[np.integer[Any]]

_ROWS_AT_ONCE: Final = 15_000
"""Few enough for every intermediate array to stay in the processor's cache."""

# The rank key of keys.py is too sparse to index an array, so it is cut in two: the seven low ranks
# choose a row of the table, and the six high ranks a place in that row.
_LOW_KEYS: Final = 5**7
_HIGH_KEYS: Final = 5**6
_HIGH_SHIFT: Final = 40
_CARD_KEYS: Final = np.array(
    [
        (5**rank << SUIT_BITS if rank < 7 else 5 ** (rank - 7) << _HIGH_SHIFT) | 1 << 4 * suit
        for rank, suit in ((rank_of(card), suit_of(card)) for card in FULL_DECK)
    ],
    dtype=np.int64,
)
# Two neighbouring cards, read as one 16-bit number, need only one look-up.
_PAIR_KEYS: Final = np.add.outer(_CARD_KEYS, np.pad(_CARD_KEYS, (0, 256 - 52))).ravel()
_CARD_BITS: Final = np.array(
    [1 << 16 * suit_of(card) + rank_of(card) for card in FULL_DECK], dtype=np.int64
)


def strengths(
    ranking: Ranking, holes: ArrayLike, boards: ArrayLike | None = None
) -> NDArray[np.int32]:
    """`strength` for each row of cards. Like it, this trusts that no row repeats a card.

    Wild cards, 2-7, badugi and hands of over seven cards are ranked one at a time.
    """
    hole = _as_rows(holes)
    board = hole[:, :0] if boards is None else _as_rows(boards)
    size = hole.shape[1] + board.shape[1]
    if len(board) != len(hole):
        raise BadCards(f"{len(hole)} hands need as many boards, not {len(board)}")
    if size > MAX_CARDS:
        raise BadCards(f"a hand and its board have at most {MAX_CARDS} cards, not {size}")

    read = _method(ranking, size)
    result = np.empty(len(hole), np.int32)
    for start in range(0, len(hole), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        result[rows] = read(_checked(ranking, hole[rows]), _checked(ranking, board[rows]))
    return result


def _as_rows(rows: ArrayLike) -> _Numbers:
    cards = np.asarray(rows)
    if cards.ndim != 2 or (cards.size and cards.dtype.kind not in "iu"):
        raise BadCards("give the cards as whole numbers, with a row for each hand")
    return cards


def _checked(ranking: Ranking, cards: _Numbers) -> _Numbers:
    lowest, highest = ranking.deck[0], ranking.deck[-1]
    if cards.size and not lowest <= cards.min() <= cards.max() <= highest:
        raise BadCards(f"the cards of this deck are the numbers {lowest} to {highest}")
    return np.ascontiguousarray(cards, np.uint8)


def _method(ranking: Ranking, size: int) -> Callable[[_Numbers, _Numbers], ArrayLike]:
    if not ranking.wild and ranking.kind not in ("deuce-to-seven", "badugi"):
        if ranking.omaha:
            return _tables(ranking.kind, 5).omaha
        if 5 <= size <= 7:
            return _tables(ranking.kind, size).any_five
    one_hand = reader_for(ranking).strength
    return lambda hole, board: list(map(one_hand, hole.tolist(), board.tolist()))


class _Tables:
    """The look-ups for hands of one size under one kind of ranking."""

    def __init__(self, kind: Kind, size: int) -> None:
        known = UNSUITED[kind].complete(size, rank_of(Ranking(kind).deck[0]))
        high, low = np.divmod(np.fromiter(known, np.int64), _LOW_KEYS)

        # A row has a place for each set of high ranks with the number of cards that is left.
        high_counts = _card_counts(_HIGH_KEYS)
        self._places = np.zeros(_HIGH_KEYS, np.intp)
        for count in range(size + 1):
            alike = high_counts == count
            self._places[alike] = np.arange(alike.sum())
        left = size - _card_counts(_LOW_KEYS)
        widths = np.where(left >= 0, np.bincount(high_counts)[left.clip(0)], 0)
        self._rows = widths.cumsum() - widths
        self._unsuited = np.zeros(widths.sum(), np.int32)
        self._unsuited[self._rows[low] + self._places[high]] = list(known.values())
        self._flushes = _flush_table(kind, size) if kind in SUITED else None

    def any_five(self, hole: _Numbers, board: _Numbers) -> NDArray[np.int32]:
        keys = np.full(len(hole), EMPTY_HAND, np.int64)
        for cards in (hole, board):
            paired = cards.shape[1] // 2 * 2
            for pair in cards[:, :paired].view(np.uint16).T:
                keys += _PAIR_KEYS.take(pair, mode="clip")
            for single in cards[:, paired:].T:
                keys += _CARD_KEYS.take(single, mode="clip")
        return self._read(keys, [*hole.T, *board.T])

    def omaha(self, hole: _Numbers, board: _Numbers) -> NDArray[np.int32]:
        threes = [
            (three, _sum_of(_CARD_KEYS, three) + EMPTY_HAND) for three in combinations(board.T, 3)
        ]
        best = np.zeros(len(hole), np.int32)
        for two in combinations(hole.T, 2):
            two_keys = _sum_of(_CARD_KEYS, two)
            for three, three_keys in threes:
                np.maximum(best, self._read(two_keys + three_keys, two + three), out=best)
        return best

    def _read(self, keys: _Numbers, columns: Sequence[_Numbers]) -> NDArray[np.int32]:
        low = keys >> SUIT_BITS
        low &= (1 << _HIGH_SHIFT - SUIT_BITS) - 1
        index = self._rows.take(low, mode="clip")
        index += self._places.take(keys >> _HIGH_SHIFT, mode="clip")
        best: NDArray[np.int32] = self._unsuited.take(index, mode="clip")
        if self._flushes is not None:
            rows = np.flatnonzero((keys & FLUSH_BITS) != 0)
            if rows.size:
                bits = _sum_of(_CARD_BITS, [column[rows] for column in columns])
                by_suit = self._flushes.take(bits.view(np.uint16), mode="clip").reshape(-1, 4)
                # Seven cards with a flush have room for no other flush, and for nothing better.
                best[rows] = by_suit[:, 0] | by_suit[:, 1] | by_suit[:, 2] | by_suit[:, 3]
        return best


@cache
def _tables(kind: Kind, size: int) -> _Tables:
    return _Tables(kind, size)


def _sum_of(values: _Numbers, columns: Sequence[_Numbers]) -> _Numbers:
    # The cards were checked, and "clip" is the mode that checks least.
    total: _Numbers = values.take(columns[0], mode="clip")
    for column in columns[1:]:
        total += values.take(column, mode="clip")
    return total


def _card_counts(rank_keys: int) -> _Numbers:
    """How many cards each of the first so many rank keys stands for."""
    keys = np.arange(rank_keys)
    counts: _Numbers = np.sum([keys // 5**rank % 5 for rank in range(7)], axis=0)
    return counts


def _flush_table(kind: Kind, size: int) -> NDArray[np.int32]:
    """Strengths by the ranks held in one suit, a bit for each."""
    table = np.zeros(1 << 13, np.int32)
    for count in range(5, size + 1):
        for ranks in combinations(range(13), count):
            table[sum(1 << rank for rank in ranks)] = SUITED[kind][sum(5**rank for rank in ranks)]
    return table
