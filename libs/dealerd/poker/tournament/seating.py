"""Who sits where: the draw (T1), breaking a table (T4) and balancing (T5)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from dealerd.poker.positions import left_of

Draw = Callable[[int], int]
"""The caller's randomness: given n, a uniform choice from 0 to n - 1."""

_Item = TypeVar("_Item")


class TablePlan(Struct, frozen=True):
    """What the seating rules need to know of a table."""

    taken: frozenset[int]
    """Its seats that are taken, or kept for a player who is on the way."""
    big_blind: int = 0
    """The seat of the latest big blind, or button if there are no blinds. 0 if there is neither."""
    resting: bool = True
    """Whether it is between hands, so that it can give up a player."""


class Move(Struct, frozen=True):
    """One player's change of table."""

    from_table: int
    from_seat: int
    to_table: int
    to_seat: int


def tables_needed(players: int, seats: int) -> int:
    """The fewest tables that hold the field."""
    return -(-players // seats)


def draw_seats(
    players: Iterable[_Item], tables: Mapping[int, TablePlan], seats: int, draw: Draw
) -> list[tuple[_Item, int, int]]:
    """Send each player at random to a free seat at a smallest table: (player, table, seat)."""
    waiting = list(players)
    free = {number: _free_seats(table, seats) for number, table in tables.items()}
    if len(waiting) > sum(map(len, free.values())):
        raise ValueError("there are more players than free seats")

    drawn = []
    smallest: list[int] = []
    while waiting:
        if not smallest:
            most = max(map(len, free.values()))
            smallest = [number for number in free if len(free[number]) == most]
        table = _take(smallest, draw)
        drawn.append((_take(waiting, draw), table, _take(free[table], draw)))
    return drawn


def table_to_break(tables: Mapping[int, TablePlan], seats: int) -> int | None:
    """The table that has to go, if the field fits on one fewer (T4)."""
    players = sum(len(table.taken) for table in tables.values())
    if len(tables) <= max(1, tables_needed(players, seats)):
        return None
    return min(tables, key=lambda number: (len(tables[number].taken), -number))


def balancing_move(tables: Mapping[int, TablePlan], seats: int, draw: Draw) -> Move | None:
    """The next move that T5 asks for. None also while every largest table is in a hand."""
    sizes = {number: len(table.taken) for number, table in tables.items()}
    largest = max(sizes.values())
    target = min(sizes, key=lambda number: (sizes[number], number))
    givers = [number for number in tables if sizes[number] == largest and tables[number].resting]
    if largest - sizes[target] < 2 or not givers:
        return None
    source = max(givers)
    return Move(
        source,
        _next_due(tables[source], sorted(tables[source].taken), draw),
        target,
        _next_due(tables[target], _free_seats(tables[target], seats), draw),
    )


def _next_due(table: TablePlan, among: Sequence[int], draw: Draw) -> int:
    if table.big_blind:
        return left_of(table.big_blind, among)
    return among[draw(len(among))]


def _free_seats(table: TablePlan, seats: int) -> list[int]:
    return [seat for seat in range(1, seats + 1) if seat not in table.taken]


def _take(items: list[_Item], draw: Draw) -> _Item:
    return items.pop(draw(len(items)))
