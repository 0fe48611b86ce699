"""All that can change a table. The journal holds these, sealed, so they are a stored format."""

from typing import TypeAlias

from msgspec import Struct

from dealerd.fairness import Commitment, RevealedCut, Statement
from dealerd.poker.events import Event
from dealerd.poker.hand_setup import HandSetup
from dealerd.poker.positions import Lineup
from dealerd.poker.waits import PromptKind
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.state import (
    Departure,
    Intent,
    LeaveCause,
    Permit,
    Request,
    Seat,
    Status,
    Waiting,
)


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """An open prompt and its clock."""

    seat: int
    prompt_id: int
    kind: PromptKind
    started: float
    bank_starts: float
    deadline: float
    graced: bool = False


def prompt_id_for(sequence: int, seat: int) -> int:
    """A prompt's id says in which update it was issued, so its answer can be found later."""
    return sequence << 4 | seat


def issued_in(prompt_id: int) -> int:
    return prompt_id >> 4


def seat_prompted(prompt_id: int) -> int:
    return prompt_id & 15


class Advance(Struct, frozen=True):
    """An action chosen before the turn: call exactly this, or with None, check or fold."""

    call: int | None


class _Fact(Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    pass


class Configured(_Fact, frozen=True):
    config: Config


class StatusSet(_Fact, frozen=True):
    status: Status
    frozen: bool = False


class SeatSet(_Fact, frozen=True):
    seat: Seat


class SeatFreed(_Fact, frozen=True):
    seat: int
    cause: LeaveCause


class WaitlistSet(_Fact, frozen=True):
    waitlist: tuple[Waiting, ...]


class InvitationSet(_Fact, frozen=True):
    player_id: str
    invited: bool


class DepartureSet(_Fact, frozen=True):
    player_id: str
    departure: Departure | None


class CutFiled(_Fact, frozen=True):
    seat: int
    sealed_cut: bytes


class IntentOpened(_Fact, frozen=True):
    intent: Intent


class IntentClosed(_Fact, frozen=True):
    """The wallet has answered the oldest intent."""


class IntentRenamed(_Fact, frozen=True):
    """The oldest intent was refused for good under its id, and is to be tried under this one."""

    id: str


class Permitted(_Fact, frozen=True):
    permit: Permit


class HandBegan(_Fact, frozen=True):
    setup: HandSetup
    lineup: Lineup
    statement: Statement
    commitment: Commitment
    sealed_deck: bytes
    cut_deadline: float


class DeckCut(_Fact, frozen=True):
    cuts: tuple[RevealedCut, ...]


class CardsOpened(_Fact, frozen=True):
    """The dealer's answer for the current deck, from `position` on."""

    position: int
    cards: bytes
    salts: bytes


class DeckAdded(_Fact, frozen=True):
    commitment: Commitment
    sealed_deck: bytes


class Played(_Fact, frozen=True):
    events: tuple[Event, ...]


class TurnSet(_Fact, frozen=True):
    turn: Turn


class TurnEnded(_Fact, frozen=True):
    """With a request, the player answered. Otherwise the table decided."""

    seat: int
    prompt_id: int
    request: Request | None = None
    timed_out: bool = False


class AdvanceSet(_Fact, frozen=True):
    seat: int
    advance: Advance | None


class ShowAsked(_Fact, frozen=True):
    seat: int


class HandClosed(_Fact, frozen=True):
    """The outcome goes from the hand to the seats."""

    transaction_id: str = ""


Fact: TypeAlias = (
    Configured
    | StatusSet
    | SeatSet
    | SeatFreed
    | WaitlistSet
    | InvitationSet
    | DepartureSet
    | CutFiled
    | IntentOpened
    | IntentClosed
    | IntentRenamed
    | Permitted
    | HandBegan
    | DeckCut
    | CardsOpened
    | DeckAdded
    | Played
    | TurnSet
    | TurnEnded
    | AdvanceSet
    | ShowAsked
    | HandClosed
)
