"""The log of what admins and auditors did.

Each service keeps its part in its own schema, and inserts a record in the statement that stores
the action's effects, so that neither stands without the other.
"""

from typing import NamedTuple

from dealerd.api.v1.common_pb2 import AdminAction
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Pool
from dealerd.runtime.paging import decode_page_token, encode_page_token


class AdminRecord(NamedTuple):
    """One action. `common.proto` says what each field is for."""

    actor: str
    action: str
    target: str
    reason: str
    detail: str = ""


class AdminLog:
    """Reads one service's part. `source` is a query with `id`, `time` and a record's columns."""

    def __init__(self, pool: Pool, source: str) -> None:
        self._pool = pool
        self._source = source

    async def page(self, size: int, token: str, **columns: str) -> tuple[list[AdminAction], str]:
        """The newest actions with these values, and the next page's token. "" matches any."""
        [before] = decode_page_token(token, int) or [MAX_AMOUNT]
        filters = {column: value for column, value in columns.items() if value}
        clauses = "".join(f" AND {column} = ${n}" for n, column in enumerate(filters, 3))
        rows = await self._pool.fetch(
            f"SELECT * FROM ({self._source}) log WHERE id < $1{clauses} ORDER BY id DESC LIMIT $2",
            before,
            size + 1,
            *filters.values(),
        )
        actions = [
            AdminAction(time=row["time"], **{name: row[name] for name in AdminRecord._fields})
            for row in rows[:size]
        ]
        return actions, encode_page_token(rows[size - 1]["id"]) if len(rows) > size else ""
