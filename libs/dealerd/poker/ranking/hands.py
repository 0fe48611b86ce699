"""The questions that can be asked about one hand."""

from collections.abc import Sequence
from typing import Final

import msgspec

from dealerd.poker.cards import FULL_DECK, BadCards, Card, Cards, card_name
from dealerd.poker.ranking.descriptions import describe
from dealerd.poker.ranking.keys import MAX_CARDS
from dealerd.poker.ranking.rankings import HIGH, Ranking
from dealerd.poker.ranking.readers import reader_for
from dealerd.poker.ranking.seven import RANK, RANK_WALK, SUIT_WALK, flush_strength, load_walks
from dealerd.poker.ranking.values import NO_HAND, ace_low, group_value, high_pip, reverse

_PAIR_OF_JACKS: Final = group_value((11, 11))


class RankedHand(msgspec.Struct, frozen=True):
    """The best hand that a player can make."""

    strength: int
    """Higher wins, also for lows. Compare it only with strengths under the same ranking."""
    cards: Cards
    """The cards that play, most telling first. A wild card stands where it is used."""
    description: str


def strength(ranking: Ranking, hole: Sequence[Card], board: Sequence[Card] = ()) -> int:
    """The strength of the best hand: higher wins, and 0 means no hand or no qualifying low.

    For speed this trusts that the cards are known and all different. `best_hand` checks.
    """
    if ranking is HIGH and len(hole) + len(board) == 7:
        a, b, c, d, e, f, g = [*hole, *board] if board else hole
        if not RANK_WALK:
            load_walks()
        suit = SUIT_WALK[a][b][c][d][e][f][g]
        if suit is None:
            best: int = RANK_WALK[RANK[a]][RANK[b]][RANK[c]][RANK[d]][RANK[e]][RANK[f]][RANK[g]]
            return best
        return flush_strength((a, b, c, d, e, f, g), suit)
    return reader_for(ranking).strength(hole, board)


def best_hand(
    ranking: Ranking, hole: Sequence[Card], board: Sequence[Card] = ()
) -> RankedHand | None:
    """The best hand, or None with too few cards or no qualifying low. Raises `BadCards`."""
    _check(ranking, (*hole, *board))
    reader = reader_for(ranking)
    best = reader.strength(hole, board)
    if best == NO_HAND:
        return None
    return RankedHand(best, reader.cards(hole, board, best), describe(ranking, best))


def _check(ranking: Ranking, cards: Cards) -> None:
    if len(cards) > MAX_CARDS:
        raise BadCards(f"a hand and its board have at most {MAX_CARDS} cards, not {len(cards)}")
    if cards and not ranking.deck[0] <= min(cards) <= max(cards) <= FULL_DECK[-1]:
        stray = next(card for card in cards if card not in ranking.deck)
        name = card_name(stray) if stray in FULL_DECK else f"card number {stray}"
        raise BadCards(f"{name} is not in the {len(ranking.deck)}-card deck")
    if len(set(cards)) < len(cards):
        twice = next(card for card in cards if cards.count(card) > 1)
        raise BadCards(f"{card_name(twice)} appears twice")


def upcards_strength(cards: Sequence[Card], low: bool) -> int:
    """Up to five stud upcards, counting only groups and high cards. The highest opens (U3)."""
    if not cards:
        return NO_HAND
    if low:
        return reverse(group_value(ace_low(high_pip(card)) for card in cards))
    return group_value(map(high_pip, cards))


def has_jacks_or_better(cards: Sequence[Card]) -> bool:
    """Whether the hand may open at Jacks or Better (V3)."""
    return strength(HIGH, cards) >= _PAIR_OF_JACKS
