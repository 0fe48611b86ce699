"""What every phase in progress has in common."""

from collections.abc import Iterable
from typing import TypeAlias

from dealerd.poker.actions import Action
from dealerd.poker.events import Event
from dealerd.poker.waits import Prompt, Wait

Events: TypeAlias = Iterable[Event]
"""Each is applied before the next is taken, so a generator sees the effects of what it yields."""

Progress: TypeAlias = Wait | Events | None


class RunningPhase:
    """A phase in progress. Only `note` changes it, so that a hand's events rebuild it."""

    def proceed(self) -> Progress:
        """What the phase waits for, or the events that follow by themselves, or None if done."""
        return None

    def judge(self, prompt: Prompt, action: Action) -> Events:
        """The events that an answer to one of its prompts causes. Raises `RuleRefusal`."""
        raise NotImplementedError

    def note(self, event: Event) -> None:
        """Keep track of an event that has just been applied to the state."""
