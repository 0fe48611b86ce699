"""Every possible hand, counted by category.

The figures are those of the project's table of hand counts, which credits:

- high, five cards: Cactus Kev, suffe.cool/poker/wild.html; the classes, ainotes777.blogspot.com;
- high, seven cards: Brian Alspach, people.math.sfu.ca/~alspach/comp20/, and Wikipedia's
  "Poker probability", which also gives the seven-card lows;
- deuces wild, five cards: OEIS A057805; five of a kind: Alspach, "Wild Cards in Profusion: Part 2";
- distinct values of the other rankings: the tables of PokerKit 0.7.7.

The six-card column is from one public evaluator's README. The other wild and low columns are one
separate program's enumeration, and not published figures.
"""

from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np
import pytest

from dealerd.poker.cards import FULL_DECK, RANKS, SHORT_DECK
from dealerd.poker.ranking import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
    strength,
)
from dealerd.poker.ranking.batch import strengths
from dealerd.poker.ranking.descriptions import describe

NAMES = ["Five of", "Royal", "Straight flush", "Four of", "Full house", "Flush", "Straight,"]
NAMES += ["Three of", "Two pair", "Pair", "High card"]
LOWS = [f"{top} low" for top in "Five Six Seven Eight Nine Ten Jack Queen King".split()]  # noqa: SIM905

# fmt: off
HIGH_COUNTS = {
    5: [0, 4, 36, 624, 3_744, 5_108, 10_200, 54_912, 123_552, 1_098_240, 1_302_540],
    # The source gives 1,844 straight flushes; a royal and any of 47 other cards are 188 of them.
    6: [0, 188, 1_656, 14_664, 165_984, 205_792, 361_620, 732_160, 2_532_816, 9_730_740, 6_612_900],
    7: [0, 4_324, 37_260, 224_848, 3_473_184, 4_047_644, 6_180_020, 6_461_620, 31_433_400,
        58_627_800, 23_294_460],
}
CLASSES = [0, 1, 9, 156, 156, 1_277, 10, 858, 858, 2_860, 1_277]
DISTINCT = {5: 7_462, 6: 6_075, 7: 4_824}
WILD_COUNTS = {
    ("2", 5): [672, 484, 2_068, 31_552, 12_672, 14_472, 62_232, 355_080, 95_040, 1_225_008,
               799_680],
    ("23", 5): [8_152, 3_524, 10_760, 129_656, 18_480, 24_668, 144_564, 610_080, 71_280,
                1_113_696, 464_100],
    ("8", 5): [672, 484, 1_648, 31_600, 12_672, 14_844, 46_860, 358_320, 95_040, 1_234_080,
               802_740],
    ("2", 7): [609_760, 399_484, 1_552_732, 7_504_920, 9_421_824, 7_993_600, 19_388_800,
               20_151_920, 19_491_840, 36_920_040, 10_349_640],
    ("23", 7): [4_894_392, 2_104_724, 5_494_408, 19_482_904, 10_982_448, 9_371_124, 26_561_120,
                19_694_620, 11_459_880, 19_776_240, 3_962_700],
    ("8", 7): [609_760, 399_484, 1_251_224, 7_594_944, 9_429_600, 8_197_308, 15_882_040,
               21_390_380, 19_559_880, 38_514_240, 10_955_700],
}
LOW_COUNTS = {
    5: [1_024, 5_120, 15_360, 35_840, 71_680, 129_024, 215_040, 337_920, 506_880],
    7: [781_824, 3_151_360, 7_426_560, 13_171_200, 19_174_400, 23_675_904, 24_837_120, 21_457_920,
        13_939_200],
}
# fmt: on
SIZES = [5, pytest.param(7, marks=pytest.mark.long)]


def in_batches(ranking, size):
    """How many hands have each strength, from every single hand."""
    # From the top down, so that the hands of the cards above any one card come first.
    fours = np.array(list(combinations(FULL_DECK, 4))[::-1], np.uint8)
    tally = Counter()
    for lowest in combinations(range(48), size - 4):
        rest = fours[: comb(51 - lowest[-1], 4)]
        found = strengths(ranking, np.broadcast_to(lowest, (len(rest), size - 4)), rest)
        values, counts = np.unique(found, return_counts=True)
        tally.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
    return tally


