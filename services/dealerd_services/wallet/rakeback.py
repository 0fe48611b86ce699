"""Rakeback (rules K5 and K6): a period's rake is counted, its rakeback granted, and then paid.

Each call does a bounded part, and any replica can do the next. The count is stored, since a closed
period never changes, so a preview and the payment after it rest on the same figures. The grant is
the one decision: it fixes the rate, shuts out every period that overlaps, and sets the money
aside. Each payment's id follows from the grant, so repeating it moves nothing.
"""

from datetime import datetime
from decimal import Decimal
from typing import Final, NamedTuple

from dealerd.runtime.admin_log import AdminRecord
from dealerd.runtime.database import Connection, Pool
from dealerd.runtime.errors import Unavailable
from dealerd_services.wallet import store
from dealerd_services.wallet.earnings import earnings_in, take_turn
from dealerd_services.wallet.ledger import POST, Ledger, Posting, arguments
from dealerd_services.wallet.parts import BY_INDEX, await_postings
from dealerd_services.wallet.refusals import EarningsTooLow, PeriodOpen, RakebackPaid, money
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction, fingerprint

WHOLE: Final = 10_000
"""All of the rake, in basis points."""
TRANSACTIONS_A_PART: Final = 10_000
PLAYERS_A_PAGE: Final = 200
PREVIEWS_KEPT: Final = 10
_ATTEMPTS: Final = 10

_LOCK: Final = "SELECT pg_advisory_xact_lock(hashtextextended('dealerd rakeback ' || $1, 0))"

_GRANTED: Final = """
    SELECT starts_at, ends_at, basis_points FROM rakeback_periods
    WHERE currency = $1 AND starts_at < $3 AND ends_at > $2 AND basis_points IS NOT NULL
    ORDER BY starts_at LIMIT 1
"""
_FIND: Final = """
    SELECT id, counted_until, rake, basis_points IS NOT NULL FROM rakeback_periods
    WHERE currency = $1 AND starts_at = $2 AND ends_at = $3
"""
_BEGIN: Final = """
    WITH forgotten AS (
        DELETE FROM rakeback_periods WHERE id IN (
            SELECT id FROM rakeback_periods WHERE currency = $1 AND basis_points IS NULL
            ORDER BY id DESC OFFSET $4 - 1
        )
    )
    INSERT INTO rakeback_periods (currency, starts_at, ends_at, counted_until)
    VALUES ($1, $2, $3, $2)
    RETURNING id, counted_until, rake, false
"""

# The transactions of one batch share their time, and so stay in one part.
_PART_END: Final = """
    SELECT posted_at FROM transactions WHERE posted_at > $1 AND posted_at < $2
    ORDER BY posted_at OFFSET $3 - 1 LIMIT 1
"""
_COUNT: Final = """
    WITH hands AS MATERIALIZED (
        SELECT sequence FROM transactions
        WHERE posted_at >= $3 AND posted_at < $4 AND kind = 'hand' AND currency = $2
    ), counted AS (
        INSERT INTO rakeback_counts AS known
        SELECT $1, player_id, sum(amount) FROM hands JOIN attributed_rake USING (sequence)
        GROUP BY player_id
        ON CONFLICT (period_id, player_id) DO UPDATE SET rake = known.rake + excluded.rake
    )
    UPDATE rakeback_periods SET counted_until = $4, rake = rake + (
        SELECT coalesce(sum(e.amount), 0) FROM hands JOIN entries e USING (sequence)
        WHERE e.amount > 0 AND (SELECT kind FROM accounts WHERE id = e.account_id) = 'rake'
    )
    WHERE id = $1
    RETURNING id, counted_until, rake, false
"""

_SUMS: Final = f"""
    SELECT coalesce(sum(rake), 0), coalesce(sum(div(rake * $2, {WHOLE})), 0)
    FROM rakeback_counts WHERE period_id = $1
"""
_PAGE: Final = f"""
    SELECT player_id, rake, div(rake * $2, {WHOLE}) FROM rakeback_counts
    WHERE period_id = $1 AND player_id > $3 ORDER BY player_id LIMIT $4
"""

# One statement, so that the money is either set aside or paid, and never both or neither.
_PAY: Final = f"""
    WITH answer AS ({POST}), paid AS (
        UPDATE wallet.rakeback_periods SET owed = owed - (
            SELECT coalesce(sum(amount), 0)
            FROM answer, unnest(sequences, $21::bigint[]) AS n (sequence, amount)
            WHERE sequence IS NOT NULL
        )
        WHERE id = $20
    )
    TABLE answer
"""


class Terms(NamedTuple):
    currency: str
    start: datetime
    end: datetime
    basis_points: int

    @property
    def period(self) -> tuple[str, datetime, datetime]:
        return self.currency, self.start, self.end

    def transaction_id(self, player_id: str) -> str:
        """It has all that it takes to ask again, should a rewind lose the grant."""
        terms = f"{self.currency}/{_utc(self.start)}/{_utc(self.end)}/{self.basis_points}"
        return f"{Kind.RAKEBACK}/{terms}/{player_id}"

    def __str__(self) -> str:
        percent = Decimal(self.basis_points) / 100
        return (
            f"{percent}% of the {self.currency} rake from {_utc(self.start)} until {_utc(self.end)}"
        )


class Payment(NamedTuple):
    player_id: str
    rake: int
    amount: int
    transaction_id: str = ""


class Totals(NamedTuple):
    rake: int
    unattributed_rake: int
    amount: int
    available: int
    granted_before: bool


class Part(NamedTuple):
    payments: list[Payment]
    totals: Totals | None
    after: str | None
    """The player after whom the next part goes on, or None if this is the last."""


class _Count(NamedTuple):
    id: int
    until: datetime
    rake: Decimal
    is_granted: bool


