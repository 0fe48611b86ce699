"""The transactions with the outside world that a rewind has lost, for the cashier to repeat."""

from typing import Final

from dealerd.api.v1.ledger_pb2 import TRANSACTION_KIND_RAKEBACK, PostedTransaction
from dealerd.api.v1.wallet_pb2 import ListLostTransactionsResponse
from dealerd.runtime.database import Pool
from dealerd.runtime.generations import list_rewinds
from dealerd.runtime.paging import decode_page_token, encode_page_token
from dealerd_services.wallet.messages import unstamped
from dealerd_services.wallet.shapes import SHAPES, TRANSFER
from dealerd_services.wallet.transactions import Transaction

_subject: Final = "dealerd.v1.ledger.{}".format
_SUBJECTS: Final = [_subject(kind) for kind, shape in SHAPES.items() if shape.poster == "admin"]

# A payment may never come again, as when its player's hands were lost too. Its id names its period.
_PAID_AGAIN: Final = """
    SELECT ARRAY(
        SELECT name FROM unnest($1::text[]) name JOIN rakeback_periods
            ON currency = split_part(name, '/', 2)
            AND starts_at = split_part(name, '/', 3)::timestamptz
            AND ends_at = split_part(name, '/', 4)::timestamptz
        WHERE basis_points IS NOT NULL AND owed = 0
    )
"""


async def was_lost(pool: Pool, transaction: Transaction) -> bool:
    """Whether a rewind has lost this very transaction with the outside world."""
    subject = _subject(transaction.kind)
    # A message is the sequence and the time, and then this.
    return subject in _SUBJECTS and await pool.fetchval(
        "SELECT count(*) > 0 FROM lost_events WHERE subject = $1 AND position($2 IN payload) > 0",
        subject,
        unstamped(transaction).SerializeToString(),
    )


async def lost_page(pool: Pool, size: int, token: str) -> ListLostTransactionsResponse:
    [after] = decode_page_token(token, int) or [0]
    rows = await pool.fetch(
        "SELECT id, payload FROM lost_events WHERE id > $1 AND subject = ANY($2)"
        " ORDER BY id LIMIT $3",
        after,
        _SUBJECTS,
        size,
    )
    lost = [PostedTransaction.FromString(row["payload"]) for row in rows]
    # What an outside wallet did in the lost history is undone there, with no cashier's help.
    lost = [each for each in lost if not each.transaction.id.startswith(TRANSFER)]
    repeated = await pool.fetchval(
        "SELECT ARRAY(SELECT id FROM transactions WHERE id = ANY($1) AND refusal IS NULL)",
        [each.transaction.id for each in lost],
    )
    payments = [each for each in lost if each.transaction.kind == TRANSACTION_KIND_RAKEBACK]
    repeated += await pool.fetchval(_PAID_AGAIN, [each.transaction.id for each in payments])
    return ListLostTransactionsResponse(
        transactions=[each for each in lost if each.transaction.id not in repeated],
        next_page_token=encode_page_token(rows[-1]["id"]) if len(rows) == size else "",
        rewinds=await list_rewinds(pool),
    )
