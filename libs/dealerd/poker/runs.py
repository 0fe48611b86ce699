"""The offer to run it twice (C3)."""

from collections.abc import Sequence

from dealerd.poker.actions import Action, Agree, Decline
from dealerd.poker.events import Event, RunItTwiceAnswered
from dealerd.poker.hand_state import HandState
from dealerd.poker.phases import Deal, Phase
from dealerd.poker.prompts import not_offered
from dealerd.poker.running_phase import Events, Progress, RunningPhase
from dealerd.poker.waits import ActionsWanted, Prompt, PromptKind


def can_run_twice(state: HandState, remaining: Sequence[Phase]) -> bool:
    """Whether to make the offer, when these phases remain and none of them is a betting round."""
    if not state.rules.run_it_twice or state.runs_part_at is not None or state.board_count > 1:
        return False
    streets = [phase.board for phase in remaining if isinstance(phase, Deal) and phase.board]
    one_run = sum(streets) + len(streets)
    return 0 < len(streets) == len(remaining) and 2 * one_run <= state.stub_size


class AgreeingRuns(RunningPhase):
    def __init__(self, state: HandState) -> None:
        self._boards = state.boards
        self._undecided = [player.seat for player in state.live]

    def proceed(self) -> Progress:
        kind = PromptKind.RUN_IT_TWICE
        prompts = tuple(Prompt(seat, kind, agree=True, decline=True) for seat in self._undecided)
        return ActionsWanted(prompts) if prompts else None

    def judge(self, prompt: Prompt, action: Action) -> Events:
        if not isinstance(action, Agree | Decline):
            raise not_offered(prompt, "C3")
        return (RunItTwiceAnswered(prompt.seat, isinstance(action, Agree)),)

    def note(self, event: Event) -> None:
        if not isinstance(event, RunItTwiceAnswered):
            return
        if not event.agreed:
            self._undecided.clear()
            return
        self._undecided.remove(event.seat)
        if not self._undecided:
            self._boards.append(list(self._boards[0]))