def one_by_one(ranking, size):
    """The same through `strength`, from one hand of each kind that suits cannot tell apart."""
    wild_cards = [card for card in FULL_DECK if RANKS[card >> 2] in ranking.wild]
    ranks = [rank for rank in range(13) if RANKS[rank] not in ranking.wild]
    tally = Counter()
    for wilds in range(min(size, len(wild_cards)) + 1):
        for chosen in combinations_with_replacement(ranks, size - wilds):
            for cards, ways in suitings(Counter(chosen), for_flush=5 - wilds):
                value = strength(ranking, cards + wild_cards[:wilds])
                tally[value] += ways * comb(len(wild_cards), wilds)
    assert tally.total() == comb(52, size)
    return tally


def suitings(held, for_flush):
    """Hands of these ranks, and how many each stands for: by their longest suit, if it counts."""
    if max(held.values(), default=0) > 4:
        return
    size = held.total()
    if size >= 2 * for_flush:
        # So many wilds that two suits could each make a flush: try every way.
        hands = [[]]
        for rank, count in held.items():
            options = list(combinations(range(4 * rank, 4 * rank + 4), count))
            hands = [[*hand, *option] for hand in hands for option in options]
        yield from ((hand, 1) for hand in hands)
        return
    without_flush = prod(comb(4, count) for count in held.values())
    for length in range(for_flush, len(held) + 1):
        for spades in combinations(held, length):
            others = {rank: count - (rank in spades) for rank, count in held.items()}
            if ways := 4 * prod(comb(3, count) for count in others.values()):
                without_flush -= ways
                rest = [4 * rank + suit for rank, count in others.items() for suit in range(count)]
                yield [4 * rank + 3 for rank in spades] + rest, ways
    if without_flush:
        yield [4 * rank + place % 4 for place, rank in enumerate(held.elements())], without_flush


def by_name(ranking, tally, names):
    called = [(describe(ranking, value), count) for value, count in tally.items() if value]
    return [sum(count for text, count in called if text.startswith(name)) for name in names]


@pytest.mark.parametrize("count", [in_batches, one_by_one])
@pytest.mark.parametrize("size", [*SIZES, pytest.param(6, marks=pytest.mark.long)])
def test_high_hands(size, count):
    tally = count(HIGH, size)
    assert by_name(HIGH, tally, NAMES) == HIGH_COUNTS[size]
    assert len(tally) == DISTINCT[size]


def test_classes_of_high_hands_each_have_their_own_name():
    values = one_by_one(HIGH, 5)
    assert by_name(HIGH, dict.fromkeys(values, 1), NAMES) == CLASSES
    assert len({describe(HIGH, value) for value in values}) == 7_462


@pytest.mark.parametrize("wild", ["2", "23", "8"])
@pytest.mark.parametrize("size", SIZES)
def test_wild_hands(wild, size):
    ranking = HIGH.with_wild(wild)
    assert by_name(ranking, one_by_one(ranking, size), NAMES) == WILD_COUNTS[wild, size]


@pytest.mark.parametrize("count", [in_batches, one_by_one])
@pytest.mark.parametrize("size", SIZES)
def test_lows(size, count):
    assert by_name(ACE_TO_FIVE, count(ACE_TO_FIVE, size), LOWS) == LOW_COUNTS[size]
    assert by_name(EIGHT_LOW, count(EIGHT_LOW, size), LOWS) == LOW_COUNTS[size][:4] + [0] * 5


def test_distinct_values_of_the_other_rankings():
    assert len(one_by_one(ACE_TO_FIVE, 5)) == 6_175
    assert len(one_by_one(EIGHT_LOW, 5).keys() - {0}) == 56
    assert len(one_by_one(DEUCE_TO_SEVEN, 5)) == 7_462
    short = np.array(list(combinations(SHORT_DECK, 5)), np.uint8)
    assert len(np.unique(strengths(SHORT_DECK_HIGH, short))) == 1_404
    rank_sets = combinations_with_replacement(range(13), 4)
    rainbows = [[4 * rank + suit for suit, rank in enumerate(ranks)] for ranks in rank_sets]
    assert len({strength(BADUGI, hand) for hand in rainbows}) == 1_092


def test_omaha_boards_that_allow_a_low():
    ranking = EIGHT_LOW.for_omaha()
    low_ranks = (12, 0, 1, 2, 3)
    allowing = 0
    for ranks in combinations_with_replacement(range(13), 5):
        for board, ways in suitings(Counter(ranks), for_flush=6):
            # One card of each wheel rank fills any board that has three low ranks.
            free = [set(range(4 * rank, 4 * rank + 4)) - set(board) for rank in low_ranks]
            if strength(ranking, [min(cards) for cards in free if cards], board):
                allowing += ways
    assert allowing == 1_561_728
