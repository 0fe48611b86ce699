"""What a trace says about a step. Of a command it names only the kind, and never the content."""

from dealerd.runtime import tracing
from dealerd_services.table.play.answers import Outcome
from dealerd_services.table.play.step import Step
from dealerd_services.table.replica.mailbox import Envelope


def describe_start(step: Step, envelope: Envelope | None) -> None:
    if tracing.current() is None:
        return
    tracing.describe(table_id=step.table.id)
    if envelope is not None:
        tracing.describe(command=type(envelope.command).__name__)


def describe_end(step: Step, outcome: Outcome | None) -> None:
    """Once the step is stored."""
    if tracing.current() is None:
        return
    tracing.report(outcome)
    if step.has_update:
        tracing.describe(sequence=step.sequence)
    if hand := step.ended or step.loaded.hand:
        tracing.describe(hand_number=hand.number)
    if step.update.summary is not None and step.table.tournament_id:
        tracing.hand_over(step.update.summary)
