"""Batches give what single hands give."""

import numpy as np
import pytest

from dealerd.poker.cards import BadCards
from dealerd.poker.ranking import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
    SHORT_DECK_TRIPS_HIGH,
    strength,
)
from dealerd.poker.ranking.batch import strengths


@pytest.mark.parametrize(
    ("ranking", "hole_size", "board_size", "count"),
    [
        (HIGH, 2, 5, 31_000),
        (HIGH, 7, 0, 2000),
        (HIGH, 3, 3, 2000),
        (HIGH, 4, 1, 2000),
        (HIGH, 8, 0, 200),
        (HIGH, 4, 0, 10),
        (SHORT_DECK_HIGH, 2, 5, 2000),
        (SHORT_DECK_TRIPS_HIGH, 2, 5, 2000),
        (ACE_TO_FIVE, 7, 0, 2000),
        (EIGHT_LOW, 6, 1, 2000),
        (HIGH.for_omaha(), 6, 5, 1000),
        (HIGH.for_omaha(), 4, 2, 10),
        (EIGHT_LOW.for_omaha(), 4, 5, 1000),
        (HIGH.with_wild("57"), 5, 0, 500),
        (DEUCE_TO_SEVEN, 5, 0, 500),
        (BADUGI, 4, 0, 500),
    ],
    ids=str,
)
def test_a_batch_equals_its_hands_one_by_one(ranking, hole_size, board_size, count):
    decks = np.random.default_rng(1).permuted(np.tile(ranking.deck, (count, 1)), axis=1)
    holes, boards = decks[:, :hole_size], decks[:, hole_size : hole_size + board_size]
    expected = [
        strength(ranking, *hand) for hand in zip(holes.tolist(), boards.tolist(), strict=True)
    ]
    assert strengths(ranking, holes, boards).tolist() == expected


def test_any_layout_of_the_rows_will_do():
    rows = [[51, 47, 43, 39, 35, 0, 1], [0, 5, 10, 15, 20, 25, 30]]
    expected = [strength(HIGH, row) for row in rows]
    for layout in (rows, np.asfortranarray(rows, np.uint8), np.array(rows, np.int16)[:, ::-1]):
        assert strengths(HIGH, layout).tolist() == expected
    assert strengths(HIGH, np.empty((0, 7), int)).tolist() == []


@pytest.mark.parametrize(
    ("holes", "boards", "complaint"),
    [
        ([[0, 1, 2, 3, 52]], None, "0 to 51"),
        ([[0, 1]], [[-1, 2, 3]], "0 to 51"),
        ([0, 1, 2, 3, 4], None, "a row for each hand"),
        ([[0.5, 1, 2, 3, 4]], None, "whole numbers"),
        ([[0, 1], [2, 3]], [[4, 5, 6]], "as many boards"),
        ([list(range(13))], None, "at most 12"),
    ],
)
def test_bad_rows_are_refused(holes, boards, complaint):
    with pytest.raises(BadCards, match=complaint):
        strengths(HIGH, holes, boards)
