"""Seeded random hands are ordered as a brute-force reading of the rules orders them."""

import random
from itertools import pairwise

import pytest
from phevaluator.evaluator import evaluate_cards

from dealerd.poker.cards import RANKS, format_cards
from dealerd.poker.ranking import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
    SHORT_DECK_TRIPS_HIGH,
    best_hand,
    strength,
)
from tests.ranking import oracle

CASES = [
    (HIGH, 5, 0, 600),
    (HIGH, 2, 5, 400),
    (HIGH, 4, 5, 60),
    (SHORT_DECK_HIGH, 2, 5, 300),
    (SHORT_DECK_TRIPS_HIGH, 2, 5, 300),
    (ACE_TO_FIVE, 7, 0, 300),
    (EIGHT_LOW, 7, 0, 200),
    (DEUCE_TO_SEVEN, 5, 0, 600),
    (DEUCE_TO_SEVEN, 7, 0, 100),
    (BADUGI, 4, 0, 500),
    (HIGH.for_omaha(), 4, 5, 150),
    (HIGH.for_omaha(), 6, 5, 50),
    (EIGHT_LOW.for_omaha(), 5, 5, 100),
    (DEUCE_TO_SEVEN.for_omaha(), 4, 4, 50),
    (HIGH.with_wild("57"), 5, 0, 400),
    (HIGH.with_wild("24T"), 5, 0, 200),
    (HIGH.with_wild("3"), 5, 0, 400),
    (HIGH.with_wild("A"), 5, 0, 300),
    (HIGH.with_wild("2"), 7, 0, 60),
    (HIGH.with_wild("8").for_omaha(), 4, 4, 50),
    (SHORT_DECK_TRIPS_HIGH.with_wild("9"), 6, 0, 100),
    (ACE_TO_FIVE.with_wild("K"), 5, 0, 400),
    (EIGHT_LOW.with_wild("K").for_omaha(), 4, 4, 50),
    (DEUCE_TO_SEVEN.with_wild("Q"), 5, 0, 200),
    (BADUGI.with_wild("5"), 4, 0, 200),
]


def deals(ranking, size, count):
    """Two in three come from a thinned deck, where groups, flushes and wilds are common."""
    rng = random.Random(f"{ranking} {size}")
    for number in range(count):
        deck = ranking.deck
        if number % 3 == 1:
            ranks = rng.sample(sorted({card // 4 for card in deck}), rng.randint(3, 6))
            deck = [card for card in deck if card // 4 in ranks or RANKS[card // 4] in ranking.wild]
        elif number % 3 == 2:
            suits = rng.sample(range(4), 2)
            deck = [card for card in deck if card % 4 in suits]
        yield rng.sample(deck, size)


@pytest.mark.parametrize(("ranking", "hole_size", "board_size", "count"), CASES, ids=str)
def test_order_cards_and_names_agree_with_brute_force(ranking, hole_size, board_size, count):
    seen = []
    for cards in deals(ranking, hole_size + board_size, count):
        hole, board = cards[:hole_size], cards[hole_size:]
        expected = oracle.score(ranking, hole, board)
        hand = best_hand(ranking, hole, board)
        if hand is None:
            assert (expected, strength(ranking, hole, board)) == ((), 0), format_cards(cards)
            continue
        assert hand.strength == strength(ranking, hole, board)
        assert len(set(hand.cards) & set(cards)) == len(hand.cards)
        played_hole = [card for card in hand.cards if card in hole]
        played_board = [card for card in hand.cards if card in board]
        assert oracle.score(ranking, played_hole, played_board) == expected, format_cards(cards)
        seen.append((expected, hand.strength, hand.description, format_cards(cards)))

    assert len(seen) >= 10
    for worse, better in pairwise(sorted(seen)):
        if worse[0] == better[0]:
            assert worse[1:3] == better[1:3], (worse, better)
        else:
            assert worse[1] < better[1], (worse, better)
            assert worse[2] != better[2]


def test_seven_cards_are_ordered_as_phevaluator_orders_them():
    pairs = {(strength(HIGH, cards), evaluate_cards(*cards)) for cards in deals(HIGH, 7, 30_000)}
    assert len(pairs) > 3000
    for worse, better in pairwise(sorted(pairs)):
        assert worse[0] < better[0]
        assert worse[1] > better[1]
