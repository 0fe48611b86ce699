"""Section H by brute force, sharing nothing with the evaluator: every five, every use of a wild."""

import functools
from collections import Counter
from itertools import combinations, combinations_with_replacement

SIGNS = "23456789TJQKA"
USUAL = ["high", "pair", "two", "trips", "straight", "flush", "full", "quads", "sf", "five"]
SHORT = ["high", "pair", "two", "trips", "straight", "full", "flush", "quads", "sf", "five"]
SHORT_TRIPS = ["high", "pair", "two", "straight", "trips", "full", "flush", "quads", "sf", "five"]
ORDERS = {"short-deck": SHORT, "short-deck-trips": SHORT_TRIPS}
SHAPES = {
    (1, 1, 1, 1, 1): "high",
    (2, 1, 1, 1): "pair",
    (2, 2, 1): "two",
    (3, 1, 1): "trips",
    (3, 2): "full",
    (4, 1): "quads",
    (5,): "five",
}


@functools.cache
def score_five(kind, pips, suited):
    """A tuple that is greater for a better hand, or None for no hand."""
    if kind in ("ace-to-five", "eight-low"):
        pips = [1 if pip == 14 else pip for pip in pips]
    groups = sorted(((count, pip) for pip, count in Counter(pips).items()), reverse=True)
    name = SHAPES[tuple(count for count, _ in groups)]
    order = [pip for _, pip in groups]
    if kind == "eight-low" and (name != "high" or order[0] > 8):
        return None
    if name == "high" and kind not in ("ace-to-five", "eight-low"):
        wheel = [14, 9, 8, 7, 6] if kind in ORDERS else [14, 5, 4, 3, 2]
        if order == wheel and kind != "deuce-to-seven":
            name, order = "straight", order[1:2]
        elif order[0] - order[4] == 4:
            name, order = "straight", order[:1]
        if suited:
            name = "sf" if name == "straight" else "flush"
    score = (ORDERS.get(kind, USUAL).index(name), *order)
    is_low = kind in ("ace-to-five", "eight-low", "deuce-to-seven")
    return tuple(-part for part in score) if is_low else score


def scores_of(ranking, cards):
    """The score of every hand that exactly these cards can stand for."""
    naturals = [card for card in cards if SIGNS[card // 4] not in ranking.wild]
    own = [card // 4 + 2 for card in naturals]
    suits = {card % 4 for card in naturals}
    wilds = len(cards) - len(naturals)
    lowest = 6 if ranking.kind in ORDERS else 2
    for chosen in combinations_with_replacement(range(lowest, 15), wilds):
        pips = tuple(sorted((*own, *chosen)))
        if ranking.kind == "badugi":
            if len(suits) == len(naturals) and len(set(pips)) == len(pips):
                low = sorted((1 if pip == 14 else pip for pip in pips), reverse=True)
                yield (len(low), *(-pip for pip in low))
            continue
        if len(suits) <= 1:
            yield score_five(ranking.kind, pips, suited=True)
        if len(suits) > 1 or wilds:
            yield score_five(ranking.kind, pips, suited=False)


def score(ranking, hole, board=()):
    """The best score of a hand, or () for none."""
    cards = (*hole, *board)
    if ranking.kind == "badugi":
        choices = [some for size in (1, 2, 3, 4) for some in combinations(cards, size)]
    elif ranking.omaha:
        choices = [two + three for two in combinations(hole, 2) for three in combinations(board, 3)]
    else:
        choices = combinations(cards, 5)
    return max((each for some in choices for each in scores_of(ranking, some) if each), default=())
