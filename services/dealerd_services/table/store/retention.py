"""Deletes old journal entries and answers. Hand records, the admin log and the ledger are kept."""

import asyncio
from datetime import timedelta
from typing import Final

import structlog

from dealerd.runtime.database import Pool
from dealerd.runtime.outages import is_outage

log = structlog.get_logger()

_EVERY_SECONDS: Final = 60
_TABLES_AT_ONCE: Final = 50
_ROWS_AT_ONCE: Final = 500

# An entry that a load would read lies after the checkpoint, and is never deleted.
_TRIM_JOURNAL: Final = """
WITH old AS (
    SELECT table_id, oldest.sequence FROM snapshots, LATERAL (
        SELECT sequence, created_at FROM journal
        WHERE table_id = snapshots.table_id AND sequence <= snapshots.sequence
        ORDER BY sequence LIMIT $3
    ) oldest
    WHERE table_id = ANY($1) AND created_at < now() - $2::interval
)
DELETE FROM journal USING old
WHERE journal.table_id = old.table_id AND journal.sequence = old.sequence
"""

_TABLES_TO_TRIM: Final = """
SELECT table_id FROM snapshots, LATERAL (
    SELECT created_at FROM journal
    WHERE table_id = snapshots.table_id AND sequence <= snapshots.sequence
    ORDER BY sequence LIMIT 1
) oldest
WHERE table_id > $1 AND created_at < now() - $2::interval ORDER BY table_id LIMIT $3
"""

_TRIM_REQUESTS: Final = """
DELETE FROM requests WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM requests
    WHERE created_at < now() - $1::interval AND answer IS NOT NULL LIMIT $2
))
"""


async def trim(pool: Pool, journal: timedelta, requests: timedelta) -> None:
    """In short statements, which hold up nobody."""
    last = ""
    while rows := await pool.fetch(_TABLES_TO_TRIM, last, journal, _TABLES_AT_ONCE):
        tables = [row[0] for row in rows]
        last = tables[-1]
        while _deleted(await pool.execute(_TRIM_JOURNAL, tables, journal, _ROWS_AT_ONCE)):
            pass
    while _deleted(await pool.execute(_TRIM_REQUESTS, requests, _ROWS_AT_ONCE)):
        pass


def _deleted(status: str) -> bool:
    """Whether a statement deleted so many rows that more may be due."""
    return int(status.split()[-1]) >= _ROWS_AT_ONCE


async def trim_periodically(pool: Pool, journal: timedelta, requests: timedelta) -> None:
    while True:
        await asyncio.sleep(_EVERY_SECONDS)
        try:
            await trim(pool, journal, requests)
        except Exception as error:
            if not is_outage(error):
                raise
            log.warning("retention is put off", error=type(error).__name__)
