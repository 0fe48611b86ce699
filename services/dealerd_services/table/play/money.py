"""Buy-ins and cash-outs: the intents that a table journals, and what the wallet's answers do."""

from typing import Final

from msgspec.structs import replace

from dealerd.runtime.errors import Refused
from dealerd.runtime.ledger import may_be_booked
from dealerd.runtime.repeats import Request
from dealerd_services.table.play import facts
from dealerd_services.table.play.config import MOST_CHIPS
from dealerd_services.table.play.state import (
    Departure,
    HostedTable,
    Intent,
    IntentKind,
    LeaveCause,
    Seat,
    SeatGain,
    SeatStatus,
)
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import BadBuyIn, SitWithdrawn, TableBusy

_MOST_INTENTS: Final = 64


def room_for_chips(table: HostedTable) -> int:
    return MOST_CHIPS - sum(
        seat.stack + seat.pending + seat.buying for seat in table.seats.values()
    )


def check_purchase(table: HostedTable, amount: int, smallest: int, largest: int | None) -> None:
    if len(table.intents) >= _MOST_INTENTS:
        raise TableBusy("the wallet is behind: repeat the call in a moment")
    room = room_for_chips(table)
    largest = room if largest is None else min(largest, room)
    units = table.units
    if largest < smallest:
        full = "the stack is as large as this table allows (rule C1)"
        raise BadBuyIn(full, amount=amount, largest=0, **units.metadata)
    if not smallest <= amount <= largest:
        legal = f"from {units.number(smallest)} to {units.money(largest)}"
        if largest == room and amount < smallest:
            legal = f"at least {units.money(smallest)}"
        raise BadBuyIn(
            f"buy {legal}, not {units.money(amount)} (rule C1)",
            amount=amount,
            smallest=smallest,
            largest=largest,
            **units.metadata,
        )


def buy(step: Step, seat: Seat, amount: int, request: Request | None) -> None:
    step.change_seat(seat, buying=seat.buying + amount)
    # One step can hold a seat's own purchase and its automatic one.
    serial = f"{step.sequence}.{len(step.facts)}"
    _open(step, IntentKind.BUY_IN, f"{seat.sitting}/{serial}", seat, amount, request)


def cash_out(step: Step, seat: Seat) -> None:
    """The seat must be in no hand, with no purchase open."""
    if not seat.stack:
        step.record(facts.SeatFreed(seat.number, seat.leave_cause))
        return
    step.change_seat(seat, cashing_out=True)
    # A rewind may have lost a cash-out of this very sitting, for another amount.
    name = f"{seat.sitting}/{step.sequence}" if step.table.generation else seat.sitting
    _open(step, IntentKind.CASH_OUT, name, seat, -seat.stack)
    window = step.table.config.timing.return_window
    if window and not seat.withdrawn:
        step.record(facts.DepartureSet(seat.player_id, Departure(seat.stack, step.now + window)))


def withdraw_sit(step: Step, seat: Seat) -> None:
    """Answer the seat's `Sit` now. Its buy-in may be booked, and so is posted and paid back."""
    step.change_seat(seat, withdrawn=True)
    withdrawn = SitWithdrawn("the seat was given up before it was paid for: the buy-in returns")
    for intent in step.table.intents:
        if intent.request is not None and intent.stakes[0].sitting == seat.sitting:
            step.answers.append((intent.request, withdrawn))


def _open(
    step: Step, kind: IntentKind, name: str, seat: Seat, gain: int, request: Request | None = None
) -> None:
    stakes = (SeatGain(seat.player_id, seat.sitting, gain),)
    intent = Intent(
        f"{kind}/{step.table.id}/{name}", kind, stakes, step.now, seat.number, request=request
    )
    step.record(facts.IntentOpened(intent))


def is_given_up(intent: Intent, refusal: Refused) -> bool:
    """Whether a refused transaction can be forgotten. Any other refusal freezes the table."""
    return intent.kind is IntentKind.BUY_IN and not may_be_booked(refusal)


def take_answer(step: Step, refusal: Refused | None) -> None:
    """Act on the wallet's answer to the oldest intent."""
    intent = step.table.intents[0]
    if refusal is not None and not is_given_up(intent, refusal):
        # The ledger keeps a refusal for good, so another try needs another id.
        if not may_be_booked(refusal):
            retry = f"{intent.id.partition('#')[0]}#{step.sequence}"
            step.record(facts.IntentRenamed(retry))
        step.record(facts.StatusSet(step.table.status, frozen=True))
        return

    step.record(facts.IntentClosed())
    if intent.kind is IntentKind.HAND:
        return
    seat = step.table.seats[intent.seat]
    if intent.kind is IntentKind.CASH_OUT:
        step.record(facts.SeatFreed(seat.number, seat.leave_cause))
    elif refusal is None:
        _credit(step, seat, intent.stakes[0].amount)
    else:
        _give_up(step, seat, intent)
    if intent.request is not None and not seat.withdrawn:
        answer = step.done(seat=seat.number) if refusal is None else refusal
        step.answers.append((intent.request, answer))


def _credit(step: Step, seat: Seat, amount: int) -> None:
    buying = seat.buying - amount
    hand = step.loaded.hand
    if seat.status is SeatStatus.RESERVED:
        status = SeatStatus.SITTING_OUT if seat.question else SeatStatus.PLAYING
        step.change_seat(seat, status=status, stack=amount, buying=buying)
        if seat.player_id in step.table.departures:
            step.record(facts.DepartureSet(seat.player_id, None))
    elif hand is not None and seat.number in hand.players:
        step.change_seat(seat, pending=seat.pending + amount, buying=buying)
    else:
        step.change_seat(seat, stack=seat.stack + amount, buying=buying)


def _give_up(step: Step, seat: Seat, intent: Intent) -> None:
    if seat.status is SeatStatus.RESERVED:
        step.record(facts.SeatFreed(seat.number, LeaveCause.BUY_IN_REFUSED))
        return
    seat = step.change_seat(seat, buying=seat.buying - intent.stakes[0].amount)
    if intent.request is None:
        step.change_seat(seat, preferences=replace(seat.preferences, top_up_to=0))


def expected_balances(table: HostedTable) -> dict[str, int]:
    """What each sitting's account holds once every open intent is booked."""
    return {
        seat.sitting: 0 if seat.cashing_out else seat.stack + seat.pending + seat.buying
        for seat in table.seats.values()
    }
