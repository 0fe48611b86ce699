"""Ranking seven cards, beside phevaluator, and shuffling."""

import itertools
import secrets
from collections.abc import Callable
from random import Random
from typing import Final

import numpy as np

from dealerd.fairness import StatedSeat, Statement
from dealerd.poker.cards import FULL_DECK
from dealerd.poker.ranking import HIGH, strength
from dealerd.poker.ranking.batch import strengths
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer

_HANDS: Final = 50_000


def rankers() -> dict[str, Callable[[], int]]:
    """Each ranks the same random hands. Both libraries number the cards alike."""
    rng = Random(1)
    hands = [tuple(rng.sample(FULL_DECK, 7)) for _ in range(_HANDS)]
    rows = np.array(hands * 10, np.uint8)
    works = {
        "rank_single_per_s": lambda: len([strength(HIGH, hand) for hand in hands]),
        "rank_batch_per_s": lambda: len(strengths(HIGH, rows)),
    }
    try:
        from phevaluator import evaluate_cards
    except ImportError:
        return works
    return works | {"phevaluator_per_s": lambda: len([evaluate_cards(*hand) for hand in hands])}


def shuffler() -> Callable[[], int]:
    """A whole commitment: seed, shuffle, 52 leaves, signature and seal."""
    dealer = Dealer(Keyring(f"bench:{secrets.token_hex(32)}"))
    seats = tuple(StatedSeat(seat, f"player-{seat}") for seat in range(1, 7))
    numbers = itertools.count(1)

    def commit() -> int:
        dealer.commit(Statement("bench", next(numbers), "holdem", 52, "deal:dd", 1, seats))
        return 1

    return commit
