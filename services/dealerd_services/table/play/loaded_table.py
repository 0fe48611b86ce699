"""A table in its owner's memory."""

from dataclasses import dataclass

from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import HostedTable


@dataclass(slots=True)
class LoadedTable:
    """The journal gives `table`, `sequence` and `hand`. The times start afresh on a load."""

    table: HostedTable
    sequence: int = 0
    """Of the last step that is in the journal."""
    hand: LiveHand | None = None
    next_hand_at: float = 0
    tidy_at: float = 0
    """When the seats next need looking after. Any change to them sets it to 0."""

    @property
    def live_hand(self) -> LiveHand:
        """The hand, where one must be in play."""
        assert self.hand is not None
        return self.hand
