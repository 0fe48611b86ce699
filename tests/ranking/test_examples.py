"""The worked examples of the rule book, and how hands are named and refused."""

import subprocess
import sys
from itertools import pairwise

import msgspec
import pytest

from dealerd.poker.cards import UNKNOWN, BadCards, format_cards, parse_cards
from dealerd.poker.ranking import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
    SHORT_DECK_TRIPS_HIGH,
    BadRanking,
    Ranking,
    best_hand,
    has_jacks_or_better,
    strength,
    upcards_strength,
)

OMAHA = HIGH.for_omaha()
HEINZ = HIGH.with_wild("57")


def cards(text):
    """As in the rule book, a hand without suits is of mixed suits."""
    if text.upper() != text:
        return parse_cards(text)
    return parse_cards("".join(rank + "cdhs"[place % 4] for place, rank in enumerate(sorted(text))))


@pytest.mark.parametrize(
    ("ranking", "board", "best_to_worst"),
    [
        pytest.param(
            HIGH,
            "",
            "5c4c3c2cAc 99992 33344 222AA 7d5d4d3d2d AKQJT KQJT9 5432A 77742 AA223 KKQQJ QQ432"
            " JJAK9 QKA23",
            id="E1",
        ),
        pytest.param(HIGH, "AsAdKhKcJs", "Qd3c Jh4c=9d8d", id="E2"),
        pytest.param(HIGH, "8h9hQhKhAh", "Jh2c Th2d 7h2s=AcAs", id="E3"),
        pytest.param(HIGH, "9c9d9h9sQd", "Kc2d JcJd=8c7c", id="E4"),
        pytest.param(OMAHA, "As9s6s2sKd", "4s3s8d8h KsQhJdTc", id="E5"),
        pytest.param(DEUCE_TO_SEVEN, "", "23457 23467 23468 3456T 22467 23455", id="E6"),
        pytest.param(DEUCE_TO_SEVEN, "", "68TJQ 2345K A5432 22345 23456 7d5d4d3d2d", id="E7"),
        pytest.param(ACE_TO_FIVE, "", "85432 8632A KQJT9 AA22334=AA432", id="E8"),
        pytest.param(BADUGI, "", "KcQdJhTs Ac2d3h4h=Ac2d3h", id="E9"),
        pytest.param(SHORT_DECK_HIGH, "", "6h7h8h9hJh AAAKK T9876 9876A KKKQJ", id="E10"),
        pytest.param(SHORT_DECK_TRIPS_HIGH, "", "66677 66678 AKQJT 9876A AAKKQ", id="H8 trips"),
        pytest.param(HEINZ, "", "5c7d9s9c9h AsKsQsJsTs", id="E11 five of a kind"),
        pytest.param(HEINZ, "", "AdKdQd8d3d Ah5c9h6h2h", id="E11 no double-ace flush"),
        pytest.param(HEINZ, "", "AdKhQsJc7d=AcKdQhJsTc", id="E11 wild ties natural"),
        pytest.param(HIGH.with_wild("3"), "", "3c3dAh2s5c KcKd6h4s2d", id="E12 high"),
        pytest.param(ACE_TO_FIVE.with_wild("K"), "", "KcKd6h4s2d 3c3dAh2s5c", id="E12 low"),
        pytest.param(EIGHT_LOW.for_omaha(), "3c5d8hKsKd", "Ah2sQcQd=Ac2dKh9c", id="E37"),
    ],
)
def test_order(ranking, board, best_to_worst):
    levels = []
    for tied in best_to_worst.split():
        (level,) = {strength(ranking, cards(hand), cards(board)) for hand in tied.split("=")}
        levels.append(level)
    assert all(better > worse for better, worse in pairwise([*levels, 0]))


