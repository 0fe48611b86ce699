"""Reading a hand: its strength under one ranking, and the cards that make it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations
from typing import Final

from dealerd.poker.cards import FULL_DECK, RANKS, Card, Cards, rank_of
from dealerd.poker.ranking import orders
from dealerd.poker.ranking.keys import EMPTY_HAND, FLUSH_BITS, SUIT_BITS, StrengthTable, card_keys
from dealerd.poker.ranking.rankings import Kind, Ranking
from dealerd.poker.ranking.values import NO_HAND, Category, category_of, pips_of, reverse

UNSUITED: Final[dict[Kind, StrengthTable]] = {
    "high": StrengthTable(orders.STANDARD.unsuited),
    "short-deck": StrengthTable(orders.SHORT.unsuited),
    "short-deck-trips": StrengthTable(orders.SHORT_TRIPS.unsuited),
    "ace-to-five": StrengthTable(orders.ace_to_five),
    "eight-low": StrengthTable(orders.eight_low),
    "deuce-to-seven": StrengthTable(orders.deuce_to_seven),
    "badugi": StrengthTable(orders.badugi),
}
SUITED: Final[dict[Kind, StrengthTable]] = {
    "high": StrengthTable(orders.STANDARD.suited),
    "short-deck": StrengthTable(orders.SHORT.suited),
    "short-deck-trips": StrengthTable(orders.SHORT_TRIPS.suited),
    "deuce-to-seven": StrengthTable(partial(orders.deuce_to_seven, suited=True)),
}
_FLUSHES: Final = (Category.FLUSH, Category.STRAIGHT_FLUSH)
_WILD_RANK: Final = 13


class Reader(ABC):
    """Reads hands under one ranking."""

    def __init__(self, ranking: Ranking) -> None:
        self._is_low = ranking.is_low
        self._keys = card_keys(ranking.wild)
        self._rank_keys = tuple(key >> SUIT_BITS for key in self._keys)
        self._ranks = tuple(
            _WILD_RANK if RANKS[rank_of(card)] in ranking.wild else rank_of(card)
            for card in FULL_DECK
        )
        self._unsuited = UNSUITED[ranking.kind]
        self._suited = SUITED.get(ranking.kind)

    @abstractmethod
    def strength(self, hole: Sequence[Card], board: Sequence[Card]) -> int:
        """The strength of the best hand."""

    @abstractmethod
    def cards(self, hole: Sequence[Card], board: Sequence[Card], strength: int) -> Cards:
        """Cards that make a hand of this strength, most telling first."""

    def _rank_key(self, cards: Iterable[Card]) -> int:
        rank_keys = self._rank_keys
        key = 0
        for card in cards:
            key += rank_keys[card]
        return key

    def _of_suit(self, cards: Iterable[Card], suit: int) -> list[Card]:
        ranks = self._ranks
        return [card for card in cards if card & 3 == suit or ranks[card] == _WILD_RANK]

    def _arrange(self, cards: Iterable[Card], strength: int) -> Cards:
        """Take a card for each rank in the strength, and a wild where there is none."""
        pool = sorted(cards, reverse=True)
        ranks = [self._ranks[card] for card in pool]
        chosen = []
        for rank in _ranks_in(reverse(strength) if self._is_low else strength):
            place = ranks.index(rank if rank in ranks else _WILD_RANK)
            del ranks[place]
            chosen.append(pool.pop(place))
        return tuple(chosen)


@lru_cache(maxsize=1 << 14)
def _ranks_in(value: int) -> tuple[int, ...]:
    return tuple((pip - 2) % 13 for pip in pips_of(value))


class AnyFiveReader(Reader):
    """The best five of all the cards, in one look-up and another for a flush."""

    def strength(self, hole: Sequence[Card], board: Sequence[Card]) -> int:
        keys = self._keys
        key = EMPTY_HAND
        for card in hole:
            key += keys[card]
        for card in board:
            key += keys[card]
        best = self._unsuited[key >> SUIT_BITS]
        if key & FLUSH_BITS and self._suited is not None:
            for suit in range(4):
                if key >> 4 * suit & 8:
                    flush = self._suited[self._rank_key(self._of_suit((*hole, *board), suit))]
                    best = max(best, flush)
        return best

    def cards(self, hole: Sequence[Card], board: Sequence[Card], strength: int) -> Cards:
        cards = [*hole, *board]
        if self._suited is not None and category_of(strength) in _FLUSHES:
            for suit in range(4):
                suited = self._of_suit(cards, suit)
                if self._suited[self._rank_key(suited)] == strength:
                    return self._arrange(suited, strength)
        return self._arrange(cards, strength)


class OmahaReader(Reader):
    """Two hole cards and three from the board (H3). Equal ranks are looked up only once."""

    def strength(self, hole: Sequence[Card], board: Sequence[Card]) -> int:
        best = self._best(self._unsuited, hole, board)
        if self._suited is not None:
            for suited_hole, suited_board in self._flush_draws(hole, board):
                best = max(best, self._best(self._suited, suited_hole, suited_board))
        return best

    def cards(self, hole: Sequence[Card], board: Sequence[Card], strength: int) -> Cards:
        if self._suited is not None and category_of(strength) in _FLUSHES:
            for suited_hole, suited_board in self._flush_draws(hole, board):
                if five := self._find(self._suited, suited_hole, suited_board, strength):
                    return five
        return self._find(self._unsuited, hole, board, strength)

    def _flush_draws(
        self, hole: Sequence[Card], board: Sequence[Card]
    ) -> Iterator[tuple[list[Card], list[Card]]]:
        key = EMPTY_HAND + 0x2222  # as if the hand gave two cards of every suit
        for card in board:
            key += self._keys[card]
        if key & FLUSH_BITS:
            for suit in range(4):
                if key >> 4 * suit & 8:
                    yield self._of_suit(hole, suit), self._of_suit(board, suit)

    def _best(self, table: StrengthTable, hole: Sequence[Card], board: Sequence[Card]) -> int:
        keys = self._rank_keys
        twos = {keys[a] + keys[b] for a, b in combinations(hole, 2)}
        threes = {keys[a] + keys[b] + keys[c] for a, b, c in combinations(board, 3)}
        return max([table[two + three] for two in twos for three in threes], default=NO_HAND)

    def _find(
        self, table: StrengthTable, hole: Sequence[Card], board: Sequence[Card], strength: int
    ) -> Cards:
        keys = self._rank_keys
        threes = {keys[a] + keys[b] + keys[c]: (a, b, c) for a, b, c in combinations(board, 3)}
        for a, b in combinations(hole, 2):
            two = keys[a] + keys[b]
            for three, cards in threes.items():
                if table[two + three] == strength:
                    return self._arrange((a, b, *cards), strength)
        return ()


class OmahaEightLowReader(OmahaReader):
    """The same, but it first drops the cards above an eight, which usually ends the search."""

    def __init__(self, ranking: Ranking) -> None:
        super().__init__(ranking)
        low_ranks = "A2345678" + ranking.wild
        self._can_play = tuple(RANKS[rank_of(card)] in low_ranks for card in FULL_DECK).__getitem__

    def _best(self, table: StrengthTable, hole: Sequence[Card], board: Sequence[Card]) -> int:
        low_board = list(filter(self._can_play, board))
        if len(low_board) < 3:
            return NO_HAND
        return super()._best(table, list(filter(self._can_play, hole)), low_board)


class SearchReader(Reader):
    """Tries every way to play the cards, for rankings in which suits can spoil a hand."""

    def strength(self, hole: Sequence[Card], board: Sequence[Card]) -> int:
        return max(map(self._exactly, self._choices(hole, board)), default=NO_HAND)

    def cards(self, hole: Sequence[Card], board: Sequence[Card], strength: int) -> Cards:
        return self._arrange(max(self._choices(hole, board), key=self._exactly), strength)

    @abstractmethod
    def _choices(self, hole: Sequence[Card], board: Sequence[Card]) -> Iterable[Cards]:
        """The sets of cards that may be played."""

    @abstractmethod
    def _exactly(self, cards: Cards) -> int:
        """The strength of these very cards."""


class DeuceToSevenReader(SearchReader):
    """H6."""

    def __init__(self, ranking: Ranking) -> None:
        super().__init__(ranking)
        self._omaha = ranking.omaha

    def _choices(self, hole: Sequence[Card], board: Sequence[Card]) -> Iterable[Cards]:
        if self._omaha:
            threes = list(combinations(board, 3))
            return [two + three for two in combinations(hole, 2) for three in threes]
        return combinations((*hole, *board), 5)

    def _exactly(self, cards: Cards) -> int:
        key = EMPTY_HAND
        for card in cards:
            key += self._keys[card]
        table = SUITED["deuce-to-seven"] if key & FLUSH_BITS else self._unsuited
        return table[key >> SUIT_BITS]


class BadugiReader(SearchReader):
    """H7."""

    def _choices(self, hole: Sequence[Card], board: Sequence[Card]) -> Iterable[Cards]:
        for size in (4, 3, 2, 1):
            subsets = list(filter(self._repeats_nothing, combinations((*hole, *board), size)))
            if subsets:
                return subsets
        return ()

    def _repeats_nothing(self, cards: Cards) -> bool:
        seen = 0
        for card in cards:
            if self._ranks[card] != _WILD_RANK:
                rank_and_suit = 16 << (card >> 2) | 1 << (card & 3)
                if seen & rank_and_suit:
                    return False
                seen |= rank_and_suit
        return True

    def _exactly(self, cards: Cards) -> int:
        return self._unsuited[self._rank_key(cards)]


@lru_cache(maxsize=256)
def reader_for(ranking: Ranking) -> Reader:
    """The reader for a ranking. Readers of one kind share their tables."""
    if ranking.kind == "badugi":
        return BadugiReader(ranking)
    if ranking.kind == "deuce-to-seven":
        return DeuceToSevenReader(ranking)
    if not ranking.omaha:
        return AnyFiveReader(ranking)
    return OmahaEightLowReader(ranking) if ranking.kind == "eight-low" else OmahaReader(ranking)
