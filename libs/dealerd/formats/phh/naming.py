"""Cards that a history deals as `??`, and names when they are shown or given up."""

from collections.abc import Iterable, Sequence

from dealerd.poker import Hand
from dealerd.poker.cards import UNKNOWN, Card, card_name
from dealerd.poker.events import CardsDiscarded, Drew, Event, Reshuffled
from dealerd.poker.phases import Pass, Trade
from dealerd.poker.refusals import WrongCards


class UnknownCards:
    def __init__(self, hand: Hand) -> None:
        self._hand = hand
        self._discarded: set[Card] = set()
        self._reshuffled = False
        self._cards_travel = any(isinstance(each, Pass | Trade) for each in hand.setup.rules.phases)

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Drew | CardsDiscarded):
                self._discarded.update(event.cards)
            elif isinstance(event, Reshuffled):
                self._reshuffled = True

    def show(self, seat: int, cards: Sequence[Card]) -> None:
        held = len(self._hand.players[seat].cards)
        if len(cards) > held:
            raise WrongCards("S3", f"seat {seat} holds only {held} cards")
        self._name(seat, cards)

    def choose(self, seat: int, cards: Sequence[Card]) -> None:
        """After an unknown choice among known cards, it is unknown which of them stay."""
        self._name(seat, cards)
        player = self._hand.players[seat]
        unknown = cards.count(UNKNOWN)
        if unknown > player.cards.count(UNKNOWN) or (unknown and self._cards_travel):
            kept = {*cards, *player.upcards}
            self._hand.name_cards(seat, [c if c in kept else UNKNOWN for c in player.cards])

    def _name(self, seat: int, cards: Iterable[Card]) -> None:
        held = list(self._hand.players[seat].cards)
        fresh = [card for card in cards if card != UNKNOWN and card not in held]
        for card in fresh:
            if UNKNOWN not in held or not self._is_unseen(card):
                raise WrongCards("D1", f"seat {seat} cannot hold {card_name(card)}")
            held[held.index(UNKNOWN)] = card
        if fresh:
            self._hand.name_cards(seat, held)

    def _is_unseen(self, card: Card) -> bool:
        """After a reshuffle, a card from the muck may have come round again."""
        hand = self._hand
        seen = [p.cards for p in hand.players.values() if not (p.folded and self._reshuffled)]
        gone = () if self._reshuffled else self._discarded
        in_deck = card in hand.setup.rules.deck
        return in_deck and not any(card in cards for cards in (*seen, *hand.boards, gone))
