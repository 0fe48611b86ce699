"""A table's first step after its database has gone back in time."""

from dealerd_services.table.play import facts, settlement
from dealerd_services.table.play.step import Step


def begin_generation(step: Step, generation: int) -> None:
    """The hand in play may have been played on, and shown, so it is void (G7).

    It gets no receipt: the lost history may have one, and two would be a fork.
    """
    if step.loaded.hand is not None:
        settlement.void_hand(step)
    step.record(facts.GenerationBegan(generation))
