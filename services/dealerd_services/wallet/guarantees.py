"""What the house has ever put into prize pools, less what it got back.

Guarantees are paid from outside, so no balance says this. `guarantee_sums` has it up to some entry
of that account, whose entries commit in order, and only the later ones need be read.
"""

from typing import Final

from dealerd.runtime.database import Connection, Pool
from dealerd_services.wallet.store import LONG_SECONDS

# Each currency's sum after at most $2 more entries, or after all of them.
_SUMS: Final = """
    SELECT a.currency, later.last, later.entries, coalesce(known.amount, 0) + later.paid AS amount
    FROM wallet.accounts a
    LEFT JOIN wallet.guarantee_sums known USING (currency), LATERAL (
        SELECT max(sequence) AS last, count(*) AS entries, coalesce(-sum(amount) FILTER (
            WHERE (SELECT kind FROM wallet.transactions WHERE sequence = e.sequence)
                IN ('guarantee', 'refund')
        ), 0) AS paid
        FROM (
            SELECT sequence, amount FROM wallet.entries
            WHERE account_id = a.id AND sequence > coalesce(known.sequence, 0)
            ORDER BY sequence LIMIT $2
        ) e
    ) later
    WHERE a.player_id = '' AND a.kind = 'outside' AND a.sitting_id = '' AND $1 IN ('', a.currency)
"""

# Only a whole slice is stored, so a report on a small ledger writes nothing.
_SUM_UP: Final = f"""
    WITH slices AS (SELECT currency, last, amount FROM ({_SUMS}) sums WHERE entries = $2),
    stored AS (
        INSERT INTO wallet.guarantee_sums AS known SELECT * FROM slices ORDER BY currency
        ON CONFLICT (currency) DO UPDATE SET sequence = excluded.sequence, amount = excluded.amount
        WHERE known.sequence < excluded.sequence
    )
    SELECT NOT EXISTS (TABLE slices)
"""


async def guarantees_so_far(connection: Connection, currency: str) -> dict[str, int]:
    """By currency, for this one or for all if it is empty."""
    rows = await connection.fetch(_SUMS, currency, None, timeout=LONG_SECONDS)
    return {row["currency"]: int(row["amount"]) for row in rows}


async def sum_up_guarantees(pool: Pool, currency: str, most: int) -> bool:
    """Takes `most` more entries into each stored sum. Says whether fewer than that were left."""
    is_done: bool = await pool.fetchval(_SUM_UP, currency, most, timeout=LONG_SECONDS)
    return is_done
