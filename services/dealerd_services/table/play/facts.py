"""All that can change a table. The journal stores these, sealed."""

from typing import TypeAlias

from msgspec import field

from dealerd.fairness import Commitment, RevealedCut, Statement
from dealerd.fairness.pledges import Pledge
from dealerd.fairness.receipts import Receipt, ReceiptKey
from dealerd.poker.events import Event
from dealerd.poker.hand_setup import HandSetup
from dealerd.poker.own_mixes import MixTurn
from dealerd.poker.positions import Lineup
from dealerd.poker.waits import PromptKind
from dealerd.runtime.repeats import Request
from dealerd.runtime.stored import Stored
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.state import (
    Departure,
    Intent,
    LeaveCause,
    Permit,
    Schedule,
    Seat,
    Status,
    Waiting,
)


class Turn(Stored, frozen=True, array_like=True, gc=False):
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


class PreAction(Stored, frozen=True):
    """An action chosen before the turn: call exactly this, or with None, check or fold."""

    call: int | None


class _Fact(Stored, frozen=True, omit_defaults=True, gc=False):
    pass


class Configured(_Fact, frozen=True, tag="Configured"):
    config: Config


class StatusSet(_Fact, frozen=True, tag="StatusSet"):
    status: Status
    frozen: bool = False


class ScheduleSet(_Fact, frozen=True, tag="ScheduleSet"):
    """Since format 2."""

    schedule: Schedule


class SeatSet(_Fact, frozen=True, tag="SeatSet"):
    seat: Seat


class SeatFreed(_Fact, frozen=True, tag="SeatFreed"):
    seat: int
    cause: LeaveCause


class WaitlistSet(_Fact, frozen=True, tag="WaitlistSet"):
    waitlist: tuple[Waiting, ...]


class InvitationSet(_Fact, frozen=True, tag="InvitationSet"):
    player_id: str
    invited: bool


class DepartureSet(_Fact, frozen=True, tag="DepartureSet"):
    player_id: str
    departure: Departure | None


class CutFiled(_Fact, frozen=True, tag="CutFiled"):
    seat: int
    sealed_cut: bytes


class IntentOpened(_Fact, frozen=True, tag="IntentOpened"):
    intent: Intent


class IntentClosed(_Fact, frozen=True, tag="IntentClosed"):
    """The wallet has answered the oldest intent."""


class IntentRenamed(_Fact, frozen=True, tag="IntentRenamed"):
    """The oldest intent was refused for good under its id, and is to be tried under this one."""

    id: str


class Permitted(_Fact, frozen=True, tag="Permitted"):
    permit: Permit


class HandBegan(_Fact, frozen=True, tag="HandBegan"):
    setup: HandSetup
    lineup: Lineup
    statement: Statement
    commitment: Commitment
    sealed_deck: bytes
    cut_deadline: float
    pledge: Pledge | None = None
    receipt_key: ReceiptKey | None = None
    mix_turn: MixTurn | None = None


class CutRevealed(_Fact, frozen=True, tag="CutRevealed"):
    """Only for a cut that has to wait for others. `DeckCut` has them all."""

    seat: int
    cut: bytes
    next_sealed_cut: bytes


class DeckCut(_Fact, frozen=True, tag="DeckCut"):
    cuts: tuple[RevealedCut, ...]


class CardsOpened(_Fact, frozen=True, tag="CardsOpened"):
    """The dealer's answer for the current deck, from `position` on."""

    position: int
    cards: bytes
    salts: bytes


class DeckAdded(_Fact, frozen=True, tag="DeckAdded"):
    commitment: Commitment
    sealed_deck: bytes
    pledge: Pledge | None = None


class Played(_Fact, frozen=True, tag="Played"):
    events: tuple[Event, ...]


class TurnSet(_Fact, frozen=True, tag="TurnSet"):
    turn: Turn


class TurnEnded(_Fact, frozen=True, tag="TurnEnded"):
    """With a request, the player answered. Otherwise the table decided."""

    seat: int
    prompt_id: int
    request: Request | None = None
    timed_out: bool = False


class PreActionSet(_Fact, frozen=True, tag="AdvanceSet"):
    seat: int
    pre_action: PreAction | None = field(name="advance")


class ShowAsked(_Fact, frozen=True, tag="ShowAsked"):
    seat: int


class HandClosed(_Fact, frozen=True, tag="HandClosed"):
    """The outcome goes from the hand to the seats."""

    transaction_id: str = ""


class ReceiptSigned(_Fact, frozen=True, tag="ReceiptSigned"):
    """For the hand that was closed in the same step."""

    receipt: Receipt


class GenerationBegan(_Fact, frozen=True, tag="GenerationBegan"):
    """Steps after the last may have been told, and lost. No hand is in play."""

    generation: int


Fact: TypeAlias = (
    Configured
    | StatusSet
    | ScheduleSet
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
    | CutRevealed
    | DeckCut
    | CardsOpened
    | DeckAdded
    | Played
    | TurnSet
    | TurnEnded
    | PreActionSet
    | ShowAsked
    | HandClosed
    | ReceiptSigned
    | GenerationBegan
)

Choice: TypeAlias = PreActionSet | ShowAsked
"""What a player decides for later, in private."""

QuietFact: TypeAlias = Choice | CutRevealed
"""What the other players must not notice, or need not, even by an empty update."""
