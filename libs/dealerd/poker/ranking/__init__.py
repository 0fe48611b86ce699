"""Which hand wins (section H of the rules). Tables fill as they are used, so import is quick."""

from dealerd.poker.ranking.hands import (
    RankedHand,
    best_hand,
    has_jacks_or_better,
    strength,
    upcards_strength,
)
from dealerd.poker.ranking.rankings import (
    ACE_TO_FIVE,
    BADUGI,
    DEUCE_TO_SEVEN,
    EIGHT_LOW,
    HIGH,
    SHORT_DECK_HIGH,
    SHORT_DECK_TRIPS_HIGH,
    BadRanking,
    Ranking,
)

__all__ = [
    "ACE_TO_FIVE",
    "BADUGI",
    "DEUCE_TO_SEVEN",
    "EIGHT_LOW",
    "HIGH",
    "SHORT_DECK_HIGH",
    "SHORT_DECK_TRIPS_HIGH",
    "BadRanking",
    "RankedHand",
    "Ranking",
    "best_hand",
    "has_jacks_or_better",
    "strength",
    "upcards_strength",
]
