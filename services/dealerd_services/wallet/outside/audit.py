"""Reads the outside wallet's list from its beginning, and names how it differs from the room's.

The follower has numbered the transfers by their place in that list. So a gap shows what the wallet
has forgotten since, and the parts of an audit need to remember only a cursor and a place.
"""

import asyncio
from typing import Final, NamedTuple

import asyncpg

from dealerd.api.v1 import outside_wallet_pb2 as pb
from dealerd.api.v1.wallet_pb2 import AuditOutsideWalletResponse
from dealerd.runtime.amounts import Units
from dealerd.runtime.database import Pool
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.figures import as_fields
from dealerd.runtime.outages import is_outage
from dealerd.runtime.paging import decode_page_token, encode_page_token
from dealerd_services.wallet.figures import figure_sql, units_by_code
from dealerd_services.wallet.outside import metrics
from dealerd_services.wallet.outside.client import OutsideWallet
from dealerd_services.wallet.outside.follower import CannotCompare, Follower
from dealerd_services.wallet.parts import current_generation
from dealerd_services.wallet.refusals import LedgerRewound

_CATCH_UP_SECONDS: Final = 20
_COLUMNS: Final = "id, state, credit, player_id, currency, amount, place"
_LISTED: Final = f"SELECT {_COLUMNS} FROM outside_transfers WHERE id = ANY($1)"
_BETWEEN: Final = f"""
SELECT {_COLUMNS} FROM outside_transfers WHERE place > $1 AND place <= $2 AND id <> ALL($3)
ORDER BY place LIMIT 100
"""
_NEVER_LISTED: Final = f"""
SELECT {_COLUMNS} FROM outside_transfers
WHERE state = 'moved' AND place IS NULL AND amount > 0 AND closed_at < $1
ORDER BY number LIMIT 100
"""

_UNSETTLED: Final = """
SELECT player_id, currency, sum(owed) AS owed, sum(in_doubt) AS in_doubt, sum(debt) AS debt
FROM (
    SELECT player_id, currency, amount * credit::int AS owed,
        amount * (NOT credit AND cause <> 'correction')::int AS in_doubt,
        amount * (NOT credit AND cause = 'correction')::int AS debt
    FROM outside_transfers WHERE state IN ('owed', 'open')
    UNION ALL
    SELECT player_id, currency, greatest(-amount, 0), 0, greatest(amount, 0)
    FROM outside_debts WHERE amount <> 0
) parts
GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 1000
"""

_STRANDED: Final = f"""
SELECT format('the account of %s holds %s, and the credits on their way come to %s',
              to_json(player_id), {figure_sql("sum(parts.held)", "parts.currency")},
              {figure_sql("sum(parts.booked)", "parts.currency")})
FROM (
    SELECT player_id, currency, balance AS held, 0 AS booked FROM accounts
    WHERE funded AND kind = 'player' AND currency IN (TABLE outside_currencies)
    UNION ALL
    SELECT player_id, currency, 0, booked FROM outside_transfers
    WHERE state IN ('owed', 'open') AND credit
) parts
GROUP BY player_id, currency HAVING sum(held) <> sum(booked) LIMIT 100
"""

_MEASURES: Final = """
SELECT count(*), coalesce(extract(epoch FROM clock_timestamp() - min(created_at)), 0),
    (SELECT count(*) FROM outside_debts WHERE amount > 0 AND declines > 0)
FROM outside_transfers WHERE state IN ('owed', 'open')
"""


class _Position(NamedTuple):
    generation: int
    last_place: int
    """Where the audit ends."""
    place: int = 0
    cursor: str = ""


