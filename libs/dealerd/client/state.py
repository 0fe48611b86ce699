"""A table's public state, kept from a snapshot and the events after it.

libs/js/src/table/state.js is the same in JavaScript, and a test holds the two to each other.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.games_pb2 import MixGame
from dealerd.api.v1.prompts_pb2 import Turn
from dealerd.api.v1.tables_pb2 import NewTerms, Seat, SeatStatus, TableInfo
from dealerd.api.v1.updates_pb2 import NextGame, TableSnapshot

_HIDDEN = ""
_MOST_OF_ANYTHING = 52


@dataclass(slots=True)
class SeatState:
    """A seat that is taken or held. A card that lies face down is an empty string."""

    seat: int
    player_id: str
    name: str
    stack: int
    status: "SeatStatus.ValueType"
    pending_chips: int
    owes_blinds: bool
    in_hand: bool = False
    """Whether it was dealt in to the hand in play and has not folded."""
    wager: int = 0
    cards: list[str] = field(default_factory=list)
    held_until: datetime | None = None
    """When a seat that is held for the waiting list goes to the next in line."""
    new_terms: NewTerms | None = None
    """What its player has yet to agree to, with `Table.sit_in` (rule C8)."""
    chosen_game: MixGame | None = None
    """In dealer's choice, the game for this player's turns."""


class TableState:
    """What everybody at a table can see. The client changes it in place; do not."""

    def __init__(self, snapshot: TableSnapshot) -> None:
        self.info: TableInfo = snapshot.table
        self.sequence: int = snapshot.sequence
        self.seats = {seat.seat: _seat_state(seat) for seat in snapshot.seats}
        self.turns: Sequence[Turn] = snapshot.turns
        self.next_game: NextGame | None = None
        """In a table's own mix, the next turn as things stand."""
        if snapshot.HasField("next_game"):
            self.next_game = snapshot.next_game
        self.hand: events.HandStarted | None = None
        """How the hand in play started. None between hands."""
        self.boards: list[list[str]] = []
        self.pot = 0
        """All the chips in the middle, this round's wagers included."""
        if not snapshot.HasField("hand"):
            return
        hand = snapshot.hand
        self.hand = hand.start
        self.pot = sum(player.starting_stack for player in hand.start.players)
        # Cards come from the events: those are what is verified, and have the order of the deal.
        for update in hand.updates:
            for event in update.events:
                kind = event.WhichOneof("kind")
                if kind and kind in _CARD_EFFECTS:
                    _CARD_EFFECTS[kind](self, getattr(event, kind))
        for dealt in hand.seats:
            self.pot -= dealt.stack
            seat = self.seats[dealt.seat]
            seat.stack = dealt.stack
            seat.wager = dealt.wager
            seat.in_hand = not dealt.folded
            if dealt.folded:
                seat.cards = []

    def seat_of(self, player_id: str) -> SeatState | None:
        for seat in self.seats.values():
            if seat.player_id == player_id:
                return seat
        return None


def _seat_state(seat: Seat) -> SeatState:
    return SeatState(
        seat.seat,
        seat.player_id,
        seat.name,
        seat.stack,
        seat.status,
        seat.pending_chips,
        seat.owes_blinds,
        held_until=_held_until(seat),
        new_terms=_new_terms(seat),
        chosen_game=_chosen_game(seat),
    )


def _new_terms(seat: Seat) -> NewTerms | None:
    return seat.new_terms if seat.HasField("new_terms") else None


def _chosen_game(seat: Seat) -> MixGame | None:
    return seat.chosen_game if seat.HasField("chosen_game") else None


def _held_until(seat: Seat) -> datetime | None:
    return seat.held_until.ToDatetime(UTC) if seat.HasField("held_until") else None


def _names(cards: Iterable[events.Card]) -> list[str]:
    return [card.name for card in cards]


def _few(count: int) -> int:
    if not 0 <= count <= _MOST_OF_ANYTHING:
        raise ValueError(f"the room told of {count} cards or boards")
    return count


def _take_hidden(seat: SeatState, count: int) -> None:
    for _ in range(min(count, seat.cards.count(_HIDDEN))):
        seat.cards.remove(_HIDDEN)


def _hand_started(state: TableState, started: events.HandStarted) -> None:
    state.hand = started
    for player in started.players:
        seat = state.seats[player.seat]
        seat.stack = player.starting_stack
        seat.in_hand = True


def _paid(state: TableState, paid: events.Posted | events.Acted) -> SeatState:
    seat = state.seats[paid.seat]
    seat.stack = paid.stack
    seat.wager = paid.wager
    state.pot += paid.amount
    return seat


