"""The allow-list: what each of the engine's events tells everyone, and what it tells one seat.

An event that is not in `_TELLERS` tells nobody anything.
"""

from collections.abc import Callable, Iterable
from typing import Any, Final

from dealerd.api.v1 import events_pb2
from dealerd.formats.deal_messages import commitment_to_proto
from dealerd.poker import events
from dealerd.poker.cards import Card, Cards, card_name
from dealerd.poker.events import Half, Move, PhaseKind, PostKind, ReshuffleCause
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.step import Step

_POSTS: Final = {kind: getattr(events_pb2, f"POST_KIND_{kind.name}") for kind in PostKind}
_MOVES: Final = {move: getattr(events_pb2, f"ACTION_KIND_{move.name}") for move in Move}
_CAUSES: Final = {
    cause: getattr(events_pb2, f"RESHUFFLE_CAUSE_{cause.name}") for cause in ReshuffleCause
}


def tell_events(step: Step, played: Iterable[events.Event]) -> None:
    hand = step.hand
    for event in played:
        if hand.run_answers and not isinstance(
            event, events.RunItTwiceAnswered | events.HandVoided
        ):
            step.tell_all().runs_agreed.runs = 2 if all(hand.run_answers) else 1
            hand.run_answers.clear()
        teller = _TELLERS.get(type(event))
        if teller is not None:
            teller(step, hand, event)


def fill_opened(message: events_pb2.Card, hand: LiveHand, card: Card) -> None:
    """The card with its place in the deck."""
    place = hand.places[card]
    message.name = card_name(card)
    opening = message.opening
    opening.deck = place.deck
    opening.slot = place.slot
    opening.salt = place.salt


def fill_face_up(message: events_pb2.Card, hand: LiveHand, card: Card) -> None:
    message.face_up = True
    if card in hand.veiled:
        message.name = card_name(card)
    else:
        fill_opened(message, hand, card)


def tell_late_openings(step: Step, hand: LiveHand, ended: events_pb2.HandEnded) -> None:
    """Each veiled card's place goes to those who have seen the card."""
    for card in sorted(hand.veiled.intersection(hand.face_up)):
        fill_opened(ended.late_openings.add(), hand, card)
    for seat, cards in hand.received.items():
        for card in sorted(set(cards).difference(hand.face_up)):
            fill_opened(step.tell(seat).late_openings.add(), hand, card)


def _tell_holding(step: Step, hand: LiveHand, seat: int) -> None:
    holding = step.tell(seat).holding
    holding.SetInParent()
    holding.names[:] = map(card_name, hand.held[seat])


def _tell_secret(step: Step, seat: int, cards: Cards) -> None:
    """Name the cards of the last event. The seat has their openings, or gets them late."""
    secret = step.tell(seat).secrets.add(event_index=len(step.update.events) - 1)
    for card in cards:
        secret.cards.add(name=card_name(card))


def _take(step: Step, hand: LiveHand, seat: int, cards: Iterable[Card]) -> None:
    for card in tuple(cards):
        hand.held[seat].remove(card)
    _tell_holding(step, hand, seat)


def _drop_advance(step: Step, hand: LiveHand, seats: Iterable[int]) -> None:
    for seat in list(seats):
        del hand.advance[seat]
        step.tell(seat).advance_action.Clear()
        step.tell(seat).advance_action.SetInParent()


def _posted(step: Step, hand: LiveHand, event: events.Posted) -> None:
    posted = step.tell_all().posted
    posted.seat = event.seat
    posted.kind = _POSTS[event.kind]
    posted.amount = event.amount
    posted.wager = event.wager
    posted.stack = event.stack


def _phase_started(step: Step, hand: LiveHand, event: events.PhaseStarted) -> None:
    if hand.turns:
        hand.turns.clear()
        step.turns_changed = True
    if event.kind is PhaseKind.SHOWDOWN:
        hand.showdown = True


