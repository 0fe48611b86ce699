"""Closing the books: results, rake and a trial balance for a period."""

from datetime import UTC, datetime
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import InvalidArgument
from dealerd.runtime.paging import decode_page_token, encode_page_token
from dealerd_services.wallet.parts import await_postings, current_generation, part_snapshot
from dealerd_services.wallet.refusals import ReportTooLarge
from dealerd_services.wallet.store import LONG_SECONDS, snapshot
from dealerd_services.wallet.transactions import Account

_ENTRIES_SINCE = """
    wallet.transactions t
    JOIN wallet.entries e USING (sequence)
    JOIN wallet.accounts a ON a.id = e.account_id
    WHERE t.posted_at >= $1 AND $3 IN ('', t.currency)
"""

# A reversal counts against the kind that it undoes. A player's seats count as theirs, so buy-ins
# and cash-outs cancel out and what is left of them is the hands.
_RESULTS = f"""
    WITH moves AS (
        SELECT a.kind = 'rake' AS house, a.currency,
            CASE WHEN a.kind = 'rake' THEN a.table_id ELSE '' END AS table_id,
            CASE WHEN a.kind = 'rake' THEN a.tournament_id ELSE a.player_id END AS name,
            CASE WHEN t.reverses IS NULL THEN t.kind
                ELSE (SELECT kind FROM wallet.transactions WHERE id = t.reverses) END AS kind,
            e.amount
        FROM {_ENTRIES_SINCE} AND t.posted_at < $2 AND a.kind IN ('player', 'seat', 'rake')
    )
    SELECT house, currency, table_id, name,
        coalesce(sum(amount) FILTER (WHERE kind = 'deposit'), 0),
        coalesce(-sum(amount) FILTER (WHERE kind = 'withdrawal'), 0),
        coalesce(sum(amount) FILTER (WHERE kind = 'hand'), 0),
        coalesce(sum(amount) FILTER (WHERE kind IN ('tournament_entry', 'refund', 'prize')), 0)
    FROM moves WHERE (house, currency, table_id, name) > ($4, $5, $6, $7)
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4 LIMIT $8
"""

# Worked back from today's balances, so that a report on last night does not read all history.
# A part has the entries before $4. With no $4, it has all of them, and today's balances.
_TRIAL_BALANCE = f"""
    SELECT currency, kind::text, sum(opening), sum(credits), sum(debits)
    FROM (
        SELECT currency, kind, balance AS opening, 0 AS credits, 0 AS debits
        FROM wallet.accounts WHERE $4::timestamptz IS NULL AND funded AND $3 IN ('', currency)
        UNION ALL
        SELECT a.currency, a.kind, -e.amount,
            CASE WHEN t.posted_at < $2 THEN greatest(e.amount, 0) ELSE 0 END,
            CASE WHEN t.posted_at < $2 THEN greatest(-e.amount, 0) ELSE 0 END
        FROM {_ENTRIES_SINCE} AND t.posted_at < coalesce($4, 'infinity')
    ) parts
    GROUP BY currency, kind HAVING sum(opening) <> 0 OR sum(credits) + sum(debits) > 0
    ORDER BY currency, parts.kind
"""

# The transactions of one batch share their time, and so stay in one part.
_PART_START = """
    SELECT posted_at FROM wallet.transactions WHERE posted_at >= $1 AND posted_at < $2
    ORDER BY posted_at DESC OFFSET $3 - 1 LIMIT 1
"""
_FIRST_TIME = "SELECT min(posted_at) FROM wallet.transactions WHERE posted_at >= $1"

_Row = tuple[bool, str, str, str]
_FIRST_ROW = (False, "", "", "")


class PageCursor(Struct, frozen=True):
    """Where a page ended, and the end of the period, which must not move between pages."""

    end: datetime
    after: _Row

    def token(self) -> str:
        house, *names = self.after
        return encode_page_token(self.end.isoformat(), int(house), *map(str, names))

    @classmethod
    def from_token(cls, token: str) -> Self | None:
        key = decode_page_token(token, str, int, str, str, str)
        if key is None:
            return None
        end, house, currency, table_id, name = key
        return cls(_token_time(end), (bool(house), currency, table_id, name))


class PartCursor(Struct, frozen=True):
    """How far a report in parts has come. It goes back in time from `began`."""

    generation: int
    end: datetime
    began: datetime
    top: datetime
    """The part is of the transactions just before this."""
    after: _Row = _FIRST_ROW
    """A part with many rows has several pages."""

    def token(self) -> str:
        house, *names = self.after
        times = (time.isoformat() for time in (self.end, self.began, self.top))
        return encode_page_token(self.generation, *times, int(house), *map(str, names))

    @classmethod
    def from_token(cls, token: str) -> Self | None:
        key = decode_page_token(token, int, str, str, str, int, str, str, str)
        if key is None:
            return None
        end, began, top = map(_token_time, key[1:4])
        house, currency, table_id, name = key[4:]
        return cls(key[0], end, began, top, (bool(house), currency, table_id, name))


