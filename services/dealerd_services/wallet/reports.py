"""Closing the books: results, rake and a trial balance for a period."""

import asyncio
from datetime import datetime
from typing import Self

from msgspec import Struct

from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import InvalidArgument
from dealerd.runtime.paging import decode_page_token, encode_page_token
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
_TRIAL_BALANCE = f"""
    SELECT currency, kind::text, sum(opening), sum(credits), sum(debits)
    FROM (
        SELECT currency, kind, balance AS opening, 0 AS credits, 0 AS debits
        FROM wallet.accounts WHERE funded AND $3 IN ('', currency)
        UNION ALL
        SELECT a.currency, a.kind, -e.amount,
            CASE WHEN t.posted_at < $2 THEN greatest(e.amount, 0) ELSE 0 END,
            CASE WHEN t.posted_at < $2 THEN greatest(-e.amount, 0) ELSE 0 END
        FROM {_ENTRIES_SINCE}
    ) parts
    GROUP BY currency, kind HAVING sum(opening) <> 0 OR sum(credits) + sum(debits) > 0
    ORDER BY currency, parts.kind
"""

_POSTING = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'wallet.accounts'::regclass AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_POLL_SECONDS = 0.01


class PageCursor(Struct, frozen=True):
    """Where a page ended, and the end of the period, which must not move between pages."""

    end: datetime
    after: tuple[bool, str, str, str]

    def token(self) -> str:
        house, *names = self.after
        return encode_page_token(self.end.isoformat(), int(house), *map(str, names))

    @classmethod
    def from_token(cls, token: str) -> Self | None:
        key = decode_page_token(token, str, int, str, str, str)
        if key is None:
            return None
        end, house, currency, table_id, name = key
        try:
            return cls(datetime.fromisoformat(end), (bool(house), currency, table_id, name))
        except ValueError:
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
    next_page: PageCursor | None


async def report(
    pool: Pool,
    start: datetime,
    end: datetime | None,
    currency: str,
    page_size: int,
    cursor: PageCursor | None,
) -> Report:
    until = cursor.end if cursor else max(start, await _close_period(pool, end))
    async with snapshot(pool) as connection:
        after = cursor.after if cursor else (False, "", "", "")
        rows = await connection.fetch(
            _RESULTS, start, until, currency, *after, page_size + 1, timeout=LONG_SECONDS
        )
        trial_balance = [] if cursor else await _trial_balance(connection, start, until, currency)

    players, rake = [], []
    for house, code, table_id, name, *sums in rows[:page_size]:
        net = int(sums[2]) + int(sums[3])
        if house:
            rake.append(RakeResult(table_id, name, code, *_amounts(net)))
        else:
            players.append(PlayerResult(name, code, *_amounts(*map(int, sums), net)))
    next_page = PageCursor(until, rows[page_size - 1][:4]) if len(rows) > page_size else None
    return Report(until, players, rake, trial_balance, next_page)


async def _close_period(pool: Pool, end: datetime | None) -> datetime:
    """`end`, or now if that is earlier, once nothing more can be posted before it.

    A posting takes its time under the accounts' locks and commits later. Unless it is waited for,
    it is missing from this period's report and from the next one's.
    """
    until: datetime = await pool.fetchval("SELECT least($1::timestamptz, clock_timestamp())", end)
    under_way = {row[0] for row in await pool.fetch(_POSTING)}
    async with asyncio.timeout(LONG_SECONDS):
        while under_way:
            await asyncio.sleep(_POLL_SECONDS)
            under_way &= {row[0] for row in await pool.fetch(_POSTING)}
    return until


async def _trial_balance(
    connection: Connection, start: datetime, end: datetime, currency: str
) -> list[TrialBalanceLine]:
    lines = []
    rows = await connection.fetch(_TRIAL_BALANCE, start, end, currency, timeout=LONG_SECONDS)
    for code, kind, *sums in rows:
        opening, credits, debits = map(int, sums)
        amounts = _amounts(opening, credits, debits, opening + credits - debits)
        lines.append(TrialBalanceLine(code, Account(kind), *amounts))
    return lines


def _amounts(*sums: int) -> tuple[int, ...]:
    if max(map(abs, sums)) > MAX_AMOUNT:
        raise ReportTooLarge("a sum for this period is beyond 64 bits; ask for a shorter period")
    return sums
