"""The lines that an honest table's transcript has for the engine's events."""

from collections.abc import Iterable, Iterator
from typing import Final

from dealerd.api.v1 import events_pb2
from dealerd.formats.transcript import Line
from dealerd.poker import events
from dealerd.poker.cards import UNKNOWN, Cards, card_name
from dealerd.poker.events import Half, Move, PostKind, ReshuffleCause
from dealerd.poker.hand_state import row_of

UNSEEN: Final = "??"
"""A face-up card that the engine cannot name, since this viewer had not seen it."""

_POSTS: Final = {kind: getattr(events_pb2, f"POST_KIND_{kind.name}") for kind in PostKind}
_MOVES: Final = {move: getattr(events_pb2, f"ACTION_KIND_{move.name}") for move in Move}
_CAUSES: Final = {
    cause: getattr(events_pb2, f"RESHUFFLE_CAUSE_{cause.name}") for cause in ReshuffleCause
}


def expected_lines(played: Iterable[events.Event]) -> Iterator[Line]:
    """Those of one command. `reshuffled` lacks its deck, and `hand_ranked` its cards."""
    answer = None
    for event in played:
        if answer is not None:  # C3: the last answer, or the first refusal, has decided.
            yield "runs_agreed", 2 if answer else 1
        answer = event.agreed if isinstance(event, events.RunItTwiceAnswered) else None
        yield from _lines_of(event)


def _names(cards: Cards) -> Line:
    return tuple([UNSEEN if card == UNKNOWN else card_name(card) for card in cards])


def _lines_of(event: events.Event) -> Iterator[Line]:
    match event:
        case events.Acted():
            yield "acted", event.seat, _MOVES[event.move], event.amount, event.wager, event.stack
        case events.CardsDealt():
            faces = zip(_names(event.cards), event.up, strict=True)
            yield "cards_dealt", event.seat, tuple([name if up else "" for name, up in faces])
        case events.Posted():
            yield "posted", event.seat, _POSTS[event.kind], event.amount, event.wager, event.stack
        case events.RoundEnded():
            yield "round_ended", tuple([(pot.amount, pot.contenders) for pot in event.pots])
        case events.Burned():
            yield ("card_burned",)
        case events.BoardDealt():
            yield "board_dealt", row_of(event), _names(event.cards)
        case events.UncalledReturned():
            yield "bet_returned", event.seat, event.amount, event.stack
        case events.PotAwarded():
            low = event.half is Half.LOW
            yield "pot_awarded", event.seat, event.pot, row_of(event), low, event.amount
        case events.HandShown():
            yield "hand_shown", event.seat, _names(event.cards)
        case events.HandMucked():
            yield "hand_mucked", event.seat
        case events.HandRanked():
            yield "hand_ranked", event.seat, row_of(event), event.half is Half.LOW
        case events.CardsChosen() | events.RunItTwiceAnswered():
            yield "choice_made", event.seat
        case events.Drew() | events.CardsDiscarded():
            yield "cards_discarded", event.seat, len(event.cards), isinstance(event, events.Drew)
        case events.CardsPassed():
            yield "cards_passed", event.seat, event.to_seat, len(event.cards), False
        case events.CardsSwapped():
            yield "cards_passed", event.offered_by, event.seat, len(event.taken), True
            yield "cards_passed", event.seat, event.offered_by, len(event.given), True
        case events.CardsExposed():
            yield "cards_exposed", event.seat, _names(event.cards)
        case events.TradeOffered():
            yield "trade_offered", event.seat, len(event.cards)
        case events.TradeDeclined():
            yield "trade_declined", event.seat
        case events.Reshuffled():
            yield "reshuffled", _CAUSES[event.cause]
