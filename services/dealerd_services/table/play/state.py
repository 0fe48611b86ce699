"""What a table is between hands. This is stored, as its checkpoint."""

from enum import StrEnum

from msgspec import UNSET, UnsetType, field

from dealerd.poker.own_mixes import MixGame, MixTurn
from dealerd.poker.positions import Debt, Positions
from dealerd.runtime.amounts import Units
from dealerd.runtime.repeats import Request
from dealerd.runtime.stored import Stored
from dealerd_services.table.play.config import Config


class Status(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    CLOSING = "closing"
    CLOSED = "closed"


class SeatStatus(StrEnum):
    RESERVED = "reserved"
    PLAYING = "playing"
    SITTING_OUT = "sitting_out"
    LEAVING = "leaving"


class LeaveCause(StrEnum):
    LEFT = "left"
    ABSENT = "absent"
    KICKED = "kicked"
    TABLE_CLOSED = "table_closed"
    BUY_IN_REFUSED = "buy_in_refused"
    TOURNAMENT = "tournament"


class Preferences(Stored, frozen=True, omit_defaults=True, gc=False):
    wait_for_big_blind: bool = False
    straddle: bool = False
    always_show: bool = False
    top_up_to: int = 0
    button_straddle: bool = False
    """Since format 2, as is the next."""
    restraddle_up_to: int = 0


class Question(Stored, frozen=True):
    """A player has yet to agree to the table's terms (C8). Since format 2."""

    sequence: int
    """The update in which they were last asked."""
    agreed: Config
    """The last settings whose terms they had agreed to."""


class Seat(Stored, frozen=True, omit_defaults=True, gc=False):
    number: int
    player_id: str
    name: str
    status: SeatStatus
    since: int
    """The update in which it was taken."""
    stack: int = 0
    """During a hand, what it was at the start."""
    pending: int = 0
    """Paid for during a hand, and added when that ends (C1)."""
    buying: int = 0
    """Asked of the wallet, which has not answered."""
    cashing_out: bool = False
    leave_cause: LeaveCause = LeaveCause.LEFT
    debt: Debt = Debt.NEWCOMER
    preferences: Preferences = Preferences()
    time_bank: float = 0
    timeouts: int = 0
    """In a row."""
    absent: bool = False
    """The table decides for the seat at once (G6)."""
    idle_since: float = 0
    held_until: float = 0
    withdrawn: bool = False
    """It was given up before the wallet had answered its `Sit`. Since format 2."""
    chosen_game: MixGame | None = None
    """For its turns in dealer's choice (V9). It is public. Since format 2."""
    question: Question | None = None

    @property
    def is_seated(self) -> bool:
        """Whether the player has paid for the seat, or it is held for them."""
        if self.status is SeatStatus.RESERVED:
            return bool(self.held_until)
        return not self.withdrawn

    @property
    def awaits_buy_in(self) -> bool:
        """Whether its player's `Sit` is waiting for the wallet."""
        return self.status is SeatStatus.RESERVED and not self.held_until

    @property
    def sitting(self) -> str:
        """Names this sitting's account in the ledger."""
        return f"{self.since}.{self.number}"


class Waiting(Stored, frozen=True):
    player_id: str
    name: str
    question: Question | UnsetType = UNSET
    """It goes with them to their seat. Since format 2."""


class Departure(Stored, frozen=True):
    """Until then, the player must bring back as many chips."""

    chips: int
    until: float


class IntentKind(StrEnum):
    BUY_IN = "buy-in"
    HAND = "hand"
    CASH_OUT = "cash-out"


class SeatGain(Stored, frozen=True, array_like=True, gc=False):
    """What one seat's account gains."""

    player_id: str
    sitting: str
    amount: int


class Intent(Stored, frozen=True, omit_defaults=True):
    """A transaction that is journaled, and that the wallet has yet to answer."""

    id: str
    kind: IntentKind
    stakes: tuple[SeatGain, ...]
    time: float
    seat: int = 0
    rake: int = 0
    request: Request | None = None
    """The command that waits for the answer."""
    rake_shares: dict[str, int] | None = None
    """By player id, from format 2 on."""


class Permit(Stored, frozen=True):
    """A tournament's leave to deal one hand."""

    hand_number: int
    last_two: bool


class Schedule(Stored, frozen=True, omit_defaults=True):
    """What a cash table will do by itself (C10, C11). Since format 2."""

    due: float = 0
    """When it next opens or closes, if that is known."""
    dormant: bool = False
    """It is closed or closing, and will open again without an admin."""
    paused: bool = False
    """It will open as paused."""


class HostedTable(Stored, omit_defaults=True):
    id: str
    config: Config
    tournament_id: str = ""
    currency_decimals: int = 0
    status: Status = Status.OPEN
    frozen: bool = False
    seats: dict[int, Seat] = field(default_factory=dict)
    sealed_cuts: dict[int, bytes] = field(default_factory=dict)
    waitlist: tuple[Waiting, ...] = ()
    invited: set[str] = field(default_factory=set)
    departures: dict[str, Departure] = field(default_factory=dict)
    intents: list[Intent] = field(default_factory=list)
    positions: Positions = Positions()
    permit: Permit | None = None
    last_hand: int = 0
    """The number of the last hand that started."""
    hands_ended: int = 0
    hands_played: int = 0
    """Without the voids, which don't move a mix on."""
    average_pot: int = 0
    last_receipt: bytes = b""
    """The hash of the head of its chain."""
    generation: int = 0
    mix_turn: MixTurn | None = None
    """Of the last hand played, in a mix of the table's own. Since format 2."""
    mix_button: int = 0
    """The last button of that mix, whichever game had it."""
    schedule: Schedule = Schedule()
    template_id: str = ""
    """Set in a twin. Since format 2."""
    bomb_pot_button: int = 0
    """Of the last bomb pot played (C7). Since format 2."""

    @property
    def units(self) -> Units:
        return Units(self.config.currency, self.currency_decimals)

    def seat_of(self, player_id: str) -> Seat | None:
        for seat in self.seats.values():
            if seat.player_id == player_id:
                return seat
        return None

    def free_seats(self) -> list[int]:
        return [number for number in range(1, self.config.seats + 1) if number not in self.seats]

    def seated(self) -> list[str]:
        return [seat.player_id for seat in self.seats.values() if seat.is_seated]

    def waiting_or_in_seats(self) -> list[str]:
        """Also those who have yet to pay for their seat."""
        waiting = [each.player_id for each in self.waitlist]
        return waiting + [seat.player_id for seat in self.seats.values()]

    def owing_blinds(self) -> frozenset[int]:
        """The seats that must post or wait to be dealt in. None does until blinds were posted."""
        if not (self.positions.big_blind and self.config.currency):
            return frozenset()
        return frozenset(n for n, seat in self.seats.items() if seat.debt is not Debt.NONE)

    def admits(self, player_id: str) -> bool:
        if not self.config.invitation_only or player_id in self.invited:
            return True
        return self.seat_of(player_id) is not None

    def admitted(self) -> tuple[str, ...] | None:
        """All the players that it admits. None if it is open to everyone."""
        if not self.config.invitation_only:
            return None
        return tuple(sorted(self.invited.union(seat.player_id for seat in self.seats.values())))

    @property
    def is_ending(self) -> bool:
        return self.status in (Status.CLOSING, Status.CLOSED)

    @property
    def opens_at(self) -> float:
        return self.schedule.due if self.schedule.dormant else 0

    @property
    def closes_at(self) -> float:
        return 0 if self.schedule.dormant else self.schedule.due

    @property
    def changes_by_itself(self) -> bool:
        """Whether it waits for its hours, or is an open twin."""
        return bool(self.schedule.due or (self.template_id and not self.is_ending))

    @property
    def is_busy(self) -> bool:
        """Whether something may happen without a command, so that a new owner must load it."""
        if self.seats or self.intents or self.frozen:
            return True
        return self.status is Status.CLOSING or self.changes_by_itself
