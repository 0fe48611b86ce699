"""What a table can be asked, and its answer. Both travel between replicas, sealed."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeAlias

import msgspec
from msgspec import Struct

from dealerd.poker.actions import Action
from dealerd.poker.rules import Stakes
from dealerd.runtime.errors import Refused
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.facts import Advance
from dealerd_services.table.play.state import Preferences, Request

_encode = msgspec.msgpack.Encoder().encode


class Answer(Struct, frozen=True, omit_defaults=True, gc=False):
    """Stored with its request id, so this is a stored format."""

    sequence: int = 0
    seat: int = 0
    chips: int = 0
    message: bytes = b""
    """An admin's answer, a `TableSnapshot` for a look, or a stored `Refusal`."""
    refused: bool = False
    delay: float = 0
    """How long a snapshot is to be held back."""
    seated: tuple[str, ...] = ()
    """For a look, the viewers who have a seat."""
    problems: tuple[str, ...] = ()


Reply: TypeAlias = Callable[[Answer | Refused], object]


class _Command(Struct, frozen=True, tag=True, gc=False):
    pass


class Look(_Command, frozen=True):
    """The table as these viewers may see it. A resume needs only to be let in."""

    viewers: tuple[str, ...]
    entering: tuple[str, ...] = ()
    """Those among them who have to be let in."""
    snapshot: bool = True


class AuditSeats(_Command, frozen=True):
    pass


class Cut(_Command, frozen=True):
    caller: str
    hand_number: int
    cut: bytes
    next_sealed_cut: bytes


class Identified(_Command, frozen=True):
    """A command whose repeat gets the first answer."""

    caller: str
    request_id: str

    def request(self) -> Request:
        return Request(self.caller, self.request_id, sha256(_encode(self)).digest()[:16])


class Act(Identified, frozen=True):
    prompt_id: int
    action: Action


class Named(Identified, frozen=True):
    name: str

    def request(self) -> Request:
        """The name comes from the token, which may be renewed between two tries."""
        return Identified.request(msgspec.structs.replace(self, name=""))


class Sit(Named, frozen=True):
    buy_in: int
    seat: int = 0
    preferences: Preferences = Preferences()
    sealed_cut: bytes = b""


class JoinWaitlist(Named, frozen=True):
    pass


class LeaveWaitlist(Identified, frozen=True):
    pass


class AddChips(Identified, frozen=True):
    amount: int


class Leave(Identified, frozen=True):
    after_hand: bool = False


class SitOut(Identified, frozen=True):
    pass


class SitIn(Identified, frozen=True):
    pass


class SetPreferences(Identified, frozen=True):
    preferences: Preferences


class ActInAdvance(Identified, frozen=True):
    seen_sequence: int
    advance: Advance | None


class ShowCards(Identified, frozen=True):
    hand_number: int


class Managing(Identified, frozen=True):
    """An admin's command."""

    reason: str


class Create(Managing, frozen=True):
    config: Config
    currency_decimals: int = 0


class Update(Managing, frozen=True):
    config: Config


class Pause(Managing, frozen=True):
    pass


class Resume(Managing, frozen=True):
    pass


class Close(Managing, frozen=True):
    pass


class Kick(Managing, frozen=True):
    player_id: str


class Void(Managing, frozen=True):
    hand_number: int


class Invite(Managing, frozen=True):
    player_id: str
    revoke: bool = False


class ListInvitations(_Command, frozen=True):
    pass


class Directing(Identified, frozen=True):
    """A tournament's command. A refusal is not stored: the same direction may be sent again."""


class OpenForTournament(Directing, frozen=True):
    tournament_id: str
    config: Config


class SeatEntrant(Directing, frozen=True):
    player_id: str
    name: str
    seat: int
    stack: int


class UnseatEntrant(Directing, frozen=True):
    player_id: str


class GiveChips(Directing, frozen=True):
    player_id: str
    chips: int


class PermitHand(Directing, frozen=True):
    hand_number: int
    stakes: Stakes
    last_two: bool


class CloseForTournament(Directing, frozen=True):
    pass


Command: TypeAlias = (
    Look
    | AuditSeats
    | Cut
    | Act
    | Sit
    | JoinWaitlist
    | LeaveWaitlist
    | AddChips
    | Leave
    | SitOut
    | SitIn
    | SetPreferences
    | ActInAdvance
    | ShowCards
    | Create
    | Update
    | Pause
    | Resume
    | Close
    | Kick
    | Void
    | Invite
    | ListInvitations
    | OpenForTournament
    | SeatEntrant
    | UnseatEntrant
    | GiveChips
    | PermitHand
    | CloseForTournament
)
