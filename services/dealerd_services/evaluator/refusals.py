"""Why the evaluator turns something down."""

from dealerd.runtime.errors import InvalidArgument


class BadShowdown(InvalidArgument):
    """No deal could have led to this showdown. The message names no card."""
