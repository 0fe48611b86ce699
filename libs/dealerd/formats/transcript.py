"""A hand's transcript: what was public in it, as the plain values that its receipt signs.

`docs/fairness.md` promises these bytes for good. They hold no protobuf, time or display text.
"""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any, Final, TypeAlias

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.deal_pb2 import Commitment, Pledge
from dealerd.fairness.encoding import label, sized, text, u32
from dealerd.fairness.pledges import deck_digest
from dealerd.fairness.statements import statement_hash
from dealerd.formats.deal_messages import statement_from_proto

Value: TypeAlias = "int | str | bytes | tuple[Value, ...]"
Line: TypeAlias = tuple[Value, ...]
"""An event's kind, and then its values."""

_TRANSCRIPT: Final = label("transcript")


def line_of(event: events.Event) -> Line | None:
    """None for an event that is no part of the play, such as a change of seats."""
    kind = event.WhichOneof("kind")
    if kind is None or kind not in _VALUES:
        return None
    return (kind, *_VALUES[kind](getattr(event, kind)))


def transcript_hash(told: Iterable[events.Event]) -> bytes:
    """Of the events from a hand's start to its end. Its statement must be well formed."""
    parts = [_TRANSCRIPT]
    for line in filter(None, map(line_of, told)):
        _encode(line, parts)
    return sha256(b"".join(parts)).digest()


def _encode(values: Line, parts: list[bytes]) -> None:
    parts.append(u32(len(values)))
    for value in values:
        if isinstance(value, int):
            parts.append((value % 2**64).to_bytes(8))
        elif isinstance(value, str):
            parts.append(text(value))
        elif isinstance(value, bytes):
            parts.append(sized(value))
        else:
            _encode(value, parts)


def _names(cards: Iterable[events.Card]) -> Line:
    return tuple([card.name for card in cards])


def _deck(commitment: Commitment, pledge: Pledge) -> bytes:
    return deck_digest(commitment.root, pledge.card_leaves)


def _started(start: events.HandStarted) -> Line:
    stakes, rake = start.stakes, start.rake
    return (
        statement_hash(statement_from_proto(start.statement)),
        _deck(start.commitment, start.pledge),
        tuple(start.pledge.redeals),
        start.limit,
        (
            stakes.small_blind,
            stakes.big_blind,
            stakes.ante,
            stakes.bring_in,
            stakes.small_bet,
            stakes.big_bet,
            stakes.min_bet,
        ),
        tuple(sorted(start.options.items())),
        (rake.basis_points, rake.cap, rake.no_flop_no_drop),
        start.small_blind_seat,
        start.big_blind_seat,
        tuple([(player.seat, player.starting_stack) for player in start.players]),
    )


def _ended(ended: events.HandEnded) -> Line:
    summary = ended.summary
    stacks = tuple([(player.seat, player.finishing_stack) for player in summary.players])
    return summary.voided, summary.rake, stacks


_VALUES: Final[dict[str, Callable[[Any], Line]]] = {
    "hand_started": _started,
    "deck_cut": lambda e: (tuple([(each.seat, each.cut) for each in e.cuts]),),
    "posted": lambda e: (e.seat, e.kind, e.amount, e.wager, e.stack),
    "card_burned": lambda e: (),
    "cards_dealt": lambda e: (e.seat, _names(e.cards)),
    "board_dealt": lambda e: (e.run, _names(e.cards)),
    "acted": lambda e: (e.seat, e.kind, e.amount, e.wager, e.stack),
    "bet_returned": lambda e: (e.seat, e.amount, e.stack),
    "round_ended": lambda e: (tuple([(pot.amount, tuple(pot.contenders)) for pot in e.pots]),),
    "choice_made": lambda e: (e.seat,),
    "cards_discarded": lambda e: (e.seat, e.count, e.draw),
    "cards_passed": lambda e: (e.from_seat, e.to_seat, e.count, e.trade),
    "cards_exposed": lambda e: (e.seat, _names(e.cards)),
    "trade_offered": lambda e: (e.seat, e.count),
    "trade_declined": lambda e: (e.seat,),
    "runs_agreed": lambda e: (e.runs,),
    "reshuffled": lambda e: (e.cause, _deck(e.commitment, e.pledge)),
    "hand_shown": lambda e: (e.seat, _names(e.cards)),
    "hand_mucked": lambda e: (e.seat,),
    "hand_ranked": lambda e: (e.seat, e.run, e.low, tuple(e.best_cards)),
    "pot_awarded": lambda e: (e.seat, e.pot, e.run, e.low, e.amount),
    "timed_out": lambda e: (e.seat,),
    "hand_ended": _ended,
}

PLAY_EVENTS: Final = frozenset(_VALUES)
"""The kinds of event that have a line."""
