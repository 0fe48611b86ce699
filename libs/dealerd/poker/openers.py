"""Who acts first in a betting round (B1, U1, U3, V2)."""

from dealerd.poker.cards import UNKNOWN, Card
from dealerd.poker.events import PostKind
from dealerd.poker.felt import Felt, Player
from dealerd.poker.phases import Bet, Opener
from dealerd.poker.ranking import upcards_strength


def ace_low_order(card: Card) -> int:
    """Orders cards by rank with the ace lowest, and then by suit."""
    return (card + 4) % 52


def known_upcards(player: Player) -> list[Card]:
    return [card for card in player.upcards if card != UNKNOWN]


def opener_of(felt: Felt, phase: Bet) -> int:
    """The seat that opens the round about to begin. Only a bring-in can be all-in already."""
    first_round = felt.rounds == 0
    candidates = felt.live
    if phase.opener is Opener.UPCARDS:
        if first_round and felt.rules.bring_in:
            return _bring_in(felt).seat
        candidates = felt.live_from(_best_upcards(felt).seat)
    elif first_round:
        candidates = _left_of_the_blinds(felt)
    elif phase.opener is Opener.FIRST_BETTOR and felt.first_bettor:
        candidates = felt.live_from(felt.first_bettor)
    elif phase.opener is Opener.ACROSS:
        candidates = _from_across(felt)

    for player in candidates:
        if player.stack:
            return player.seat
    raise AssertionError("a round begins only if somebody can act")


def _left_of_the_blinds(felt: Felt) -> list[Player]:
    for post in reversed(felt.setup.posts):
        if post.kind in (PostKind.BIG_BLIND, PostKind.STRADDLE):
            blind, *others = felt.live_from(post.seat)
            return [*others, blind]
    return felt.live


def _bring_in(felt: Felt) -> Player:
    showing = [player for player in felt.live if known_upcards(player)] or felt.live
    if felt.rules.showdown.high is None:
        return max(showing, key=lambda player: ace_low_order(player.upcards[0]))
    return min(showing, key=lambda player: player.upcards[0])


def _best_upcards(felt: Felt) -> Player:
    low = felt.rules.showdown.high is None

    def strength(player: Player) -> int:
        cards = player.upcards
        return 0 if UNKNOWN in cards else upcards_strength(cards, low)

    return max(felt.live, key=strength)


def _from_across(felt: Felt) -> list[Player]:
    numbers = {seat: number for number, seat in enumerate(felt.players, start=1)}
    return sorted(felt.live, key=lambda player: abs(2 * numbers[player.seat] - len(numbers)))
