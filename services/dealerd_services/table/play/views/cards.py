"""Where a card becomes visible. Only this code names a card in an event or a holding.

A card is sent with its opening, which proves its place in the deck. A veiled card is sent by name
alone until the hand ends, since its place would show who was first dealt it.
"""

from dealerd.api.v1 import events_pb2, updates_pb2
from dealerd.formats.deal_messages import commitment_to_proto
from dealerd.formats.pledge_messages import pledge_to_proto
from dealerd.poker import events
from dealerd.poker.cards import Card, Cards, card_name
from dealerd.poker.events import Half, ReshuffleCause
from dealerd.poker.hand_state import row_of
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.views.update import UpdateBuilder

_CAUSES = {cause: getattr(events_pb2, f"RESHUFFLE_CAUSE_{cause.name}") for cause in ReshuffleCause}


def dealt(update: UpdateBuilder, hand: LiveHand, event: events.CardsDealt) -> None:
    """Everyone sees the upcards and the backs of the others. The seat sees all."""
    message = update.add_event().cards_dealt
    message.seat = event.seat
    for card, up in zip(event.cards, event.up, strict=True):
        public = message.cards.add()
        if up:
            _fill_face_up(public, hand, card)
    if not all(event.up):
        secret = update.add_secret(event.seat)
        for card, up in zip(event.cards, event.up, strict=True):
            _fill_opened(secret.cards.add(face_up=up), hand, card)
    holding(update, hand, event.seat)


def board_dealt(update: UpdateBuilder, hand: LiveHand, event: events.BoardDealt) -> None:
    message = update.add_event().board_dealt
    message.run = row_of(event)
    for card in event.cards:
        _fill_face_up(message.cards.add(), hand, card)


def discarded(
    update: UpdateBuilder, hand: LiveHand, event: events.Drew | events.CardsDiscarded
) -> None:
    message = update.add_event().cards_discarded
    message.seat = event.seat
    message.count = len(event.cards)
    message.draw = isinstance(event, events.Drew)
    if event.cards:
        _name_in_secret(update, event.seat, event.cards)
        holding(update, hand, event.seat)


def passed(update: UpdateBuilder, hand: LiveHand, event: events.CardsPassed) -> None:
    _handed_over(update, hand, event.seat, event.to_seat, event.cards, trade=False)


def swapped(update: UpdateBuilder, hand: LiveHand, event: events.CardsSwapped) -> None:
    _handed_over(update, hand, event.offered_by, event.seat, event.taken, trade=True)
    _handed_over(update, hand, event.seat, event.offered_by, event.given, trade=True)


def exposed(update: UpdateBuilder, hand: LiveHand, event: events.CardsExposed) -> None:
    message = update.add_event().cards_exposed
    message.seat = event.seat
    for card in event.cards:
        _fill_face_up(message.cards.add(), hand, card)


def shown(update: UpdateBuilder, hand: LiveHand, event: events.HandShown) -> None:
    message = update.add_event().hand_shown
    message.seat = event.seat
    for card in event.cards:
        _fill_face_up(message.cards.add(), hand, card)


def mucked(update: UpdateBuilder, hand: LiveHand, event: events.HandMucked) -> None:
    update.add_event().hand_mucked.seat = event.seat
    holding(update, hand, event.seat)


def ranked(update: UpdateBuilder, hand: LiveHand, event: events.HandRanked) -> None:
    """The engine ranks only hands that are shown."""
    message = update.add_event().hand_ranked
    message.seat = event.seat
    message.low = event.half is Half.LOW
    message.run = row_of(event)
    message.best_cards[:] = map(card_name, event.cards)
    message.description = event.description


def reshuffled(update: UpdateBuilder, hand: LiveHand, event: events.Reshuffled) -> None:
    message = update.add_event().reshuffled
    message.cause = _CAUSES[event.cause]
    message.commitment.CopyFrom(commitment_to_proto(hand.decks[event.deck].commitment))
    if pledge := hand.pledges[event.deck]:
        message.pledge.CopyFrom(pledge_to_proto(pledge))


def late_openings(update: UpdateBuilder, hand: LiveHand, ended: events_pb2.HandEnded) -> None:
    """Each veiled card's place goes to those who have seen the card."""
    for card in sorted(hand.veiled.intersection(hand.face_up)):
        _fill_opened(ended.late_openings.add(), hand, card)
    for seat, cards in hand.received.items():
        for card in sorted(set(cards).difference(hand.face_up)):
            _fill_opened(update.private(seat).late_openings.add(), hand, card)


def holding(update: UpdateBuilder, hand: LiveHand, seat: int) -> None:
    fill_holding(update.private(seat, secret=bool(hand.held[seat])), hand, seat)


def fill_holding(private: updates_pb2.PrivateUpdate, hand: LiveHand, seat: int) -> None:
    private.holding.SetInParent()
    private.holding.names[:] = map(card_name, hand.held[seat])


def fill_table_cards(state: updates_pb2.HandSeat, hand: LiveHand, seat: int) -> None:
    """A seat's cards as everyone sees them."""
    # Down cards first: the order in which they are held would show which were passed.
    up = [card for card in hand.face_up if card in hand.held[seat]]
    for _ in range(len(hand.held[seat]) - len(up)):
        state.cards.add()
    for card in up:
        _fill_face_up(state.cards.add(), hand, card)


def _fill_face_up(message: events_pb2.Card, hand: LiveHand, card: Card) -> None:
    message.face_up = True
    if card in hand.veiled:
        message.name = card_name(card)
    else:
        _fill_opened(message, hand, card)


def _fill_opened(message: events_pb2.Card, hand: LiveHand, card: Card) -> None:
    place = hand.places[card]
    message.name = card_name(card)
    opening = message.opening
    opening.deck = place.deck
    opening.slot = place.slot
    opening.salt = place.salt


def _name_in_secret(update: UpdateBuilder, seat: int, cards: Cards) -> None:
    """The seat has these cards' openings, or gets them late."""
    secret = update.add_secret(seat)
    for card in cards:
        secret.cards.add(name=card_name(card))


def _handed_over(
    update: UpdateBuilder, hand: LiveHand, giver: int, taker: int, cards: Cards, *, trade: bool
) -> None:
    message = events_pb2.CardsPassed(from_seat=giver, to_seat=taker, count=len(cards), trade=trade)
    update.add_event().cards_passed.CopyFrom(message)
    for seat in (giver, taker):
        _name_in_secret(update, seat, cards)
        holding(update, hand, seat)
