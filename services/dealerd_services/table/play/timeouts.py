"""Prompts and their clocks: who is asked, their answers, and deciding for those who don't."""

from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace

from dealerd.poker import actions
from dealerd.poker.refusals import RuleRefusal
from dealerd.poker.waits import Prompt, PromptKind
from dealerd_services.table.metrics import TIMEOUTS
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.apply import change_seat, record, record_play
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.commands.seats import seat_of
from dealerd_services.table.play.facts import Turn
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.state import Seat, SeatStatus
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import OutOfTurn, PromptEnded, WrongHand, refused_by_rule

_TIMEOUTS_TO_SIT_OUT: Final = 2


def act(step: Step, command: commands.Act) -> Answer:
    hand = step.loaded.hand
    turn = hand.turns.get(facts.seat_prompted(command.prompt_id)) if hand else None
    if hand is None or turn is None or turn.prompt_id != command.prompt_id:
        raise PromptEnded(f"prompt {command.prompt_id} is not open: answer your latest one")
    if hand.players[turn.seat] != command.caller:
        raise OutOfTurn(f"prompt {command.prompt_id} is for seat {turn.seat}, which is not yours")
    try:
        events = hand.engine.act(turn.seat, command.action)
    except RuleRefusal as refusal:
        raise refused_by_rule(refusal) from None

    record(step, facts.TurnEnded(turn.seat, turn.prompt_id, command.request()))
    record_play(step, events)
    seat = step.table.seats[turn.seat]
    if seat.timeouts or step.now > turn.bank_starts:
        bank = max(0.0, seat.time_bank - max(0.0, step.now - turn.bank_starts))
        change_seat(step, seat, time_bank=bank, timeouts=0)
    return Answer(step.sequence)


def act_in_advance(step: Step, command: commands.ActInAdvance) -> Answer:
    seat = seat_of(step.table, command.caller)
    hand = _hand_of(step, seat)
    if command.seen_sequence < hand.round_sequence:
        raise WrongHand("that betting round is over: choose again")
    record(step, facts.PreActionSet(seat.number, command.advance))
    return step.done()


def show_cards(step: Step, command: commands.ShowCards) -> Answer:
    seat = seat_of(step.table, command.caller)
    hand = _hand_of(step, seat)
    if command.hand_number != hand.number:
        raise WrongHand(f"the hand in play is {hand.number}", hand_number=hand.number)
    if seat.number not in hand.showing:
        record(step, facts.ShowAsked(seat.number))
    return step.done()


def _hand_of(step: Step, seat: Seat) -> LiveHand:
    hand = step.loaded.hand
    if hand is None or seat.number not in hand.players or hand.engine.players[seat.number].folded:
        raise WrongHand("you are in no hand")
    return hand


async def attend(step: Step, prompts: Sequence[Prompt], presence: PresencePort) -> bool:
    """Decide for one seat that is not to be waited for, or else see that all are prompted.

    True if the hand has moved on.
    """
    hand = step.hand
    for prompt in prompts:
        seat = step.table.seats[prompt.seat]
        turn = hand.turns.get(prompt.seat)
        action = _chosen_in_advance(step, prompt) if hand.advance else None
        if action is None and seat.absent:
            action = hand.engine.default_action(seat.number)
        if action is not None:
            if turn is not None:
                record(step, facts.TurnEnded(turn.seat, turn.prompt_id))
            record_play(step, hand.engine.act(seat.number, action))
            return True
        if turn and step.now >= turn.deadline and await _has_run_out(step, seat, turn, presence):
            _time_out(step, seat, turn)
            return True

    for prompt in prompts:
        if prompt.seat not in hand.turns:
            prompt_id = facts.prompt_id_for(step.sequence, prompt.seat)
            _start_clock(step, prompt.seat, prompt_id, prompt.kind)
    return False


def restart_clocks(step: Step) -> None:
    """Nobody is timed out for the time in which the table was away."""
    hand = step.loaded.hand
    if hand is not None:
        hand.cut_deadline = step.now + step.table.config.timing.cut
        for turn in list(hand.turns.values()):
            _start_clock(step, turn.seat, turn.prompt_id, turn.kind)


def _start_clock(step: Step, seat: int, prompt_id: int, kind: PromptKind) -> None:
    bank_starts = step.now + step.table.config.timing.action
    deadline = bank_starts + step.table.seats[seat].time_bank
    record(step, facts.TurnSet(Turn(seat, prompt_id, kind, step.now, bank_starts, deadline)))


def _chosen_in_advance(step: Step, prompt: Prompt) -> actions.Action | None:
    advance = step.hand.advance.get(prompt.seat)
    if advance is None or prompt.kind is not PromptKind.BET:
        return None
    if advance.call is None:
        return actions.Check() if prompt.check else actions.Fold()
    if advance.call == prompt.call:
        return actions.Call() if prompt.call else actions.Check()
    record(step, facts.PreActionSet(prompt.seat, None))
    return None


async def _has_run_out(step: Step, seat: Seat, turn: Turn, presence: PresencePort) -> bool:
    """Whether a clock that has reached its deadline is to be believed. If not, it is extended."""
    if presence.outage_since(turn.started):
        _start_clock(step, turn.seat, turn.prompt_id, turn.kind)
        return False
    grace = step.table.config.timing.disconnect_grace
    if turn.graced or not grace or await presence.is_connected(step.table.id, seat.player_id):
        return True
    record(step, facts.TurnSet(replace(turn, deadline=step.now + grace, graced=True)))
    return False


def _time_out(step: Step, seat: Seat, turn: Turn) -> None:
    engine = step.hand.engine
    record(step, facts.TurnEnded(turn.seat, turn.prompt_id, timed_out=True))
    record_play(step, engine.act(turn.seat, engine.default_action(turn.seat)))
    TIMEOUTS.inc()
    seat = change_seat(step, seat, time_bank=0, timeouts=seat.timeouts + 1)
    if seat.timeouts >= _TIMEOUTS_TO_SIT_OUT:
        status = SeatStatus.SITTING_OUT if seat.status is SeatStatus.PLAYING else seat.status
        change_seat(step, seat, status=status, absent=True)
