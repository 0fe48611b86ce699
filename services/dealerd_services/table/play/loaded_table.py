"""A table in its owner's memory."""

import math
from dataclasses import dataclass, field

from dealerd_services.table.play.facts import QuietFact
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable


@dataclass(slots=True)
class LoadedTable:
    """A load rebuilds all down to `quiet_steps`. The rest starts afresh."""

    table: HostedTable
    sequence: int = 0
    """Of the last step that is in the journal."""
    hand: LiveHand | None = None
    quiet_facts: list[QuietFact] = field(default_factory=list)
    """Stored and applied since that step. They go into the next journal entry and update."""
    quiet_steps: int = 0
    """How many steps have stored them."""
    next_hand_at: float = 0
    seals_due: dict[int, float] = field(default_factory=dict)
    """By seat: the next hand waits until then for a seal that is likely to be on its way."""
    tidy_at: float = 0
    """When the seats next need looking after. Any change to them sets it to 0."""
    booked_early: set[str] = field(default_factory=set)
    """The open intents of hands that the wallet has booked ahead of a slow purchase."""
    spare_since: float = math.inf
    """Since when a twin has been empty while another of its template's tables has had room."""
    table_with_room: str = ""
    """One of the same template that lately had a free seat."""
    closed_twins_know: object = None
    """What a template's closed twins were last told of it."""

    @property
    def live_hand(self) -> LiveHand:
        """The hand, where one must be in play."""
        assert self.hand is not None
        return self.hand