@pytest.mark.parametrize(
    ("ranking", "hand", "plays", "description"),
    [
        (HIGH, "Qd3c/AsAdKhKcJs", "AsAdKhKcQd", "Two pair, aces and kings, queen kicker"),
        (HIGH, "TsJsQsKsAs9s", "AsKsQsJsTs", "Royal flush"),
        (HIGH, "Ac2c3c4c5c6d", "5c4c3c2cAc", "Straight flush, five high"),
        (HIGH, "6c6d6h6s2c2d3h", "6s6h6d6c3h", "Four of a kind, sixes, three kicker"),
        (HIGH, "2c2d2h9c9d9hAs", "9h9d9c2h2d", "Full house, nines full of deuces"),
        (HIGH, "7c7d7h4s2c", "7h7d7c4s2c", "Three of a kind, sevens, four-deuce kickers"),
        (HIGH, "QcKdAh2s3c", "AhKdQc3c2s", "High card, ace, king-queen-three-deuce kickers"),
        (OMAHA, "KsQhJdTc/As9s6s2sKd", "KsKdAsQh9s", "Pair of kings, ace-queen-nine kickers"),
        (OMAHA, "4s3s8d8h/As9s6s2sKd", "As9s6s4s3s", "Flush, ace high, A-9-6-4-3"),
        (SHORT_DECK_HIGH, "Ac6d7h8s9c", "9c8s7h6dAc", "Straight, nine high"),
        (ACE_TO_FIVE, "AcAd2c2d3c3d4s", "AdAc4s3d2d", "Pair of aces, four-three-deuce kickers"),
        (DEUCE_TO_SEVEN, "Ac5d4h3s2c", "Ac5d4h3s2c", "Ace low, A-5-4-3-2"),
        (BADUGI, "KcQdJhTs", "KcQdJhTs", "Badugi, K-Q-J-T"),
        (BADUGI, "Ac2d3h4h", "3h2dAc", "Three-card hand, 3-2-A"),
        (HEINZ, "Ah5c9h6h2h", "Ah5c9h6h2h", "Flush, ace high, A-K-9-6-2"),
        (HEINZ, "5c5d5h7c7d", "7d7c5h5d5c", "Five of a kind, aces"),
        (HIGH.with_wild("3"), "3c3dAh2s5c", "5c3d3c2sAh", "Straight, five high"),
        (ACE_TO_FIVE.with_wild("K"), "KcKd6h4s2d", "6h4sKd2dKc", "Six low, 6-4-3-2-A"),
    ],
)
def test_the_cards_that_play_and_their_name(ranking, hand, plays, description):
    best = best_hand(ranking, *map(cards, hand.split("/")))
    assert (format_cards(best.cards, ""), best.description) == (plays, description)


@pytest.mark.parametrize(
    ("ranking", "hole", "board"),
    [
        pytest.param(EIGHT_LOW, "9432A", "", id="H5 a nine"),
        pytest.param(EIGHT_LOW, "AA22334", "", id="H5 a pair"),
        pytest.param(EIGHT_LOW.for_omaha(), "Ah2s4c6d", "3c5d9hKsKd", id="E37 two low cards"),
        pytest.param(HIGH, "AAAA", "", id="four cards"),
        pytest.param(OMAHA, "AsAdKsKd", "2c3c", id="half a flop"),
        pytest.param(BADUGI, "", "", id="no cards"),
    ],
)
def test_no_hand(ranking, hole, board):
    assert best_hand(ranking, cards(hole), cards(board)) is None
    assert strength(ranking, cards(hole), cards(board)) == 0


@pytest.mark.parametrize(
    ("low", "opens", "other"),
    [
        pytest.param(False, "9c9d", "AhKh", id="E44 stud"),
        pytest.param(True, "AhKh", "9c9d", id="E44 razz"),
        pytest.param(False, "2c2d3h4s", "AhKhQhJh", id="U3 no flushes or straights"),
        pytest.param(False, "2c2d2h3s", "AhAdKhKd", id="U3 trips"),
        pytest.param(True, "Ac5d", "2c5h", id="U3 a low ace"),
    ],
)
def test_best_upcards(low, opens, other):
    assert upcards_strength(cards(opens), low) > upcards_strength(cards(other), low)


def test_e44_suits_do_not_order_upcards():
    assert upcards_strength(cards("Ks7d"), False) == upcards_strength(cards("Kc7h"), False)


def test_e32_jacks_to_open():
    hands = ["TTAKQ", "AKQJ9", "JJ432", "33224", "23456"]
    assert [hand for hand in hands if has_jacks_or_better(cards(hand))] == hands[2:]


@pytest.mark.parametrize(
    ("ranking", "hole", "complaint"),
    [
        (HIGH, (51, 51, 1, 2, 3), "As appears twice"),
        (HIGH, (UNKNOWN, 0, 1, 2, 3), "card number -1 is not in the 52-card deck"),
        (HIGH, (52, 0, 1, 2, 3), "card number 52"),
        (HIGH, tuple(range(13)), "at most 12 cards"),
        (SHORT_DECK_HIGH, (0, 20, 30, 40, 50), "2c is not in the 36-card deck"),
    ],
)
def test_impossible_cards_are_refused(ranking, hole, complaint):
    with pytest.raises(BadCards, match=complaint):
        best_hand(ranking, hole)


@pytest.mark.parametrize(
    "fields", [("lowest",), ("high", "1"), ("high", "55"), ("badugi", "", True)]
)
def test_impossible_rankings_are_refused(fields):
    with pytest.raises(BadRanking):
        Ranking(*fields)


def test_a_stored_ranking_reads_back_equal():
    ranking = HIGH.with_wild("T42").for_omaha()
    stored = msgspec.msgpack.encode(ranking)
    assert msgspec.msgpack.decode(stored, type=Ranking) == Ranking("high", "24T", True)


def test_import_builds_no_table_and_leaves_numpy_alone():
    script = (
        "import sys; from dealerd.poker.ranking import readers, seven;"
        "print('numpy' in sys.modules, any(readers.UNSUITED.values()), bool(seven.RANK_WALK))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["False", "False", "False"]
