"""Who acts first in a betting round (B1, U1, U3, V2)."""

from dealerd.poker.cards import UNKNOWN, Card
from dealerd.poker.events import PostKind
from dealerd.poker.hand_state import HandState, PlayerState
from dealerd.poker.phases import Bet, Opener
from dealerd.poker.ranking import upcards_strength


def ace_low_order(card: Card) -> int:
    """Orders cards by rank with the ace lowest, and then by suit."""
    return (card + 4) % 52


def known_upcards(player: PlayerState) -> list[Card]:
    return [card for card in player.upcards if card != UNKNOWN]


def opener_of(state: HandState, phase: Bet) -> int:
    """The seat that opens the round about to begin. Only a bring-in can be all-in already."""
    first_round = state.rounds == 0
    candidates = state.live
    if phase.opener is Opener.UPCARDS:
        if first_round and state.rules.bring_in:
            return _bring_in(state).seat
        candidates = state.live_from(_best_upcards(state).seat)
    elif first_round and not state.redeals:
        candidates = _left_of_the_blinds(state)
    elif phase.opener is Opener.FIRST_BETTOR and state.first_bettor:
        candidates = state.live_from(state.first_bettor)
    elif phase.opener is Opener.ACROSS:
        candidates = _from_across(state)

    for player in candidates:
        if player.stack:
            return player.seat
    raise AssertionError("a round begins only if somebody can act")


def _left_of_the_blinds(state: HandState) -> list[PlayerState]:
    for post in reversed(state.setup.posts):
        if post.kind in (PostKind.BIG_BLIND, PostKind.STRADDLE):
            blind, *others = state.live_from(post.seat)
            return [*others, blind]
    return state.live


def _bring_in(state: HandState) -> PlayerState:
    showing = [player for player in state.live if known_upcards(player)] or state.live
    if state.rules.showdown.high is None:
        return max(showing, key=lambda player: ace_low_order(player.upcards[0]))
    return min(showing, key=lambda player: player.upcards[0])


def _best_upcards(state: HandState) -> PlayerState:
    low = state.rules.showdown.high is None

    def strength(player: PlayerState) -> int:
        cards = player.upcards
        return 0 if UNKNOWN in cards else upcards_strength(cards, low)

    return max(state.live, key=strength)


def _from_across(state: HandState) -> list[PlayerState]:
    numbers = {seat: number for number, seat in enumerate(state.players, start=1)}
    return sorted(state.live, key=lambda player: abs(2 * numbers[player.seat] - len(numbers)))