class Rakeback:
    def __init__(self, pool: Pool, ledger: Ledger) -> None:
        self._pool = pool
        self._ledger = ledger

    async def next_part(
        self, terms: Terms, decimal_places: int, after: str, action: AdminRecord | None
    ) -> Part:
        """Without an action to record, it is a preview."""
        with self._ledger.this_incarnation() as incarnation:
            if terms.end > await self._pool.fetchval("SELECT clock_timestamp()"):
                raise PeriodOpen(f"the period does not end until {_utc(terms.end)}")
            await await_postings(self._pool)
            for _ in range(_ATTEMPTS):
                if part := await self._attempt(terms, decimal_places, after, action, incarnation):
                    return part
        raise Unavailable("others are spending the house's earnings: repeat the call")

    async def _attempt(
        self,
        terms: Terms,
        decimal_places: int,
        after: str,
        action: AdminRecord | None,
        incarnation: int,
    ) -> Part | None:
        """None if the earnings were spent on something else meanwhile."""
        totals = None
        earnings = None if after else await earnings_in(self._pool, terms.currency)
        async with self._ledger.connect(incarnation) as connection, connection.transaction():
            await connection.execute(_LOCK, terms.currency, timeout=store.LONG_SECONDS)
            await _refuse_overlap(connection, terms)
            count = await _count_more(connection, terms)
            if count.until < terms.end:
                return Part([], None, after)
            if earnings is not None:
                totals = await _totals(connection, terms, count, earnings.available)
            if action and not count.is_granted:
                if earnings is None or totals is None:
                    return Part([], None, "")  # The token was for other terms.
                _refuse_uncovered(terms, totals, decimal_places)
                if not await connection.fetch(take_turn("$1", "$2"), terms.currency, earnings.turn):
                    return None
                await _grant(connection, terms, count, totals.amount, decimal_places, action)
            rows = await connection.fetch(
                _PAGE, count.id, terms.basis_points, after, PLAYERS_A_PAGE + 1
            )
        payments = [Payment(row[0], int(row[1]), int(row[2])) for row in rows[:PLAYERS_A_PAGE]]
        if action:
            payments = await self._pay(terms, count, payments, incarnation)
        return Part(payments, totals, payments[-1].player_id if rows[PLAYERS_A_PAGE:] else None)

    async def _pay(
        self, terms: Terms, count: _Count, payments: list[Payment], incarnation: int
    ) -> list[Payment]:
        due = [each for each in payments if each.amount]
        if not due:
            return payments
        batch = [_posting(terms, each) for each in due]
        values = [*arguments(batch), count.id, [each.amount for each in due]]
        [(refusals, sequences)] = await self._ledger.commit(_PAY, values, incarnation)
        # The ledger refuses one only where the room's money would pass 64 bits.
        answers = self._ledger.take_answers(batch, refusals, sequences)
        posted = {
            payment.player_id: posting.transaction.id
            for payment, posting, refused in zip(due, batch, answers, strict=True)
            if refused is None
        }
        return [each._replace(transaction_id=posted.get(each.player_id, "")) for each in payments]


async def _refuse_overlap(connection: Connection, terms: Terms) -> None:
    row = await connection.fetchrow(_GRANTED, *terms.period)
    if row and (granted := Terms(terms.currency, *row)) != terms:
        raise RakebackPaid(
            f"rakeback is paid once for any moment, and {granted} was granted before",
            start_time=_utc(granted.start),
            end_time=_utc(granted.end),
            basis_points=granted.basis_points,
        )


async def _count_more(connection: Connection, terms: Terms) -> _Count:
    [row] = await connection.fetch(_FIND, *terms.period) or await connection.fetch(
        _BEGIN, *terms.period, PREVIEWS_KEPT
    )
    count = _Count(*row)
    if count.until == terms.end:
        return count
    await connection.execute(BY_INDEX)
    until = await connection.fetchval(_PART_END, count.until, terms.end, TRANSACTIONS_A_PART)
    [row] = await connection.fetch(
        _COUNT,
        count.id,
        terms.currency,
        count.until,
        until or terms.end,
        timeout=store.LONG_SECONDS,
    )
    return _Count(*row)


async def _totals(connection: Connection, terms: Terms, count: _Count, available: int) -> Totals:
    [sums] = await connection.fetch(_SUMS, count.id, terms.basis_points)
    attributed, amount = map(int, sums)
    rake = int(count.rake)
    return Totals(rake, rake - attributed, amount, available, count.is_granted)


def _refuse_uncovered(terms: Terms, totals: Totals, decimal_places: int) -> None:
    if totals.amount > totals.available:
        has, needs = (
            money(each, terms.currency, decimal_places)
            for each in (totals.available, totals.amount)
        )
        raise EarningsTooLow(
            f"the house has {has} of earnings to spend, and this rakeback needs {needs}",
            available=totals.available,
        )


async def _grant(
    connection: Connection,
    terms: Terms,
    count: _Count,
    amount: int,
    decimal_places: int,
    action: AdminRecord,
) -> None:
    await connection.execute(
        "UPDATE rakeback_periods SET basis_points = $2, owed = $3 WHERE id = $1",
        count.id,
        terms.basis_points,
        amount,
    )
    detail = f"{terms}: {money(amount, terms.currency, decimal_places)}"
    await store.record(connection, action._replace(detail=detail))


def _posting(terms: Terms, payment: Payment) -> Posting:
    entries = (
        Entry(Account.PLAYER, payment.amount, payment.player_id),
        Entry(Account.RAKE, -payment.amount),
    )
    name = terms.transaction_id(payment.player_id)
    transaction = Transaction(name, Kind.RAKEBACK, terms.currency, entries)
    return Posting(transaction, fingerprint(transaction))


def _utc(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
