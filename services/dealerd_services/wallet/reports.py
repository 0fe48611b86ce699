"""Closing the books: a period's report, in pages of whole sums or in parts that add up."""

from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from dealerd.api.v1.wallet_pb2 import GetReportResponse
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import InvalidArgument
from dealerd.runtime.figures import as_fields
from dealerd.runtime.paging import decode_page_token, encode_page_token
from dealerd_services.wallet.guarantees import sum_up_guarantees
from dealerd_services.wallet.messages import ACCOUNTS
from dealerd_services.wallet.parts import (
    LARGEST_PART,
    await_postings,
    current_generation,
    part_snapshot,
)
from dealerd_services.wallet.refusals import ReportTooLarge
from dealerd_services.wallet.report_sums import (
    FIRST_KEY,
    Key,
    Row,
    Stretch,
    balances,
    results,
    totals,
)
from dealerd_services.wallet.store import snapshot

# The transactions of one batch share their time, and so stay in one part.
_PART_START = """
    SELECT posted_at FROM wallet.transactions WHERE posted_at >= $1 AND posted_at < $2
    ORDER BY posted_at DESC OFFSET $3 - 1 LIMIT 1
"""
_FIRST_TIME = "SELECT min(posted_at) FROM wallet.transactions WHERE posted_at >= $1"


class Question(NamedTuple):
    start: datetime
    end: datetime | None
    currency: str
    page_size: int
    with_balances: bool
    with_exact: bool


class _Section(IntEnum):
    """In the order of the pages. Tokens hold these numbers."""

    PLAYERS = 0
    RAKE = 1
    BALANCES = 2


class _Place(NamedTuple):
    """A page has the rows after this one."""

    section: int
    key: Key


_BEGINNING = _Place(_Section.PLAYERS, FIRST_KEY)


class PageCursor(Struct, frozen=True):
    """Where a page ended, and the end of the period, which must not move between pages."""

    end: datetime
    after: _Place

    def token(self) -> str:
        return encode_page_token(self.end.isoformat(), int(self.after.section), *self.after.key)

    @classmethod
    def from_token(cls, token: str) -> Self | None:
        key = decode_page_token(token, str, int, str, str, str)
        if key is None:
            return None
        return cls(_token_time(key[0]), _Place(key[1], key[2:]))


class PartCursor(Struct, frozen=True):
    """How far a report in parts has come. It goes back in time from `began`."""

    generation: int
    end: datetime
    began: datetime
    top: datetime
    """The part is of the transactions just before this."""
    after: _Place = _BEGINNING
    """A part with many rows has several pages."""

    def token(self) -> str:
        times = (time.isoformat() for time in (self.end, self.began, self.top))
        return encode_page_token(self.generation, *times, int(self.after.section), *self.after.key)

    @classmethod
    def from_token(cls, token: str) -> Self | None:
        key = decode_page_token(token, int, str, str, str, int, str, str, str)
        if key is None:
            return None
        end, began, top = map(_token_time, key[1:4])
        return cls(key[0], end, began, top, _Place(key[4], key[5:]))


def _token_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidArgument("page_token is not a report's", field="page_token") from None


async def report(pool: Pool, asked: Question, cursor: PageCursor | None) -> GetReportResponse:
    """One page of whole sums. Each page reads the whole period."""
    start = asked.start
    end = cursor.end if cursor else _period_end(start, asked.end, await _close_books(pool))
    stretch = Stretch(start, None, start, end, asked.currency)
    async with snapshot(pool) as connection:
        page, more = await _page(connection, asked, stretch, cursor.after if cursor else _BEGINNING)
    page.next_page_token = PageCursor(end, more).token() if more else ""
    return page


async def report_part(
    pool: Pool, asked: Question, size: int, cursor: PartCursor | None
) -> GetReportResponse:
    """One page of the sums of about `size` transactions. The pages add up to the report."""
    start = asked.start
    if cursor is None:
        generation = await current_generation(pool)
        now = await _close_books(pool)
        cursor = PartCursor(generation, _period_end(start, asked.end, now), began=now, top=now)
    top = None if cursor.top == cursor.began else cursor.top
    needs_guarantees = asked.with_balances and top is None and cursor.after == _BEGINNING
    if needs_guarantees and not await sum_up_guarantees(pool, asked.currency, LARGEST_PART):
        page = GetReportResponse(next_page_token=cursor.token(), progress=0)
        page.end_time.FromDatetime(cursor.end)
        return page

    async with part_snapshot(pool, cursor.generation) as connection:
        bottom = await connection.fetchval(_PART_START, start, cursor.top, size) or start
        oldest = await connection.fetchval(_FIRST_TIME, start) or bottom
        stretch = Stretch(bottom, top, start, cursor.end, asked.currency)
        page, more = await _page(connection, asked, stretch, cursor.after)

    following = None
    if more:
        following = replace(cursor, after=more)
    elif oldest < bottom:
        following = replace(cursor, top=bottom, after=_BEGINNING)
    page.next_page_token = following.token() if following else ""
    page.progress = _share(oldest, following.top, cursor.began) if following else 1
    return page


async def _page(
    connection: Connection, asked: Question, stretch: Stretch, after: _Place
) -> tuple[GetReportResponse, _Place | None]:
    """With the place to go on from, if there is more."""
    page = GetReportResponse()
    page.end_time.FromDatetime(stretch.end)
    if after == _BEGINNING:
        lines, house = await totals(connection, stretch, with_house=asked.with_balances)
        for line in lines:
            page.trial_balance.add(**_fields(line | {"account": ACCOUNTS[line["account"]]}, asked))
        for row in house:
            page.house.add(**_fields(row, asked))

    room = asked.page_size
    if after.section < _Section.BALANCES:
        players, rake, last = await results(
            connection, stretch, after.key, room, from_rake=after.section == _Section.RAKE
        )
        for row in players:
            page.players.add(**_fields(row, asked))
        for row in rake:
            page.rake.add(**_fields(row, asked))
        if last:
            return page, _Place(_Section.RAKE if rake else _Section.PLAYERS, last)
        room -= len(players) + len(rake)
        after = _Place(_Section.BALANCES, FIRST_KEY)

    if not asked.with_balances:
        return page, None
    if not room:
        return page, after
    rows, last = await balances(connection, stretch, after.key, room)
    for row in rows:
        page.balances.add(**_fields(row, asked))
    return page, _Place(_Section.BALANCES, last) if last else None


def _fields(row: Row, asked: Question) -> dict[str, Any]:
    """A caller who does not read `exact` would take the nearest value for the true one."""
    fields = as_fields(row)
    if fields["exact"] and not asked.with_exact:
        raise ReportTooLarge(
            "a sum for this period is beyond 64 bits; ask for a shorter period, or use a client"
            " that sets with_exact"
        )
    return fields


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
