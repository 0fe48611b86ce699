"""Prompts the seats that the hand waits for, or acts for those that are not to be waited for."""

from collections.abc import Sequence

from dealerd.poker import actions
from dealerd.poker.waits import Prompt, PromptKind
from dealerd_services.table.play import facts, showing, timeouts
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.step import Step


async def attend(step: Step, prompts: Sequence[Prompt], presence: PresencePort) -> bool:
    """Decide for one seat that is not to be waited for, or else see that all are prompted.

    True if the hand has moved on.
    """
    hand = step.hand
    for prompt in prompts:
        seat = step.table.seats[prompt.seat]
        turn = hand.turns.get(prompt.seat)
        action = _pre_action_for(step, prompt) if hand.pre_actions else None
        if action is None and seat.absent:
            action = showing.default_action(step, seat.number, prompt.kind)
        if action is not None:
            if turn is not None:
                step.record(facts.TurnEnded(turn.seat, turn.prompt_id))
            step.record_play(hand.engine.act(seat.number, action))
            return True
        if turn and await timeouts.has_run_out(step, seat, turn, presence):
            timeouts.time_out(step, seat, turn)
            return True

    for prompt in prompts:
        if prompt.seat not in hand.turns:
            prompt_id = facts.prompt_id_for(step.sequence, prompt.seat)
            timeouts.start_clock(step, prompt.seat, prompt_id, prompt.kind)
    return False


def _pre_action_for(step: Step, prompt: Prompt) -> actions.Action | None:
    chosen = step.hand.pre_actions.get(prompt.seat)
    if chosen is None or prompt.kind is not PromptKind.BET:
        return None
    if chosen.call is None:
        return actions.Check() if prompt.check else actions.Fold()
    if chosen.call == prompt.call:
        return actions.Call() if prompt.call else actions.Check()
    step.record(facts.PreActionSet(prompt.seat, None))
    return None
