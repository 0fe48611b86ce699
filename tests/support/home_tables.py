"""A table for each of the home games' options."""

import pytest

from tests.support.club import passive_action

IN_TURN = {"showdown": "in-turn"}
HOME_TABLES = [
    ("holdem", {"showdown": "all"}),
    ("holdem", IN_TURN),
    ("omaha-hi-lo", IN_TURN),
    ("five-card-stud", {"dealer_button": "on", "bring_in": "0"}),
    ("five-card-stud", {"fourth_street_big": "always"}),
    ("jacks-or-better", {"forced": "blinds"}),
    ("seven-card-draw", {"draw": "3A"}),
    ("anaconda", {"roll_out": "all"}),
]
each_home_table = pytest.mark.parametrize(
    ("game", "options"),
    HOME_TABLES,
    ids=[f"{game}-{'-'.join(options.values())}" for game, options in HOME_TABLES],
)


def to_the_showdown(table):
    """Everybody at a `MemoryTable` checks and calls, until one is asked to show."""
    while not table.prompt().can_muck:
        table.act(passive_action(table.prompt()))
    return table
