"""What applying hands on to the views."""

from collections.abc import Mapping
from typing import Final

from msgspec import Struct

from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.state import Seat


class Effects(Struct, frozen=True, gc=False):
    """What a fact or an event has done, where neither it nor the new state shows that."""

    seats_before: Mapping[int, Seat] = {}
    """The seats that were replaced or freed, as they were."""
    owing_before: frozenset[int] = frozenset()
    """The seats that owed blinds until the hand ended."""
    ended: LiveHand | None = None
    turns_closed: bool = False
    pre_actions_dropped: tuple[int, ...] = ()
    """By seat."""
    cards_taken_back: tuple[int, ...] = ()
    """The seats that held cards before a redeal."""
    runs_agreed: int = 0
    """How often the board is to be run, if this has closed the vote (C3)."""


NO_EFFECTS: Final = Effects()