def _acted(step: Step, hand: LiveHand, event: events.Acted) -> None:
    acted = step.tell_all().acted
    acted.seat = event.seat
    acted.kind = _MOVES[event.move]
    acted.amount = event.amount
    acted.wager = event.wager
    acted.stack = event.stack
    if event.move is Move.FOLD:
        _take(step, hand, event.seat, hand.held[event.seat])
    if hand.advance:
        price_rose = event.move in (Move.BET, Move.RAISE, Move.BRING_IN)
        overtaken = [
            seat
            for seat, advance in hand.advance.items()
            if seat == event.seat or (price_rose and advance.call is not None)
        ]
        _drop_advance(step, hand, overtaken)


def _returned(step: Step, hand: LiveHand, event: events.UncalledReturned) -> None:
    returned = step.tell_all().bet_returned
    returned.seat = event.seat
    returned.amount = event.amount
    returned.stack = event.stack


def _round_ended(step: Step, hand: LiveHand, event: events.RoundEnded) -> None:
    ended = step.tell_all().round_ended
    ended.SetInParent()
    for pot in event.pots:
        ended.pots.add(amount=pot.amount, contenders=pot.contenders)
    hand.round_sequence = step.sequence
    _drop_advance(step, hand, hand.advance)


def _burned(step: Step, hand: LiveHand, event: events.Burned) -> None:
    step.tell_all().card_burned.SetInParent()


def _cards_dealt(step: Step, hand: LiveHand, event: events.CardsDealt) -> None:
    dealt = step.tell_all().cards_dealt
    dealt.seat = event.seat
    for card, up in zip(event.cards, event.up, strict=True):
        public = dealt.cards.add()
        if up:
            hand.face_up.append(card)
            fill_face_up(public, hand, card)
    if not all(event.up):
        secret = step.tell(event.seat).secrets.add(event_index=len(step.update.events) - 1)
        for card, up in zip(event.cards, event.up, strict=True):
            fill_opened(secret.cards.add(face_up=up), hand, card)
    hand.held[event.seat] += event.cards
    _tell_holding(step, hand, event.seat)


def _board_dealt(step: Step, hand: LiveHand, event: events.BoardDealt) -> None:
    dealt = step.tell_all().board_dealt
    dealt.run = event.run
    for card in event.cards:
        fill_face_up(dealt.cards.add(), hand, card)


def _discarded(step: Step, hand: LiveHand, event: events.Drew | events.CardsDiscarded) -> None:
    discarded = step.tell_all().cards_discarded
    discarded.seat = event.seat
    discarded.count = len(event.cards)
    discarded.draw = isinstance(event, events.Drew)
    if event.cards:
        _tell_secret(step, event.seat, event.cards)
        _take(step, hand, event.seat, event.cards)


def _chose(step: Step, hand: LiveHand, event: events.CardsChosen) -> None:
    step.tell_all().choice_made.seat = event.seat


def _move(step: Step, hand: LiveHand, giver: int, taker: int, cards: Cards, trade: bool) -> None:
    passed = events_pb2.CardsPassed(from_seat=giver, to_seat=taker, count=len(cards), trade=trade)
    step.tell_all().cards_passed.CopyFrom(passed)
    _tell_secret(step, giver, cards)
    _tell_secret(step, taker, cards)
    hand.veiled.update(cards)
    hand.received.setdefault(taker, []).extend(cards)
    hand.held[taker] += cards
    _take(step, hand, giver, cards)
    _tell_holding(step, hand, taker)


def _passed(step: Step, hand: LiveHand, event: events.CardsPassed) -> None:
    _move(step, hand, event.seat, event.to_seat, event.cards, trade=False)


def _swapped(step: Step, hand: LiveHand, event: events.CardsSwapped) -> None:
    _move(step, hand, event.offered_by, event.seat, event.taken, trade=True)
    _move(step, hand, event.seat, event.offered_by, event.given, trade=True)


def _exposed(step: Step, hand: LiveHand, event: events.CardsExposed) -> None:
    exposed = step.tell_all().cards_exposed
    exposed.seat = event.seat
    hand.veiled.update(event.cards)
    hand.turn_up(event.cards)
    for card in event.cards:
        fill_face_up(exposed.cards.add(), hand, card)


