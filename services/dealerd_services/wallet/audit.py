"""Checks the books: all of them on request, and a bounded slice at a time in the background."""

from msgspec import Struct

from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Connection, Pool
from dealerd_services.wallet.store import LONG_SECONDS, snapshot
from dealerd_services.wallet.transactions import Account

_MOST_PROBLEMS = 100

# Each query finds one sort of problem between the keys $1 and $2, and words it.
_TRANSACTION_CHECKS = (
    """
    SELECT format('transaction %s does not balance: its entries add up to %s',
                  (SELECT to_json(id) FROM wallet.transactions t WHERE t.sequence = e.sequence),
                  sum(amount))
    FROM wallet.entries e WHERE sequence BETWEEN $1 AND $2
    GROUP BY sequence HAVING sum(amount) <> 0
    """,
    """
    SELECT format('the entry of account %s at sequence %s belongs to no posted transaction '
                  'in its currency', account_id, sequence)
    FROM wallet.entries e
    WHERE sequence BETWEEN $1 AND $2 AND (
        (SELECT currency FROM wallet.transactions t
         WHERE t.sequence = e.sequence AND refusal IS NULL)
        = (SELECT currency FROM wallet.accounts WHERE id = e.account_id)
    ) IS NOT TRUE
    """,
    """
    SELECT format('the running balance of account %s breaks at sequence %s', account_id, sequence)
    FROM wallet.entries e
    WHERE sequence BETWEEN $1 AND $2 AND balance::numeric - amount <> coalesce((
        SELECT balance FROM wallet.entries WHERE account_id = e.account_id AND sequence < e.sequence
        ORDER BY sequence DESC LIMIT 1
    ), 0)
    """,
)

# With unbroken running balances, the last entry's is the sum of all the account's entries.
_ACCOUNT_CHECKS = (
    """
    SELECT format('%s account %s (%s) holds %s, but its entries come to %s', kind, id,
                  to_json(concat_ws(' ', nullif(table_id || tournament_id, ''),
                                    nullif(player_id, ''), currency)),
                  a.balance, coalesce(last.balance, 0))
    FROM wallet.accounts a
    LEFT JOIN LATERAL (
        SELECT balance FROM wallet.entries WHERE account_id = a.id ORDER BY sequence DESC LIMIT 1
    ) last ON true
    WHERE id BETWEEN $1 AND $2 AND a.balance <> coalesce(last.balance, 0)
    """,
)

_HOLDINGS = """
    SELECT currency, kind::text, sum(balance) FROM wallet.accounts WHERE funded GROUP BY 1, 2
"""

_FLOWS = """
    SELECT t.currency, coalesce(original.kind, t.kind)::text, -sum(e.amount)
    FROM wallet.accounts a
    JOIN wallet.entries e ON e.account_id = a.id
    JOIN wallet.transactions t USING (sequence)
    LEFT JOIN wallet.transactions original ON original.id = t.reverses
    WHERE a.player_id = '' AND a.kind = 'outside'
    GROUP BY 1, 2
"""

Holdings = dict[str, dict[Account, int]]


class Totals(Struct, frozen=True):
    currency: str
    deposits: int
    withdrawals: int
    guarantees: int
    players: int
    seats: int
    prize_pools: int
    rake: int


class Audit(Struct, frozen=True):
    problems: list[str]
    totals: list[Totals]
    table_ids: list[str]
    tournament_ids: list[str]
    transactions: int
    accounts: int


