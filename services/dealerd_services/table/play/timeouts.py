"""The clock of a turn: when it has run out, and what the table then does (G6)."""

from typing import Final

from msgspec.structs import replace

from dealerd.poker.waits import PromptKind
from dealerd_services.table.play import facts
from dealerd_services.table.play.facts import Turn
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.state import Seat, SeatStatus
from dealerd_services.table.play.step import Step

_TIMEOUTS_TO_SIT_OUT: Final = 2


def restart_clocks(step: Step) -> None:
    """Nobody is timed out for the time in which the table was away."""
    hand = step.loaded.hand
    if hand is not None:
        hand.cut_deadline = step.now + step.table.config.timing.cut
        for turn in list(hand.turns.values()):
            start_clock(step, turn.seat, turn.prompt_id, turn.kind)


def start_clock(step: Step, seat: int, prompt_id: int, kind: PromptKind) -> None:
    bank_starts = step.now + step.table.config.timing.action
    deadline = bank_starts + step.table.seats[seat].time_bank
    step.record(facts.TurnSet(Turn(seat, prompt_id, kind, step.now, bank_starts, deadline)))


async def has_run_out(step: Step, seat: Seat, turn: Turn, presence: PresencePort) -> bool:
    """Whether the turn is over. After an outage or a disconnect, its clock is extended instead."""
    if step.now < turn.deadline:
        return False
    if presence.outage_since(turn.started):
        start_clock(step, turn.seat, turn.prompt_id, turn.kind)
        return False
    grace = step.table.config.timing.disconnect_grace
    if turn.graced or not grace or await presence.is_connected(step.table.id, seat.player_id):
        return True
    step.record(facts.TurnSet(replace(turn, deadline=step.now + grace, graced=True)))
    return False


def time_out(step: Step, seat: Seat, turn: Turn) -> None:
    engine = step.hand.engine
    step.record(facts.TurnEnded(turn.seat, turn.prompt_id, timed_out=True))
    step.record_play(engine.act(turn.seat, engine.default_action(turn.seat)))
    seat = step.change_seat(seat, time_bank=0, timeouts=seat.timeouts + 1)
    if seat.timeouts >= _TIMEOUTS_TO_SIT_OUT:
        status = SeatStatus.SITTING_OUT if seat.status is SeatStatus.PLAYING else seat.status
        step.change_seat(seat, status=status, absent=True)
