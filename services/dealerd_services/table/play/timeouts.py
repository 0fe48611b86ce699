"""The clock of a turn: when it has run out, and what the table then does (G6)."""

from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace

from dealerd.poker.waits import PromptKind
from dealerd_services.table.play import facts, showing
from dealerd_services.table.play.facts import Turn
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.state import Seat, SeatStatus
from dealerd_services.table.play.step import Step

LONGEST_WEB_WAIT_SECONDS: Final = 600
"""For one outage of the web service, and for one decision through any number of them."""

_TIMEOUTS_TO_SIT_OUT: Final = 2
_THE_CUT: Final = 0
_TO_SHOW: Final = PromptKind.SHOW


def restart_clocks(step: Step) -> None:
    """Nobody is timed out for the time in which the table was away."""
    hand = step.loaded.hand
    if hand is not None:
        hand.cut_deadline = step.now + step.table.config.timing.cut
        for turn in list(hand.turns.values()):
            start_clock(step, turn.seat, turn.prompt_id, turn.kind)


def start_clock(step: Step, seat: int, prompt_id: int, kind: PromptKind) -> None:
    sitting, seconds = step.table.seats[seat], step.table.config.timing.action
    if sitting.question:  # C8
        seconds = max(seconds, sitting.question.agreed.timing.action)
    bank_starts = step.now + seconds
    deadline = bank_starts + (0 if kind is _TO_SHOW else sitting.time_bank)  # S6
    step.record(facts.TurnSet(Turn(seat, prompt_id, kind, step.now, bank_starts, deadline)))


async def has_run_out(step: Step, seat: Seat, turn: Turn, presence: PresencePort) -> bool:
    """Whether the turn is over. After an outage or a disconnect, its clock is extended instead."""
    if step.now < turn.deadline:
        return False
    if _gets_more_time(step, presence, turn.started, turn.prompt_id, [seat.number]):
        start_clock(step, turn.seat, turn.prompt_id, turn.kind)
        return False
    grace = step.table.config.timing.disconnect_grace
    if seat.question:  # C8
        grace = max(grace, seat.question.agreed.timing.disconnect_grace)
    if turn.graced or not grace or await presence.is_connected(step.table.id, seat.player_id):
        return True
    step.record(facts.TurnSet(replace(turn, deadline=step.now + grace, graced=True)))
    return False


def has_cut_run_out(step: Step, presence: PresencePort) -> bool:
    """Whether to deal without the missing cuts. After an outage, they get more time instead."""
    hand, seconds = step.hand, step.table.config.timing.cut
    if step.now < hand.cut_deadline:
        return False
    missing = hand.cutters.difference(hand.reveals)
    if _gets_more_time(step, presence, hand.cut_deadline - seconds, _THE_CUT, missing):
        hand.cut_deadline = step.now + seconds
        return False
    return True


def _gets_more_time(
    step: Step, presence: PresencePort, since: float, prompt_id: int, seats: Iterable[int]
) -> bool:
    if presence.outage_since(since):
        return True
    hand = step.hand
    if not any(presence.web_outage_since(since, step.table, hand.players[n]) for n in seats):
        return False
    return step.now < hand.web_waits.setdefault(prompt_id, step.now) + LONGEST_WEB_WAIT_SECONDS


def was_cut_off(step: Step, seat: Seat, since: float, presence: PresencePort) -> bool:
    """Whether an outage of ours may have kept the seat's player away at any moment since then."""
    return presence.outage_since(since) or presence.web_outage_since(
        since, step.table, seat.player_id
    )


def take_answer(step: Step, turn: Turn, presence: PresencePort) -> None:
    """The player has acted in time. A turn that met an outage uses none of their time bank."""
    seat = step.table.seats[turn.seat]
    used = step.now - turn.bank_starts
    if (
        used > 0
        and turn.kind is not _TO_SHOW
        and not was_cut_off(step, seat, turn.started, presence)
    ):
        step.change_seat(seat, time_bank=max(0.0, seat.time_bank - used), timeouts=0)
    elif seat.timeouts:
        step.change_seat(seat, timeouts=0)


def time_out(step: Step, seat: Seat, turn: Turn) -> None:
    engine = step.hand.engine
    step.record(facts.TurnEnded(turn.seat, turn.prompt_id, timed_out=True))
    step.record_play(engine.act(turn.seat, showing.default_action(step, turn.seat, turn.kind)))
    if turn.kind is _TO_SHOW:  # S6: a client that does not know this prompt loses nothing by it.
        return
    seat = step.change_seat(seat, time_bank=0, timeouts=seat.timeouts + 1)
    if seat.timeouts >= _TIMEOUTS_TO_SIT_OUT:
        status = SeatStatus.SITTING_OUT if seat.status is SeatStatus.PLAYING else seat.status
        step.change_seat(seat, status=status, absent=True)