async def audit_ledger(pool: Pool) -> Audit:
    """Checks everything, in one snapshot, and holds up no posting."""
    async with snapshot(pool) as connection:
        holdings = await _holdings(connection)
        checks = _TRANSACTION_CHECKS + _ACCOUNT_CHECKS
        problems = await _problems(connection, checks, -MAX_AMOUNT, MAX_AMOUNT)
        rows = await connection.fetch(_FLOWS, timeout=LONG_SECONDS)
        flows = {(code, kind): int(total) for code, kind, total in rows}
        escrows = await connection.fetch(
            """
            SELECT DISTINCT table_id, tournament_id FROM wallet.accounts
            WHERE funded AND kind IN ('seat', 'prize_pool') ORDER BY 1, 2
            """
        )
        return Audit(
            problems=_imbalances(holdings) + problems,
            totals=[_totals(code, held, flows) for code, held in holdings.items()],
            table_ids=[table_id for table_id, _ in escrows if table_id],
            tournament_ids=[tournament_id for _, tournament_id in escrows if tournament_id],
            transactions=await connection.fetchval(
                "SELECT count(*) FROM wallet.transactions WHERE refusal IS NULL",
                timeout=LONG_SECONDS,
            ),
            accounts=await connection.fetchval(
                "SELECT count(*) FROM wallet.accounts", timeout=LONG_SECONDS
            ),
        )


class RollingAudit:
    """Walks the ledger from its newest rows to its oldest, a slice at a time, and starts again.

    It stays on a slice that has a problem, so the alert lasts until the problem is mended.
    """

    def __init__(self, pool: Pool, slice_size: int) -> None:
        self._pool = pool
        self._size = slice_size
        self._scans = (
            _Scan(_TRANSACTION_CHECKS, "SELECT sequence AS key FROM wallet.transactions"),
            _Scan(_ACCOUNT_CHECKS, "SELECT id AS key FROM wallet.accounts"),
        )

    async def check_next(self) -> tuple[list[str], Holdings]:
        """The next slice's problems, and what each kind of account holds now."""
        async with snapshot(self._pool) as connection:
            holdings = await _holdings(connection)
            problems = _imbalances(holdings)
            for scan in self._scans:
                problems += await scan.check_next(connection, self._size)
        return problems, holdings


class _Scan(Struct):
    checks: tuple[str, ...]
    keys: str
    top: int = MAX_AMOUNT

    async def check_next(self, connection: Connection, size: int) -> list[str]:
        # Keys have wide gaps, so a slice is a count of rows and not a range.
        keys = await connection.fetch(
            f"SELECT key FROM ({self.keys}) k WHERE key <= $1 ORDER BY key DESC LIMIT $2",
            self.top,
            size,
        )
        bottom = keys[-1][0] if len(keys) == size else 0
        problems = await _problems(connection, self.checks, bottom, self.top)
        if not problems:
            self.top = bottom - 1 if bottom else MAX_AMOUNT
        elif keys and self.top == MAX_AMOUNT:
            self.top = keys[0][0]
        return problems


async def _problems(
    connection: Connection, checks: tuple[str, ...], first: int, last: int
) -> list[str]:
    problems = []
    for check in checks:
        rows = await connection.fetch(
            f"{check} LIMIT {_MOST_PROBLEMS}", first, last, timeout=LONG_SECONDS
        )
        problems += [row[0] for row in rows]
    return problems


async def _holdings(connection: Connection) -> Holdings:
    codes = await connection.fetch("SELECT code FROM wallet.currencies ORDER BY code")
    holdings = {code: dict.fromkeys(Account, 0) for (code,) in codes}
    for code, kind, total in await connection.fetch(_HOLDINGS):
        holdings[code][Account(kind)] = int(total)
    return holdings


def _imbalances(holdings: Holdings) -> list[str]:
    return [
        f"the {code} accounts add up to {total}, not to 0"
        for code, held in holdings.items()
        if (total := sum(held.values()))
    ]


def _totals(code: str, held: dict[Account, int], flows: dict[tuple[str, str], int]) -> Totals:
    def flow(*kinds: str) -> int:
        return sum(flows.get((code, kind), 0) for kind in kinds)

    # Turnover, unlike a balance, can pass 64 bits, and that must not stop every later audit.
    def capped(amount: int) -> int:
        return min(amount, MAX_AMOUNT)

    return Totals(
        currency=code,
        deposits=capped(flow("deposit")),
        withdrawals=capped(-flow("withdrawal")),
        guarantees=capped(flow("guarantee", "refund")),
        players=capped(held[Account.PLAYER]),
        seats=capped(held[Account.SEAT]),
        prize_pools=capped(held[Account.PRIZE_POOL]),
        rake=capped(held[Account.RAKE]),
    )
