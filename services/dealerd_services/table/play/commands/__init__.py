"""What a table can be asked, and its answer. Both travel between replicas, sealed."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeAlias

import msgspec
from msgspec import Struct

from dealerd.poker.actions import Action
from dealerd.poker.rules import Stakes
from dealerd.runtime.errors import Refused
from dealerd.runtime.stored import Stored
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.facts import PreAction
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


class _Command(Stored, frozen=True, gc=False):
    pass


class Look(_Command, frozen=True, tag="Look"):
    """The table as these viewers may see it. A resume needs only to be let in."""

    viewers: tuple[str, ...]
    entering: tuple[str, ...] = ()
    """Those among them who have to be let in."""
    snapshot: bool = True


class AuditSeats(_Command, frozen=True, tag="AuditSeats"):
    pass


class Cut(_Command, frozen=True, tag="Cut"):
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


class Act(Identified, frozen=True, tag="Act"):
    prompt_id: int
    action: Action


class Named(Identified, frozen=True):
    name: str

    def request(self) -> Request:
        """The name comes from the token, which may be renewed between two tries."""
        return Identified.request(msgspec.structs.replace(self, name=""))


class Sit(Named, frozen=True, tag="Sit"):
    buy_in: int
    seat: int = 0
    preferences: Preferences = Preferences()
    sealed_cut: bytes = b""


class JoinWaitlist(Named, frozen=True, tag="JoinWaitlist"):
    pass


class LeaveWaitlist(Identified, frozen=True, tag="LeaveWaitlist"):
    pass


class AddChips(Identified, frozen=True, tag="AddChips"):
    amount: int


class Leave(Identified, frozen=True, tag="Leave"):
    after_hand: bool = False


class SitOut(Identified, frozen=True, tag="SitOut"):
    pass


class SitIn(Identified, frozen=True, tag="SitIn"):
    pass


class SetPreferences(Identified, frozen=True, tag="SetPreferences"):
    preferences: Preferences


class ActInAdvance(Identified, frozen=True, tag="ActInAdvance"):
    seen_sequence: int
    advance: PreAction | None


class ShowCards(Identified, frozen=True, tag="ShowCards"):
    hand_number: int


class AdminCommand(Identified, frozen=True):
    """An admin's command."""

    reason: str


class Create(AdminCommand, frozen=True, tag="Create"):
    config: Config
    currency_decimals: int = 0


class Update(AdminCommand, frozen=True, tag="Update"):
    config: Config


class Pause(AdminCommand, frozen=True, tag="Pause"):
    pass


class Resume(AdminCommand, frozen=True, tag="Resume"):
    pass


class Close(AdminCommand, frozen=True, tag="Close"):
    pass


class Kick(AdminCommand, frozen=True, tag="Kick"):
    player_id: str


class Void(AdminCommand, frozen=True, tag="Void"):
    hand_number: int


class Invite(AdminCommand, frozen=True, tag="Invite"):
    player_id: str
    revoke: bool = False


class ListInvitations(_Command, frozen=True, tag="ListInvitations"):
    pass


class TournamentCommand(Identified, frozen=True):
    """A tournament's command. A refusal is not stored: the same direction may be sent again."""


class OpenForTournament(TournamentCommand, frozen=True, tag="OpenForTournament"):
    tournament_id: str
    config: Config


class SeatEntrant(TournamentCommand, frozen=True, tag="SeatEntrant"):
    player_id: str
    name: str
    seat: int
    stack: int


class UnseatEntrant(TournamentCommand, frozen=True, tag="UnseatEntrant"):
    player_id: str


class GiveChips(TournamentCommand, frozen=True, tag="GiveChips"):
    player_id: str
    chips: int


class PermitHand(TournamentCommand, frozen=True, tag="PermitHand"):
    hand_number: int
    stakes: Stakes
    last_two: bool


class CloseForTournament(TournamentCommand, frozen=True, tag="CloseForTournament"):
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
