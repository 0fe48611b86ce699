"""What the table plays at a showdown, given the players' wishes to show even if beaten (S3, S6)."""

from dealerd.poker.actions import Action, Agree, Decline, Muck
from dealerd.poker.waits import PromptKind
from dealerd_services.table.play.step import Step


def seats_that_show(step: Step) -> set[int]:
    seats = step.table.seats
    return step.hand.showing | {n for n in step.hand.players if seats[n].preferences.always_show}


def answer_to_show(step: Step, seat: int, action: Action) -> Action:
    """Whatever neither shows nor mucks leaves it to the dealer.

    A program that knows only how to bet calls or folds here, and a refusal would end it.
    """
    if isinstance(action, Agree | Muck):
        return action
    return Agree() if seat in seats_that_show(step) else Decline()


def default_action(step: Step, seat: int, kind: PromptKind) -> Action:
    """What the table does for a player who does not answer (G6)."""
    action = step.hand.engine.default_action(seat)
    return answer_to_show(step, seat, action) if kind is PromptKind.SHOW else action
