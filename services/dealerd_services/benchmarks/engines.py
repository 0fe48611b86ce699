"""Six-handed no-limit hold'em in memory: our engine, and PokerKit as the yardstick."""

import time
import warnings
from collections.abc import Callable
from random import Random
from typing import Final

from dealerd.poker import Hand, Seated, Stakes, configure, next_lineup, rank_hands, set_up_hand
from dealerd.poker.actions import Call, Check, Fold, RaiseTo
from dealerd.poker.waits import ActionsWanted, CardsWanted, RanksWanted

SEATS: Final = 6
BIG_BLIND: Final = 10
STACK: Final = 100 * BIG_BLIND
RAISING: Final = 0.15
"""A roll below this raises the minimum, where that is legal."""
FOLDING: Final = 0.75
"""A roll above this folds to a bet."""


def rate(work: Callable[[], int], seconds: float) -> float:
    """Repeats work that says how many things it did, and gives those a second."""
    work()
    started, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        done += work()
    return done / elapsed


def our_hands() -> Callable[[], int]:
    rng = Random(1)
    rules = configure("holdem", None, Stakes(big_blind=BIG_BLIND), seats=SEATS).games[0]
    stacks = dict.fromkeys(range(1, SEATS + 1), STACK)
    lineup = next_lineup(rules, None, [Seated(seat) for seat in stacks], 0)
    assert lineup is not None
    deck, fold, check, call = list(rules.deck), Fold(), Check(), Call()

    def play_hand() -> int:
        rng.shuffle(deck)
        hand, actions = Hand(set_up_hand(rules, lineup, stacks)), 0
        hand.start()
        while waiting := hand.waiting:
            if type(waiting) is ActionsWanted:
                prompt, roll = waiting.prompts[0], rng.random()
                actions += 1
                if roll < RAISING and prompt.raise_to:
                    hand.act(prompt.seat, RaiseTo(prompt.raise_to.smallest))
                elif prompt.call:
                    hand.act(prompt.seat, fold if roll > FOLDING else call)
                else:
                    hand.act(prompt.seat, check)
            elif type(waiting) is CardsWanted:
                hand.supply_cards(deck[waiting.position : waiting.position + waiting.count])
            elif type(waiting) is RanksWanted:
                hand.supply_ranks(rank_hands(waiting))
        return actions

    return play_hand


def pokerkit_hands() -> Callable[[], int] | None:
    """None where PokerKit is not installed."""
    try:
        import pokerkit
    except ImportError:
        return None
    warnings.filterwarnings("ignore", module="pokerkit")
    rng = Random(1)
    blinds = (BIG_BLIND // 2, BIG_BLIND)
    game = pokerkit.NoLimitTexasHoldem(tuple(pokerkit.Automation), True, 0, blinds, BIG_BLIND)

    def play_hand() -> int:
        state, actions = game(STACK, SEATS), 0
        while state.status:
            roll = rng.random()
            actions += 1
            if roll < RAISING and state.can_complete_bet_or_raise_to():
                state.complete_bet_or_raise_to()
            elif roll > FOLDING and state.checking_or_calling_amount:
                state.fold()
            else:
                state.check_or_call()
        return actions

    return play_hand
