"""What happens to seats without a command: cash-outs, top-ups, absences, the queue, closing."""

import math
from typing import Final

from msgspec.structs import replace

from dealerd_services.table import formats
from dealerd_services.table.play import facts, hours, money, timeouts
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.state import LeaveCause, Seat, SeatStatus, Status
from dealerd_services.table.play.step import Step

_COMING_BACK_SECONDS: Final = 20


def tidy(step: Step, presence: PresencePort) -> None:
    table, hand = step.table, step.loaded.hand
    if table.tournament_id:
        step.loaded.tidy_at = math.inf
        return
    hours.keep(step)
    if table.is_ending and table.waitlist:
        step.record(facts.WaitlistSet(()))
    for seat in list(table.seats.values()):
        if hand is None or seat.number not in hand.players:
            _tidy_seat(step, _excuse(step, seat, presence))
    _hold_seats(step)
    if table.status is Status.CLOSING and not table.seats and not table.intents:
        step.record(facts.StatusSet(Status.CLOSED))

    in_hand = hand.players if hand else ()
    waiting = [seat for seat in table.seats.values() if seat.number not in in_hand]
    step.loaded.tidy_at = min([hours.next_look(table, step.now), *(_due(step, s) for s in waiting)])


def start_leaving(step: Step, seat: Seat, cause: LeaveCause, *, absent: bool) -> None:
    if seat.status is SeatStatus.LEAVING:
        cause = seat.leave_cause
    leaving = step.change_seat(
        seat, status=SeatStatus.LEAVING, leave_cause=cause, absent=absent, question=None
    )
    # In an older format the `Sit` gets the wallet's answer, and the seat is paid out as any other.
    if seat.awaits_buy_in and step.format >= formats.WITHDRAWN_SITS:
        money.withdraw_sit(step, leaving)


def _due(step: Step, seat: Seat) -> float:
    if seat.held_until:
        return seat.held_until
    if seat.idle_since and seat.status is not SeatStatus.LEAVING:
        return seat.idle_since + step.table.config.timing.absence
    return math.inf


def _excuse(step: Step, seat: Seat, presence: PresencePort) -> Seat:
    """A seat is not lost to absence until its player has had time to come back from an outage."""
    if step.now < _due(step, seat):
        return seat
    timing = step.table.config.timing
    seconds = min(_COMING_BACK_SECONDS, timing.seat_hold if seat.held_until else timing.absence)
    if not timeouts.was_cut_off(step, seat, step.now - seconds, presence):
        return seat
    if seat.held_until:
        return step.change_seat(seat, held_until=step.now + seconds)
    return step.change_seat(seat, idle_since=step.now + seconds - timing.absence)


def _tidy_seat(step: Step, seat: Seat) -> None:
    table = step.table
    if seat.status is SeatStatus.RESERVED:
        if seat.held_until and table.is_ending:
            step.record(facts.SeatFreed(seat.number, LeaveCause.TABLE_CLOSED))
        elif step.now >= _due(step, seat):
            step.record(facts.SeatFreed(seat.number, LeaveCause.ABSENT))
        return

    if seat.status is not SeatStatus.LEAVING:
        idle = seat.status is SeatStatus.SITTING_OUT or not seat.stack
        if idle != bool(seat.idle_since):
            seat = step.change_seat(seat, idle_since=step.now if idle else 0)
        if table.is_ending:
            start_leaving(step, seat, LeaveCause.TABLE_CLOSED, absent=True)
        elif seat.idle_since and step.now >= _due(step, seat):
            start_leaving(step, seat, LeaveCause.ABSENT, absent=True)
        seat = table.seats[seat.number]

    if seat.buying:
        return
    if seat.status is SeatStatus.LEAVING and not seat.cashing_out:
        money.cash_out(step, seat)
    elif seat.status is SeatStatus.PLAYING and seat.preferences.top_up_to:
        _top_up(step, seat)


def _top_up(step: Step, seat: Seat) -> None:
    config = step.table.config
    target = min(seat.preferences.top_up_to, config.max_buy_in or seat.preferences.top_up_to)
    if not seat.stack:
        target = max(target, config.min_buy_in)
    if 0 < target - seat.stack <= money.room_for_chips(step.table):
        money.buy(step, seat, target - seat.stack, None)


def _hold_seats(step: Step) -> None:
    table = step.table
    while table.waitlist and (free := table.free_seats()):
        first = table.waitlist[0]
        step.record(facts.WaitlistSet(table.waitlist[1:]))
        until = step.now + table.config.timing.seat_hold
        held = Seat(
            free[0],
            first.player_id,
            first.name,
            SeatStatus.RESERVED,
            step.sequence,
            held_until=until,
            question=replace(first.question, sequence=step.sequence) if first.question else None,
        )
        step.record(facts.SeatSet(held))
        if held.question:
            step.terms_events += ("asked",)
