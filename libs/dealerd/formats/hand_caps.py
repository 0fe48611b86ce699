"""A hand's cap, as a viewer reads it from the hand's start (C5)."""

from collections.abc import Mapping

from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.poker.options import HAND_CAP
from dealerd.poker.refusals import BadConfiguration


def hand_cap_of(options: Mapping[str, str]) -> int:
    """0 for none, and for what no room would write."""
    try:
        return int(HAND_CAP.read(options.get(HAND_CAP.name, "0")))
    except BadConfiguration:
        return 0


def all_in_stacks(start: HandStarted) -> dict[int, int]:
    """By seat, the stack with which it is all-in. That is 0 unless the hand has a cap."""
    cap = hand_cap_of(start.options)
    return {each.seat: max(0, each.starting_stack - cap) if cap else 0 for each in start.players}
