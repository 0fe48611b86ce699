"""Why the dealer turns an item down. No message names a card."""

from dealerd.runtime.errors import InvalidArgument, Refused


class BadStatement(InvalidArgument):
    """No hand could have this statement."""


class BadSlots(InvalidArgument):
    """The deck has no such slots."""


class BadReshuffle(InvalidArgument):
    """A reshuffle needs one or more different cards of the hand's first deck."""


class DeckUnreadable(Refused):
    """The sealed deck was altered, belongs to another hand, or needs a key that is gone."""