def _acted(state: TableState, acted: events.Acted) -> None:
    seat = _paid(state, acted)
    if acted.kind == events.ACTION_KIND_FOLD:
        seat.in_hand = False
        seat.cards = []


def _bet_returned(state: TableState, returned: events.BetReturned) -> None:
    seat = state.seats[returned.seat]
    seat.stack = returned.stack
    seat.wager = max(0, seat.wager - returned.amount)
    state.pot -= returned.amount


def _round_ended(state: TableState, _: events.RoundEnded) -> None:
    for seat in state.seats.values():
        seat.wager = 0


def _cards_dealt(state: TableState, dealt: events.CardsDealt) -> None:
    state.seats[dealt.seat].cards += _names(dealt.cards)


def _board_dealt(state: TableState, dealt: events.BoardDealt) -> None:
    while len(state.boards) <= _few(dealt.run):
        state.boards.append([])
    state.boards[dealt.run] += _names(dealt.cards)


def _runs_agreed(state: TableState, agreed: events.RunsAgreed) -> None:
    if state.boards:
        state.boards = [list(state.boards[0]) for _ in range(_few(agreed.runs))]


def _cards_discarded(state: TableState, discarded: events.CardsDiscarded) -> None:
    _take_hidden(state.seats[discarded.seat], discarded.count)


def _cards_passed(state: TableState, passed: events.CardsPassed) -> None:
    _take_hidden(state.seats[passed.from_seat], passed.count)
    state.seats[passed.to_seat].cards += [_HIDDEN] * _few(passed.count)


def _cards_exposed(state: TableState, exposed: events.CardsExposed) -> None:
    seat = state.seats[exposed.seat]
    _take_hidden(seat, len(exposed.cards))
    seat.cards += _names(exposed.cards)


def _reshuffled(state: TableState, reshuffled: events.Reshuffled) -> None:
    if reshuffled.cause == events.RESHUFFLE_CAUSE_REDEAL:
        for seat in state.seats.values():
            seat.cards = []


def _hand_shown(state: TableState, shown: events.HandShown) -> None:
    state.seats[shown.seat].cards = _names(shown.cards)


def _hand_mucked(state: TableState, mucked: events.HandMucked) -> None:
    state.seats[mucked.seat].cards = []


def _hand_ended(state: TableState, ended: events.HandEnded) -> None:
    for player in ended.summary.players:
        seat = state.seats[player.seat]
        seat.stack = player.finishing_stack
        seat.in_hand = False
        seat.wager = 0
        seat.cards = []
    state.hand = None
    state.boards = []
    state.pot = 0


def _seat_changed(state: TableState, changed: Seat) -> None:
    seat = state.seats.get(changed.seat)
    if seat is None or seat.player_id != changed.player_id:
        state.seats[changed.seat] = _seat_state(changed)
        return
    seat.name = changed.name
    seat.status = changed.status
    seat.pending_chips = changed.pending_chips
    seat.owes_blinds = changed.owes_blinds
    seat.stack = changed.stack
    seat.held_until = _held_until(changed)
    seat.new_terms = _new_terms(changed)
    seat.chosen_game = _chosen_game(changed)


def _player_left(state: TableState, left: events.PlayerLeft) -> None:
    state.seats.pop(left.seat, None)


def _table_changed(state: TableState, info: TableInfo) -> None:
    state.info = info
    if not info.config.games:
        state.next_game = None


_Effect = Callable[[TableState, Any], object]

# The events that change the cards on the table, apart from a fold and the end of the hand.
_CARD_EFFECTS: dict[str | None, _Effect] = {
    "cards_dealt": _cards_dealt,
    "cards_discarded": _cards_discarded,
    "cards_passed": _cards_passed,
    "cards_exposed": _cards_exposed,
    "board_dealt": _board_dealt,
    "runs_agreed": _runs_agreed,
    "reshuffled": _reshuffled,
    "hand_shown": _hand_shown,
    "hand_mucked": _hand_mucked,
}

# By the name of the event's field. Kinds that are not here change no state.
EFFECTS: dict[str | None, _Effect] = {
    **_CARD_EFFECTS,
    "hand_started": _hand_started,
    "posted": _paid,
    "acted": _acted,
    "bet_returned": _bet_returned,
    "round_ended": _round_ended,
    "hand_ended": _hand_ended,
    "seat_changed": _seat_changed,
    "player_left": _player_left,
    "table_changed": _table_changed,
}
