"""All that one viewer was told of one hand, whichever way it came."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from dealerd.api.v1.events_pb2 import HandStarted, HandSummary
from dealerd.api.v1.games_pb2 import MixGame
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.api.v1.updates_pb2 import PrivateUpdate, TableUpdate

REWRITTEN: Final = "the room changed its story of this hand"
REWOUND: Final = "the room went back in time during the hand, and voided it"
WITHHELD: Final = "the hand began before your sign-in took effect, so your cards were withheld"


@dataclass(slots=True)
class SeenHand:
    table_id: str
    player_id: str
    started: HandStarted
    """As it first came. The hand is held to this."""
    config: TableConfig
    """The table's, when the hand started."""
    cut: bytes | None = None
    """The player's own, if the hand has its seal."""
    joined_late: bool = False
    """Whether `config` is of a later moment, since which the table has changed."""
    unbroken: bool = False
    """Whether the stream has had no snapshot since the hand before."""
    has_newcomers: bool = False
    """Whether one of its players was not in the hand before, or was seen to leave after it."""
    choices: dict[int, MixGame | None] | None = None
    """Each seat's choice of game when the hand started, if that moment was seen."""
    updates: list[TableUpdate] = field(default_factory=list)
    replaced: dict[int, TableUpdate] = field(default_factory=dict)
    """By sequence number, the updates that a snapshot or a fetch has sent again."""
    waited_out: set[int] = field(default_factory=set)
    """The player's own prompts that stayed open for a fair time."""
    reached: int = 0
    """The highest sequence number that the player has been shown."""
    in_order: bool = True
    """Whether those numbers only rose. Else they cannot tell when a choice was made."""
    present_until: int = 0
    """The last of them at which the player was not away."""
    absences: dict[int, int] = field(default_factory=dict)
    """For each such number that an absence followed, the last one in that absence."""
    away: bool = False
    """Whether the player was away when the stream's part of the hand ended."""
    faults: list[str] = field(default_factory=list)
    """What the room was caught at along the way."""

    @property
    def seat(self) -> int:
        """0 for a spectator."""
        seats = self.started.statement.seats
        return next((stated.seat for stated in seats if stated.player_id == self.player_id), 0)

    @property
    def summary(self) -> HandSummary:
        """Of a hand whose end has not come, only its table and number."""
        for event in self.updates[-1].events if self.updates else ():
            if event.HasField("hand_ended"):
                return event.hand_ended.summary
        return HandSummary(table_id=self.table_id, number=self.started.number)

    @property
    def is_withheld(self) -> bool:
        """Whether the room has said that the hand began before the player's session did."""
        told = [*self.updates, *self.replaced.values()]
        return any(part.hand_withheld for update in told for part in self.own_parts(update))

    def as_spectator(self) -> "SeenHand":
        return replace(self, player_id="", cut=None)

    def own_parts(self, update: TableUpdate) -> list[PrivateUpdate]:
        return [part for part in update.private if part.player_id == self.player_id]

    def replace_updates(self, updates: list[TableUpdate]) -> None:
        for update in self.updates:
            if not self.agrees(self.replaced.get(update.sequence, update), update):
                self.faults.append(REWRITTEN)
            self.replaced[update.sequence] = update
        numbers = [update.sequence for update in updates]
        are_new = all(each > self.reached for each in numbers if each not in self.replaced)
        self.in_order &= are_new and numbers == sorted(set(numbers))
        self.reached = max([self.reached, *numbers])
        self.updates = updates

    def reach(self, sequence: int, *, away: bool) -> None:
        self.in_order &= sequence >= self.reached
        self.reached = max(self.reached, sequence)
        if away:
            self.absences[self.present_until] = self.reached
        else:
            self.present_until = self.reached

    def was_away_at(self, sequence: int) -> bool:
        """Whether the player had given the table cause to decide for them (G6)."""
        if self.away and sequence > self.present_until:
            return True
        return any(after < sequence <= last for after, last in self.absences.items())

    def is_rewritten(self) -> bool:
        """Whether the room has since told another story than the one that was shown."""
        final = {update.sequence: update for update in self.updates}
        return not all(
            sequence in final and self.agrees(earlier, final[sequence])
            for sequence, earlier in self.replaced.items()
        )

    def agrees(self, earlier: TableUpdate, later: TableUpdate) -> bool:
        # On a shared stream, updates lack a player's parts until the room has taken up their watch.
        own = _stored(self.own_parts(earlier))
        is_same = not own or own == _stored(self.own_parts(later)) or self.is_withheld
        return is_same and earlier.events == later.events


def _stored(parts: list[PrivateUpdate]) -> list[PrivateUpdate]:
    """Without the hand so far in words, which a stream adds and which is never sent again."""
    stored = []
    for part in parts:
        bare = PrivateUpdate()
        bare.CopyFrom(part)
        bare.ClearField("hand_so_far")
        if bare == part or bare != PrivateUpdate(player_id=part.player_id, seat=part.seat):
            stored.append(bare)
    return stored


def ends_in_rewind(updates: Sequence[TableUpdate]) -> bool:
    """Whether a stored hand was voided by a rewind, and so may lack updates that were sent."""
    events = updates[-1].events if updates else ()
    ends = [event.hand_ended.summary for event in events if event.HasField("hand_ended")]
    return any(event.table_changed.generation for event in events) and any(
        end.voided and not end.HasField("receipt") for end in ends
    )


def shows_play(private: PrivateUpdate) -> bool:
    """Whether it has cards or a prompt, which only a player in the hand may get."""
    cards = private.secrets or private.holding.names or private.late_openings
    return bool(cards) or private.HasField("prompt")
