"""The update that one step builds."""

from dealerd.api.v1 import events_pb2, updates_pb2
from dealerd_services.table import formats
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable
from dealerd_services.table.play.views import messages
from dealerd_services.table.play.views.next_game import fill_next_game
from dealerd_services.table.play.views.padding import padded_sizes
from dealerd_services.table.view import View, private_part


class UpdateBuilder:
    """What everyone is sent, and what each player alone is sent. Things are only ever added."""

    __slots__ = (
        "_private",
        "_secret",
        "_table",
        "changes",
        "left",
        "public",
        "sequence",
        "summary",
        "table_changed",
        "turns_changed",
    )

    def __init__(self, table: HostedTable, sequence: int) -> None:
        self.sequence = sequence
        self.public = updates_pb2.TableUpdate()
        self.changes: list[events_pb2.Event] = []
        """The public events that integrators get too."""
        self.summary: events_pb2.HandSummary | None = None
        """Of the hand that has ended."""
        self.left: tuple[str, ...] = ()
        """The players who have given up a seat."""
        self.table_changed = False
        self.turns_changed = False
        self._table = table
        self._private: dict[str, updates_pb2.PrivateUpdate] = {}
        self._secret: set[str] = set()

    def add_event(self) -> events_pb2.Event:
        """A new public event, to fill in."""
        return self.public.events.add()

    def add_change(self) -> events_pb2.Event:
        """The same for a change to the seats or the settings."""
        event = self.add_event()
        self.changes.append(event)
        return event

    def private(self, seat: int, *, secret: bool = True) -> updates_pb2.PrivateUpdate:
        """The part that only this seat's player gets, to fill in.

        What is filled in is not `secret` if anyone could work it out from the public events.
        """
        player_id = self._table.seats[seat].player_id
        private = self._private.get(player_id)
        if private is None:
            private = updates_pb2.PrivateUpdate(player_id=player_id, seat=seat)
            self._private[player_id] = private
        if secret:
            self._secret.add(player_id)
        return private

    def add_secret(self, seat: int) -> updates_pb2.Secret:
        """The cards of the last public event, for this seat alone, to fill in."""
        return self.private(seat).secrets.add(event_index=len(self.public.events) - 1)

    def finish(self, hand: LiveHand | None, now: float, format: int) -> View:
        """Add what is sent once for a whole step, and encode. `hand` may have just ended."""
        table, public = self._table, self.public
        public.table_id = table.id
        public.sequence = self.sequence
        messages.set_time(public.time, now)
        if self.table_changed:
            self.add_change().table_changed.CopyFrom(messages.table_info(table))
        if table.config.games and (self.changes or self._starts_or_ends(hand)):
            fill_next_game(public.next_game, table, hand)
        if self.turns_changed:
            public.turns.SetInParent()
            for turn in hand.turns.values() if hand and not hand.end_time else ():
                messages.fill_turn(public.turns.turns.add(), turn)
        private = {player_id: private_part(part) for player_id, part in self._private.items()}
        hidden = self._hidden(hand) if format >= formats.PACKING else None
        for player_id in hidden or ():
            if player_id in private:
                private[player_id] = private.pop(player_id)
        delay = table.config.timing.spectator_delay
        return View(
            self.sequence,
            public.SerializeToString(),
            private,
            release_time=now + delay if delay else 0,
            seated=(*table.seated(), *self.left) if delay else (),
            left=self.left,
            admitted=table.admitted() if self.changes else None,
            hidden=hidden,
        )

    def _starts_or_ends(self, hand: LiveHand | None) -> bool:
        return hand is not None and (hand.start_sequence == self.sequence or bool(hand.end_time))

    def _hidden(self, hand: LiveHand | None) -> dict[str, int]:
        if not self._secret and not (hand and (hand.choosers or hand.received)):
            return {}
        return padded_sizes(self._private, self._secret, hand, self.sequence)
