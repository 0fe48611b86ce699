"""One step of a table: what becomes one journal entry, and one update for each viewer."""

from dataclasses import dataclass

from msgspec import Struct

from dealerd.api.v1 import events_pb2, updates_pb2
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.facts import Fact
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable, Request


@dataclass(slots=True)
class LoadedTable:
    """A loaded table. Only `table` and `hand` are journaled; the times start afresh on a load."""

    table: HostedTable
    sequence: int = 0
    hand: LiveHand | None = None
    next_hand_at: float = 0
    tidy_at: float = 0
    """When the seats next need looking after. Any change to them sets it to 0."""


class Deed(Struct, frozen=True):
    """What an admin or an auditor did, for the record."""

    actor: str
    action: str
    target: str
    reason: str
    detail: str = ""


class Step:
    __slots__ = (
        "answers",
        "changes",
        "deed",
        "ended",
        "facts",
        "left",
        "loaded",
        "now",
        "private",
        "sequence",
        "summary",
        "table",
        "table_changed",
        "turns_changed",
        "update",
    )

    def __init__(self, loaded: LoadedTable, now: float) -> None:
        self.loaded = loaded
        self.table = loaded.table
        self.now = now
        self.sequence = loaded.sequence + 1
        self.facts: list[Fact] = []
        self.update = updates_pb2.TableUpdate()
        self.private: dict[str, updates_pb2.PrivateUpdate] = {}
        self.changes: list[events_pb2.Event] = []
        """The update's events that integrators get too."""
        self.table_changed = False
        self.turns_changed = False
        self.left: tuple[str, ...] = ()
        self.ended: LiveHand | None = None
        self.summary: events_pb2.HandSummary | None = None
        self.answers: list[tuple[Request, Answer | None]] = []
        """To store. None is a command that waits for the wallet."""
        self.deed: Deed | None = None

    @property
    def hand(self) -> LiveHand:
        assert self.loaded.hand is not None
        return self.loaded.hand

    def tell_all(self) -> events_pb2.Event:
        """A new public event, to fill in."""
        return self.update.events.add()

    def tell_change(self) -> events_pb2.Event:
        event = self.update.events.add()
        self.changes.append(event)
        return event

    def tell(self, seat: int) -> updates_pb2.PrivateUpdate:
        """The part that only this seat's player gets, to fill in."""
        player_id = self.table.seats[seat].player_id
        private = self.private.get(player_id)
        if private is None:
            private = updates_pb2.PrivateUpdate(player_id=player_id, seat=seat)
            self.private[player_id] = private
        return private

    def done(self, *, seat: int = 0, chips: int = 0) -> Answer:
        """The answer to a command that takes effect in this step, if it has any effect."""
        return Answer(self.sequence if self.facts else self.loaded.sequence, seat, chips)
