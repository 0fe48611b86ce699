"""Why the evaluator turns something down."""

from dealerd.runtime.errors import InvalidArgument, ResourceExhausted


class BadShowdown(InvalidArgument):
    """No deal could have led to this showdown. The message names no card."""


class BadQuestion(InvalidArgument):
    """The game, its options or the cards named cannot be ranked."""


class EquityBusy(ResourceExhausted):
    """Too many calculations wait. Ask again in a moment."""