class OutsideAudit:
    def __init__(self, pool: Pool, wallet: OutsideWallet | None, follower: Follower | None) -> None:
        self._pool = pool
        self._wallet = wallet
        self._follower = follower

    @property
    def has_wallet(self) -> bool:
        return self._wallet is not None

    async def part(self, token: str) -> AuditOutsideWalletResponse:
        key = decode_page_token(token, int, int, int, str)
        part = AuditOutsideWalletResponse()
        if not (self._wallet or await self._pool.fetchval("SELECT 1 FROM outside_currencies")):
            return part
        part.room_id = await self._pool.fetchval("SELECT room_id FROM outside_wallet")
        position = _Position(*key) if key else await self._begin(part)
        if position is not None:
            await self._compare_page(position, part)
        return part

    async def measure_periodically(self, seconds: float) -> None:
        while True:
            try:
                [(unfinished, oldest, debtors)] = await self._pool.fetch(_MEASURES)
            except Exception as error:
                if not is_outage(error):
                    raise
            else:
                metrics.UNFINISHED.set(unfinished)
                metrics.OLDEST.set(oldest)
                metrics.DEBTORS.set(debtors)
            await asyncio.sleep(seconds)

    async def _begin(self, part: AuditOutsideWalletResponse) -> _Position | None:
        """None if the list cannot be read."""
        generation = await current_generation(self._pool)
        began_at = await self._pool.fetchval("SELECT clock_timestamp()")
        hindrance = await self._catch_up()
        for row in await self._pool.fetch(_UNSETTLED):
            sums = {name: int(row[name]) for name in ("owed", "in_doubt", "debt")}
            part.unsettled.add(**as_fields({**row, **sums}))
        part.problems.extend(row[0] for row in await self._pool.fetch(_STRANDED))
        if hindrance:
            part.problems.append(f"the transfers cannot be compared: {hindrance}")
            return None
        units = await units_by_code(self._pool)
        never_listed = await self._pool.fetch(_NEVER_LISTED, began_at)
        part.problems.extend(_missing(row, units) for row in never_listed)
        last_place = await self._pool.fetchval("SELECT last_place FROM outside_wallet")
        return _Position(generation, last_place)

    async def _catch_up(self) -> str:
        """Says what has kept it from the list's end, if anything."""
        if self._follower is None:
            return "a currency is held outside, and DEALERD_OUTSIDE_WALLET_ADDRESS is not set"
        try:
            await asyncio.wait_for(self._follower.catch_up(), _CATCH_UP_SECONDS)
        except (Unavailable, CannotCompare) as error:
            return str(error)
        except TimeoutError:
            return "the room is still catching up with the outside wallet's list"
        return ""

    async def _compare_page(self, position: _Position, part: AuditOutsideWalletResponse) -> None:
        try:
            if self._wallet is None:
                raise Unavailable("DEALERD_OUTSIDE_WALLET_ADDRESS is not set")
            page = await self._wallet.list_transfers(part.room_id, position.cursor)
        except Unavailable as error:
            part.problems.append(f"the transfers cannot be compared: {error}")
            return
        ids = [each.transfer.id for each in page.transfers]
        rows = {row["id"]: row for row in await self._pool.fetch(_LISTED, ids)}
        units = await units_by_code(self._pool)

        place, is_last = position.place, not page.transfers
        for listed in page.transfers:
            row = rows.get(listed.transfer.id)
            if row and (row["place"] or 0) > position.last_place:
                is_last = True
                break
            part.transfers += 1
            if problem := _difference(listed, row, place, units):
                part.problems.append(problem)
            place = max(place, (row and row["place"]) or 0)

        end = position.last_place if is_last else place
        unlisted = await self._pool.fetch(_BETWEEN, position.place, end, ids)
        part.problems.extend(_missing(row, units) for row in unlisted)
        if await current_generation(self._pool) != position.generation:
            raise LedgerRewound("the ledger has gone back in time meanwhile: start again")
        if not is_last:
            following = position._replace(place=place, cursor=page.cursor)
            part.next_page_token = encode_page_token(*following)


def _difference(
    listed: pb.ListedTransfer, row: asyncpg.Record | None, place: int, units: dict[str, Units]
) -> str:
    """`place` is the highest among those that were listed before it."""
    transfer = listed.transfer
    theirs = _describe(listed.credit, transfer.amount, transfer.currency, transfer.player_id, units)
    said = f"the outside wallet lists {transfer.id[:128]!r}, {theirs}"
    if row is None:
        return f"{said}, which the room does not know"
    ours = _describe(row["credit"], row["amount"], row["currency"], row["player_id"], units)
    if ours != theirs:
        return f"{said}, which the room sent as {ours}"
    if row["state"] == "void":
        return f"{said}, and had answered that it took nothing"
    if row["place"] is not None and row["place"] <= place:
        return f"{said}, twice or out of order"
    return ""


def _missing(row: asyncpg.Record, units: dict[str, Units]) -> str:
    ours = _describe(row["credit"], row["amount"], row["currency"], row["player_id"], units)
    return f"the outside wallet does not list {row['id']!r}, {ours}, which it had confirmed"


def _describe(
    credit: bool, amount: int, currency: str, player_id: str, units: dict[str, Units]
) -> str:
    kind = "credit" if credit else "debit"
    money = units.get(currency, Units(currency[:12])).money(amount)
    return f"a {kind} of {money} for {player_id[:128]!r}"