def _offered(step: Step, hand: LiveHand, event: events.TradeOffered) -> None:
    offered = step.tell_all().trade_offered
    offered.seat = event.seat
    offered.count = len(event.cards)


def _declined(step: Step, hand: LiveHand, event: events.TradeDeclined) -> None:
    step.tell_all().trade_declined.seat = event.seat


def _reshuffled(step: Step, hand: LiveHand, event: events.Reshuffled) -> None:
    deck = hand.decks[event.deck]
    deck.cards = bytes(event.cards)
    reshuffled = step.tell_all().reshuffled
    reshuffled.cause = _CAUSES[event.cause]
    reshuffled.commitment.CopyFrom(commitment_to_proto(deck.commitment))
    # A card that comes round again is a new secret.
    hand.face_up = [card for card in hand.face_up if card not in event.cards]
    if event.cause is ReshuffleCause.REDEAL:
        for seat, cards in hand.held.items():
            if cards:
                _take(step, hand, seat, cards)


def _run_answered(step: Step, hand: LiveHand, event: events.RunItTwiceAnswered) -> None:
    hand.run_answers.append(event.agreed)
    step.tell_all().choice_made.seat = event.seat


def _shown(step: Step, hand: LiveHand, event: events.HandShown) -> None:
    shown = step.tell_all().hand_shown
    shown.seat = event.seat
    hand.shown.add(event.seat)
    hand.turn_up(event.cards)
    for card in event.cards:
        fill_face_up(shown.cards.add(), hand, card)


def _mucked(step: Step, hand: LiveHand, event: events.HandMucked) -> None:
    step.tell_all().hand_mucked.seat = event.seat
    _take(step, hand, event.seat, hand.held[event.seat])


def _ranked(step: Step, hand: LiveHand, event: events.HandRanked) -> None:
    ranked = step.tell_all().hand_ranked
    ranked.seat = event.seat
    ranked.low = event.half is Half.LOW
    ranked.run = event.run
    ranked.best_cards[:] = map(card_name, event.cards)
    ranked.description = event.description


def _awarded(step: Step, hand: LiveHand, event: events.PotAwarded) -> None:
    awarded = step.tell_all().pot_awarded
    awarded.seat = event.seat
    awarded.amount = event.amount
    awarded.pot = event.pot
    awarded.low = event.half is Half.LOW
    awarded.run = event.run
    hand.awarded += event.amount


def _ended(step: Step, hand: LiveHand, event: events.HandEnded) -> None:
    hand.stacks = dict(event.stacks)
    hand.rake = event.rake


def _voided(step: Step, hand: LiveHand, event: events.HandVoided) -> None:
    hand.stacks = dict(event.stacks)
    hand.voided = True
    hand.showdown = False
    _drop_advance(step, hand, hand.advance)


_TELLERS: Final[dict[type, Callable[[Step, LiveHand, Any], None]]] = {
    events.Posted: _posted,
    events.PhaseStarted: _phase_started,
    events.Acted: _acted,
    events.UncalledReturned: _returned,
    events.RoundEnded: _round_ended,
    events.Burned: _burned,
    events.CardsDealt: _cards_dealt,
    events.BoardDealt: _board_dealt,
    events.Drew: _discarded,
    events.CardsDiscarded: _discarded,
    events.CardsChosen: _chose,
    events.CardsPassed: _passed,
    events.CardsSwapped: _swapped,
    events.CardsExposed: _exposed,
    events.TradeOffered: _offered,
    events.TradeDeclined: _declined,
    events.Reshuffled: _reshuffled,
    events.RunItTwiceAnswered: _run_answered,
    events.HandShown: _shown,
    events.HandMucked: _mucked,
    events.HandRanked: _ranked,
    events.PotAwarded: _awarded,
    events.HandEnded: _ended,
    events.HandVoided: _voided,
}
