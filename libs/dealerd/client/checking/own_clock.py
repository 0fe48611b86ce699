"""How long the player could see that it was their turn."""

from collections.abc import Callable, Sequence
from typing import Final

from dealerd.api.v1.prompts_pb2 import Turn

# A prompt takes time to arrive, so not all of its clock can be asked for.
_FAIR_SHARE: Final = 0.5


class OwnClock:
    """It runs from a new prompt, for as long as the table's turns name that prompt."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.prompt_id = 0
        self._now = now
        self._since: float | None = None
        self._open_ids: set[int] = set()

    def note_turns(self, turns: Sequence[Turn]) -> None:
        self._open_ids = {turn.prompt_id for turn in turns}
        if self.prompt_id not in self._open_ids:
            self._since = None

    def note_prompt(self, prompt_id: int) -> None:
        if prompt_id and prompt_id != self.prompt_id:
            is_new = prompt_id > self.prompt_id and prompt_id in self._open_ids
            self._since = self._now() if is_new else None
            self.prompt_id = prompt_id

    def has_run(self, action_seconds: float) -> bool:
        return self._since is not None and self._now() - self._since >= _FAIR_SHARE * action_seconds
