"""One player's shares of rake (rule K4).

They have no index by player, which every hand would pay for. A table's rake account has an entry
for each raked hand, so it is read for the time of each sitting. The seat's own entries would miss
a hand in which the player won back just what they had put in.
"""

from typing import Final

from dealerd.api.v1.wallet_pb2 import ListRakeSharesResponse
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Pool
from dealerd.runtime.paging import decode_page_token, encode_page_token
from dealerd_services.wallet.parts import BY_INDEX
from dealerd_services.wallet.store import snapshot

SITTINGS_A_PAGE: Final = 20

_SITTINGS: Final = """
    SELECT id FROM accounts WHERE player_id = $1 AND kind = 'seat' AND id >= $2
    ORDER BY id + 0 LIMIT $3
"""
_SHARES: Final = f"""
    SELECT seat.id AS sitting, sequence, t.id, t.posted_at, t.table_id, t.currency, share.amount
    FROM accounts seat
    JOIN accounts rake ON (rake.player_id, rake.kind, rake.table_id, rake.currency)
        = ('', 'rake', seat.table_id, seat.currency),
    LATERAL (
        SELECT min(sequence) AS first, max(sequence) AS last FROM entries WHERE account_id = seat.id
    ) sat,
    LATERAL (
        SELECT sequence, (shares ->> seat.player_id)::bigint AS amount
        FROM entries JOIN rake_shares USING (sequence)
        WHERE account_id = rake.id AND shares ->> seat.player_id IS NOT NULL
            AND sequence >= sat.first
            AND sequence > CASE WHEN seat.id = $2 THEN $3::bigint ELSE 0 END
            AND sequence <= CASE WHEN seat.funded THEN {MAX_AMOUNT} ELSE sat.last END
        ORDER BY sequence LIMIT $4
    ) share
    JOIN transactions t USING (sequence)
    WHERE seat.id = ANY($1) ORDER BY 1, 2 LIMIT $4
"""


async def shares_page(pool: Pool, player_id: str, size: int, token: str) -> ListRakeSharesResponse:
    sitting, after = decode_page_token(token, int, int) or (0, 0)
    async with snapshot(pool) as connection:
        await connection.execute(BY_INDEX)
        found = await connection.fetch(_SITTINGS, player_id, sitting, SITTINGS_A_PAGE + 1)
        sittings = [row["id"] for row in found]
        rows = await connection.fetch(_SHARES, sittings[:SITTINGS_A_PAGE], sitting, after, size + 1)

    response = ListRakeSharesResponse()
    if len(rows) > size:
        response.next_page_token = encode_page_token(*rows[size - 1][:2])
    elif len(sittings) > SITTINGS_A_PAGE:
        response.next_page_token = encode_page_token(sittings[-1], 0)
    for row in rows[:size]:
        response.shares.add(
            transaction_id=row["id"],
            time=row["posted_at"],
            table_id=row["table_id"],
            currency=row["currency"],
            amount=row["amount"],
        )
    return response