def _token_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidArgument("page_token is not a report's", field="page_token") from None


class PlayerResult(Struct, frozen=True):
    player_id: str
    currency: str
    deposits: int
    withdrawals: int
    cash_games: int
    tournaments: int
    net: int


class RakeResult(Struct, frozen=True):
    table_id: str
    tournament_id: str
    currency: str
    amount: int


class TrialBalanceLine(Struct, frozen=True):
    currency: str
    account: Account
    opening: int
    credits: int
    debits: int
    closing: int


class Report(Struct, frozen=True):
    end: datetime
    players: list[PlayerResult]
    rake: list[RakeResult]
    trial_balance: list[TrialBalanceLine]
    next_page: PageCursor | PartCursor | None
    progress: float | None = None
    """Only of a report in parts."""


async def report(
    pool: Pool,
    start: datetime,
    end: datetime | None,
    currency: str,
    page_size: int,
    cursor: PageCursor | None,
) -> Report:
    """One page of whole sums. Each page reads the whole period."""
    until = cursor.end if cursor else _period_end(start, end, await _close_books(pool))
    async with snapshot(pool) as connection:
        after = cursor.after if cursor else _FIRST_ROW
        players, rake, more = await _results(connection, start, until, currency, after, page_size)
        lines = [] if cursor else await _trial_balance(connection, start, until, currency, None)
    return Report(until, players, rake, lines, PageCursor(until, more) if more else None)


async def report_part(
    pool: Pool,
    start: datetime,
    end: datetime | None,
    currency: str,
    page_size: int,
    size: int,
    cursor: PartCursor | None,
) -> Report:
    """One page of the sums of about `size` transactions. The pages add up to the report."""
    is_first = cursor is None
    if cursor is None:
        generation = await current_generation(pool)
        now = await _close_books(pool)
        cursor = PartCursor(generation, _period_end(start, end, now), began=now, top=now)
    until, top, after = cursor.end, cursor.top, cursor.after
    async with part_snapshot(pool, cursor.generation) as connection:
        bottom = await connection.fetchval(_PART_START, start, top, size) or start
        oldest = await connection.fetchval(_FIRST_TIME, start) or bottom
        period = (bottom, min(top, until), currency)
        players, rake, more = await _results(connection, *period, after, page_size)
        lines = []
        if after == _FIRST_ROW:
            lines = await _trial_balance(connection, *period, None if is_first else top)

    following = None
    if more:
        following = replace(cursor, after=more)
    elif oldest < bottom:
        following = replace(cursor, top=bottom, after=_FIRST_ROW)
    progress = _share(oldest, following.top, cursor.began) if following else 1
    return Report(until, players, rake, lines, following, progress)


def _share(oldest: datetime, reached: datetime, newest: datetime) -> float:
    """Of the time that a report has to go back."""
    return (newest - reached) / (newest - oldest) if oldest < reached <= newest else 0


async def _close_books(pool: Pool) -> datetime:
    """The time of the call, once nothing more can be posted before it.

    A posting that is not waited for is missing from this period's report and from the next one's.
    """
    now: datetime = await pool.fetchval("SELECT clock_timestamp()")
    await await_postings(pool)
    return now


def _period_end(start: datetime, end: datetime | None, now: datetime) -> datetime:
    return max(start, min(end or now, now))


async def _results(
    connection: Connection, start: datetime, end: datetime, currency: str, after: _Row, most: int
) -> tuple[list[PlayerResult], list[RakeResult], _Row | None]:
    """With the last row's key, if more rows follow."""
    rows = await connection.fetch(
        _RESULTS, start, end, currency, *after, most + 1, timeout=LONG_SECONDS
    )
    players, rake = [], []
    for house, code, table_id, name, *sums in rows[:most]:
        net = int(sums[2]) + int(sums[3])
        if house:
            rake.append(RakeResult(table_id, name, code, *_amounts(net)))
        else:
            players.append(PlayerResult(name, code, *_amounts(*map(int, sums), net)))
    return players, rake, rows[most - 1][:4] if len(rows) > most else None


async def _trial_balance(
    connection: Connection, start: datetime, end: datetime, currency: str, top: datetime | None
) -> list[TrialBalanceLine]:
    lines = []
    rows = await connection.fetch(_TRIAL_BALANCE, start, end, currency, top, timeout=LONG_SECONDS)
    for code, kind, *sums in rows:
        opening, credits, debits = map(int, sums)
        amounts = _amounts(opening, credits, debits, opening + credits - debits)
        lines.append(TrialBalanceLine(code, Account(kind), *amounts))
    return lines


def _amounts(*sums: int) -> tuple[int, ...]:
    if max(map(abs, sums)) > MAX_AMOUNT:
        raise ReportTooLarge("a sum for this period is beyond 64 bits; ask for a shorter period")
    return sums
