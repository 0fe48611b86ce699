"""A player's commands in a hand: an action, an action chosen in advance, and showing."""

from typing import Final

from dealerd.poker.actions import RaiseTo
from dealerd.poker.refusals import RuleRefusal, WrongAmount
from dealerd.poker.waits import PromptKind
from dealerd_services.table.play import commands, facts, showing, timeouts
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands.seats import seat_of
from dealerd_services.table.play.commands.withheld import check_not_withheld
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.state import Seat
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import OutOfTurn, PromptEnded, WrongHand, refused_by_rule

_TO_SHOW: Final = PromptKind.SHOW


def act(step: Step, command: commands.Act, presence: PresencePort) -> Answer:
    hand = step.loaded.hand
    turn = hand.turns.get(facts.seat_prompted(command.prompt_id)) if hand else None
    if hand is None or turn is None or turn.prompt_id != command.prompt_id:
        raise PromptEnded(f"prompt {command.prompt_id} is not open: answer your latest one")
    if hand.players[turn.seat] != command.caller:
        raise OutOfTurn(f"prompt {command.prompt_id} is for seat {turn.seat}, which is not yours")
    if command.cards_from:
        check_not_withheld(step, command)
    action = command.action
    if turn.kind is _TO_SHOW:
        action = showing.answer_to_show(step, turn.seat, action)
    try:
        events = hand.engine.act(turn.seat, action)
    except RuleRefusal as refusal:
        asked = {}
        if isinstance(refusal, WrongAmount) and isinstance(action, RaiseTo):
            asked["amount"] = action.raise_to
        raise refused_by_rule(refusal, step.table.units, **asked) from None

    step.record(facts.TurnEnded(turn.seat, turn.prompt_id, command.request()))
    step.record_play(events)
    timeouts.take_answer(step, turn, presence)
    return Answer(step.sequence)


def act_in_advance(step: Step, command: commands.ActInAdvance) -> Answer:
    check_not_withheld(step, command)
    seat = seat_of(step.table, command.caller)
    hand = _hand_of(step, seat)
    if command.seen_sequence < hand.round_sequence:
        raise WrongHand("that betting round is over: choose again")
    chosen = facts.PreActionSet(seat.number, command.pre_action)
    turn = hand.turns.get(seat.number)
    # On the seat's own turn to bet, the choice is played at once.
    if command.quiet and not (turn and turn.kind is PromptKind.BET):
        return step.record_quietly(chosen)
    step.record(chosen)
    return step.done()


def show_cards(step: Step, command: commands.ShowCards) -> Answer:
    check_not_withheld(step, command)
    seat = seat_of(step.table, command.caller)
    hand = _hand_of(step, seat)
    if command.hand_number != hand.number:
        raise WrongHand(f"the hand in play is {hand.number}", hand_number=hand.number)
    if seat.number not in hand.showing:
        return step.record_quietly(facts.ShowAsked(seat.number))
    return step.done()


def _hand_of(step: Step, seat: Seat) -> LiveHand:
    hand = step.loaded.hand
    if hand is None or seat.number not in hand.players or hand.engine.players[seat.number].folded:
        raise WrongHand("you are in no hand")
    return hand
