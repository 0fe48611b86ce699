"""Reading the lobby again and again, and only what has changed in full."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

from dealerd.runtime.database import Pool
from dealerd_services.table.store.lobby import SCHEDULED, table_info
from dealerd_services.table.store.lobby_games import mixed_games

_OPEN = (
    "FROM lobby JOIN snapshots USING (table_id) JOIN heads USING (table_id)"
    f" WHERE (NOT closed OR {SCHEDULED})"
)
# `xmin` is the transaction that last wrote the row, so no writer has to count versions.
_VERSION = "table_id, lobby.xmin::text AS written_by, hands, average_pot, unreadable"

Version: TypeAlias = tuple[object, ...]
"""It says whether a row has changed, within one incarnation of the database."""


class OpenTable(Struct, frozen=True, gc=False):
    """A table that is not closed, or that its hours will open, as the lobby has it."""

    version: Version
    info: bytes
    """An encoded `TableInfo`."""
    tournament_id: str
    game_id: str
    betting_limit: int
    currency: str
    stake: int
    has_free_seat: bool
    seated: list[str]
    waiting: list[str]
    admitted: frozenset[str] | None
    mixed_games: frozenset[str] = frozenset()
    closed: bool = False


async def read_open_tables(pool: Pool, known: Mapping[str, OpenTable]) -> dict[str, OpenTable]:
    """All of them. One that has not changed is the very object that was known."""
    tables, changed = {}, []
    for row in await pool.fetch(f"SELECT {_VERSION} {_OPEN}"):
        table = known.get(row[0])
        if table is not None and table.version == row[:5]:
            tables[row[0]] = table
        else:
            changed.append(row[0])
    if not changed:
        return tables
    rows = await pool.fetch(
        f"SELECT {_VERSION}, info, tournament_id, game_id, betting_limit, currency, stake,"
        f" seats_taken < seats AS has_free_seat, seated, waiting, admitted, closed {_OPEN}"
        " AND table_id = ANY($1)",
        changed,
    )
    for row in rows:
        info = table_info(row)
        tables[row["table_id"]] = OpenTable(
            version=row[:5],
            info=info.SerializeToString(deterministic=True),
            tournament_id=row["tournament_id"],
            game_id=row["game_id"],
            betting_limit=row["betting_limit"],
            currency=row["currency"],
            stake=row["stake"],
            has_free_seat=row["has_free_seat"],
            seated=row["seated"],
            waiting=row["waiting"],
            admitted=None if row["admitted"] is None else frozenset(row["admitted"]),
            mixed_games=mixed_games(info.config),
            closed=row["closed"],
        )
    return tables
