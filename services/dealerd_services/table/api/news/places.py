"""Each player's place at one table, from what a spectator is sent. No card ever gets here."""

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.api.v1.lobby_pb2 import NewsTable, Place
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.api.v1.updates_pb2 import TableSnapshot, TableUpdate


def news_table(info: TableInfo) -> NewsTable:
    return NewsTable(
        id=info.id,
        name=info.config.name,
        tournament_id=info.tournament_id,
        currency=info.config.currency,
        currency_decimals=info.currency_decimals,
    )


class Places:
    def __init__(self, snapshot: TableSnapshot) -> None:
        self.sequence = snapshot.sequence
        self._table = news_table(snapshot.table)
        self._waitlist = list(snapshot.waitlist)
        self._seats = {seat.seat: seat for seat in snapshot.seats}
        self._turns = {turn.seat: turn for turn in snapshot.turns}
        self._starting_stacks: dict[int, int] = {}
        self._hand_began = 0.0
        if snapshot.HasField("hand"):
            self._begin_hand(snapshot.hand.start, snapshot.hand.updates[0])

    def place_of(self, player_id: str, cards_from: float = 0) -> Place | None:
        """A session has no turn in a hand that began before it, since it cannot play that."""
        place = Place(table=self._table)
        if player_id in self._waitlist:
            place.queue_position = self._waitlist.index(player_id) + 1
        seat = next((each for each in self._seats.values() if each.player_id == player_id), None)
        if seat is None:
            return place if place.queue_position else None
        place.seat, place.status = seat.seat, seat.status
        place.chips = self._starting_stacks.get(seat.seat, seat.stack) + seat.pending_chips
        if seat.HasField("held_until"):
            place.held_until.CopyFrom(seat.held_until)
        if seat.HasField("new_terms"):
            place.new_terms.CopyFrom(seat.new_terms)
        if seat.seat in self._turns and self._hand_began >= cards_from:
            place.turn.CopyFrom(self._turns[seat.seat])
        return place

    def apply(self, update: TableUpdate) -> set[str] | None:
        """Gives the players whose place may have changed, or None if it takes a new snapshot.

        No event has the order of the waiting list.
        """
        if any(event.HasField("table_changed") for event in update.events):
            return None
        self.sequence = update.sequence
        touched: set[int] = set()
        players = set()
        for event in update.events:
            match event.WhichOneof("kind"):
                case "seat_changed":
                    self._seats[event.seat_changed.seat] = event.seat_changed
                    touched.add(event.seat_changed.seat)
                case "player_left":
                    self._seats.pop(event.player_left.seat, None)
                    players.add(event.player_left.player_id)
                case "hand_started":
                    self._begin_hand(event.hand_started, update)
                case "hand_ended":
                    self._starting_stacks = {}
                    for player in event.hand_ended.summary.players:
                        self._seats[player.seat].stack = player.finishing_stack
                        touched.add(player.seat)
        if update.HasField("turns"):
            touched.update(self._turns)
            self._turns = {turn.seat: turn for turn in update.turns.turns}
            touched.update(self._turns)
        return players.union(self._seats[seat].player_id for seat in touched & self._seats.keys())

    def _begin_hand(self, start: HandStarted, first: TableUpdate) -> None:
        self._starting_stacks = {player.seat: player.starting_stack for player in start.players}
        self._hand_began = first.time.ToMicroseconds() / 1e6
