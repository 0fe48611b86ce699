"""A player's commands about their seat. Each is judged whole before it records a fact."""

from typing import Final

from msgspec import UNSET

from dealerd.runtime.errors import InvalidArgument
from dealerd_services.table.play import asking, commands, facts, hours, money
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands.withheld import check_not_withheld, is_withheld
from dealerd_services.table.play.state import HostedTable, LeaveCause, Seat, SeatStatus, Waiting
from dealerd_services.table.play.step import Step
from dealerd_services.table.play.upkeep import start_leaving
from dealerd_services.table.refusals import (
    AlreadyLeaving,
    AlreadySeated,
    ListFull,
    NotInvited,
    NotSeated,
    SeatIsFree,
    SeatTaken,
    TableFull,
    WrongKindOfTable,
)

_LONGEST_WAITLIST: Final = 100
_LEAVING: Final = "you are leaving this table: sit down again once you have left"


def sit(step: Step, command: commands.Sit) -> None:
    """The answer follows the wallet's."""
    table = step.table
    _check_welcome(table, command.caller)
    held = table.seat_of(command.caller)
    if held is not None and held.withdrawn:
        raise AlreadyLeaving(_LEAVING)
    if held is not None and not held.held_until:
        raise AlreadySeated(f"you have seat {held.number} already", seat=held.number)
    if held is None and not table.free_seats():
        _point_to_twin(step)
    number = held.number if held else choose_seat(table, command.seat)
    if command.seat not in (0, number):
        raise SeatTaken(f"seat {number} is the one held for you", seat=number)

    smallest, largest = table.config.min_buy_in, table.config.max_buy_in or None
    departure = table.departures.get(command.caller)
    if departure is not None and step.now < departure.until:
        smallest = max(smallest, departure.chips)
        largest = largest and max(largest, departure.chips)
    money.check_purchase(table, command.buy_in, smallest, largest)

    seat = Seat(
        number,
        command.caller,
        command.name,
        SeatStatus.RESERVED,
        step.sequence,
        preferences=command.preferences,
        time_bank=table.config.timing.time_bank,
        question=held.question if held else None,
    )
    step.record(facts.SeatSet(seat))
    if command.sealed_cut:
        step.record(facts.CutFiled(number, command.sealed_cut))
    money.buy(step, seat, command.buy_in, command.request())


def _point_to_twin(step: Step) -> None:
    table, other = step.table, step.loaded.table_with_room
    if (table.template_id or table.config.opening.max_tables) and other not in ("", table.id):
        message = f"every seat is taken: sit at {other}, or join the waiting list"
        raise TableFull(message, table_id=other)


def choose_seat(table: HostedTable, wanted: int) -> int:
    free = table.free_seats()
    if wanted > table.config.seats:
        raise InvalidArgument(f"the seats are 1 to {table.config.seats}", field="seat")
    if not free:
        raise TableFull("every seat is taken: join the waiting list")
    if wanted and wanted not in free:
        choices = ", ".join(map(str, free))
        raise SeatTaken(f"seat {wanted} is taken; these are free: {choices}", free=choices)
    return wanted or free[0]


def add_chips(step: Step, command: commands.AddChips) -> None:
    """The answer follows the wallet's."""
    table = step.table
    check_cash_table(table)
    seat = _staying_seat(table, command.caller)
    chips = seat.stack
    hand = step.loaded.hand
    if hand is not None and seat.number in hand.players:
        player = hand.engine.players[seat.number]
        if player.folded:
            chips = player.chips
    chips += seat.pending + seat.buying
    smallest = 1 if chips else table.config.min_buy_in
    largest = table.config.max_buy_in - chips if table.config.max_buy_in else None
    money.check_purchase(table, command.amount, smallest, largest)
    money.buy(step, seat, command.amount, command.request())


def leave(step: Step, command: commands.Leave) -> Answer:
    check_cash_table(step.table)
    seat = seat_to_give_up(step.table, command.caller)
    after_hand = command.after_hand or is_withheld(step, command)
    start_leaving(step, seat, LeaveCause.LEFT, absent=seat.absent or not after_hand)
    return step.done()


def sit_out(step: Step, command: commands.SitOut) -> Answer:
    step.change_seat(_staying_seat(step.table, command.caller), status=SeatStatus.SITTING_OUT)
    return step.done()


def sit_in(step: Step, command: commands.SitIn) -> Answer:
    seat = _staying_seat(step.table, command.caller)
    asking.take_agreement(
        step, seat, None if command.seen_sequence is UNSET else command.seen_sequence
    )
    step.change_seat(seat, status=SeatStatus.PLAYING, absent=False, timeouts=0, question=None)
    return step.done()


def set_preferences(step: Step, command: commands.SetPreferences) -> Answer:
    check_not_withheld(step, command)
    step.change_seat(seat_of(step.table, command.caller), preferences=command.preferences)
    return step.done()


def join_waitlist(step: Step, command: commands.JoinWaitlist) -> Answer:
    table = step.table
    _check_welcome(table, command.caller)
    if (seat := table.seat_of(command.caller)) is not None:
        raise AlreadySeated(f"you have seat {seat.number} already", seat=seat.number)
    if table.free_seats():
        raise SeatIsFree("a seat is free: sit down")
    if all(waiting.player_id != command.caller for waiting in table.waitlist):
        if len(table.waitlist) >= _LONGEST_WAITLIST:
            raise ListFull("the waiting list is full", limit=_LONGEST_WAITLIST)
        step.record(facts.WaitlistSet((*table.waitlist, Waiting(command.caller, command.name))))
    return step.done()


def leave_waitlist(step: Step, command: commands.LeaveWaitlist) -> Answer:
    stop_waiting(step, command.caller, LeaveCause.LEFT)
    return step.done()


def stop_waiting(step: Step, player_id: str, cause: LeaveCause) -> None:
    table = step.table
    others = tuple(waiting for waiting in table.waitlist if waiting.player_id != player_id)
    if others != table.waitlist:
        step.record(facts.WaitlistSet(others))
    seat = table.seat_of(player_id)
    if seat is not None and seat.held_until:
        step.record(facts.SeatFreed(seat.number, cause))


def seat_of(table: HostedTable, player_id: str) -> Seat:
    """The player's seat, once it is paid for."""
    seat = table.seat_of(player_id)
    if seat is None or seat.status is SeatStatus.RESERVED:
        raise NotSeated(f"{player_id} has no seat at {table.id}")
    return seat


def seat_to_give_up(table: HostedTable, player_id: str) -> Seat:
    """The player's seat, also while its buy-in is on its way."""
    seat = table.seat_of(player_id)
    return seat if seat is not None and seat.awaits_buy_in else seat_of(table, player_id)


def check_cash_table(table: HostedTable) -> None:
    if table.tournament_id:
        raise WrongKindOfTable(f"the tournament {table.tournament_id} runs this table")


def check_not_ending(table: HostedTable) -> None:
    if table.is_ending:
        raise hours.closed(table)


def _staying_seat(table: HostedTable, player_id: str) -> Seat:
    seat = seat_of(table, player_id)
    if seat.status is SeatStatus.LEAVING:
        raise AlreadyLeaving(_LEAVING)
    return seat


def _check_welcome(table: HostedTable, player_id: str) -> None:
    check_cash_table(table)
    check_not_ending(table)
    if not table.admits(player_id):
        raise NotInvited(f"the table {table.id} is by invitation only")
