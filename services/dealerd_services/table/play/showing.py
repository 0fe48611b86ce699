"""The players who have asked to show their hands, even if beaten (S3, S6)."""

from dealerd.poker.actions import Action, Agree, Decline
from dealerd.poker.waits import PromptKind
from dealerd_services.table.play.step import Step


def seats_that_show(step: Step) -> set[int]:
    seats = step.table.seats
    return step.hand.showing | {n for n in step.hand.players if seats[n].preferences.always_show}


def declining(step: Step, seat: int, kind: PromptKind) -> Action:
    """What it means to decline. The dealer mucks no hand that its player has asked to show."""
    return Agree() if kind is PromptKind.SHOW and seat in seats_that_show(step) else Decline()


def default_action(step: Step, seat: int, kind: PromptKind) -> Action:
    """What the table does for a player who does not answer (G6)."""
    action = step.hand.engine.default_action(seat)
    return declining(step, seat, kind) if type(action) is Decline else action
