"""The SQL. A tournament is saved together with its receipts, admin records and successor."""

from collections.abc import Sequence
from typing import Final

import msgspec

from dealerd.api.v1.common_pb2 import AdminAction
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.database import Pool
from dealerd_services.tournament.director.lifecycle import next_due
from dealerd_services.tournament.director.state import Receipt, Request, Tournament, TournamentStage
from dealerd_services.tournament.director.step import Step

encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Tournament).decode
_decode_receipt = msgspec.msgpack.Decoder(Receipt).decode

_SAVE: Final = """
WITH saved AS (
    INSERT INTO tournaments VALUES ($1, $2::bigint + 1, $3, $4, $5)
    ON CONFLICT (id) DO UPDATE SET (version, ended, due_at, state)
        = (excluded.version, excluded.ended, excluded.due_at, excluded.state)
    WHERE tournaments.version = $2
    RETURNING id
), receipted AS (
    INSERT INTO receipts SELECT id, r.* FROM saved, unnest($6::text[], $7::text[], $8::bytea[]) r
    ON CONFLICT (tournament_id, caller, request_id) DO UPDATE SET receipt = excluded.receipt
), recorded AS (
    INSERT INTO deeds (target, actor, action, reason)
    SELECT id, d.* FROM saved, unnest($9::text[], $10::text[], $11::text[]) d
), succeeded AS (
    INSERT INTO tournaments SELECT $12, 1, false, 'Infinity', $13 FROM saved
    WHERE $12::text IS NOT NULL
)
SELECT count(*) FROM saved
"""


async def load(pool: Pool, tournament_id: str, known: int) -> tuple[int, bytes | None]:
    """Its version, 0 if there is none, and its state unless that is the version known."""
    row = await pool.fetchrow(
        "SELECT version, CASE WHEN version <> $2 THEN state END FROM tournaments WHERE id = $1",
        tournament_id,
        known,
    )
    return (row[0], row[1]) if row else (0, None)


async def save(pool: Pool, step: Step, state: bytes, after: int) -> bool:
    """False if the tournament is no longer at version `after`, which is 0 for a new one."""
    tournament, successor = step.tournament, step.successor
    receipts = {(each.request.caller, each.request.request_id): each for each in step.receipts}
    saved = await pool.fetchval(
        _SAVE,
        tournament.id,
        after,
        tournament.stage is TournamentStage.ENDED,
        next_due(tournament),
        state,
        [caller for caller, _ in receipts],
        [request_id for _, request_id in receipts],
        list(map(encode, receipts.values())),
        *(list(zip(*step.admin_records, strict=True)) or [(), (), ()]),
        successor and successor.id,
        successor and encode(successor),
    )
    return bool(saved)


async def receipts(
    pool: Pool, tournament_id: str, requests: Sequence[Request]
) -> dict[tuple[str, str], Receipt]:
    if not requests:
        return {}
    rows = await pool.fetch(
        "SELECT caller, request_id, receipt FROM receipts"
        " JOIN unnest($2::text[], $3::text[]) wanted(caller, request_id) USING (caller, request_id)"
        " WHERE tournament_id = $1",
        tournament_id,
        [request.caller for request in requests],
        [request.request_id for request in requests],
    )
    return {(row[0], row[1]): _decode_receipt(row[2]) for row in rows}


async def due(pool: Pool, now: float) -> list[str]:
    rows = await pool.fetch("SELECT id FROM tournaments WHERE NOT ended AND due_at <= $1", now)
    return [row[0] for row in rows]


async def list_ids(
    pool: Pool, *, after: str = "", ended_too: bool = False, caller: str = "", limit: int | None
) -> list[str]:
    """With a `caller`, only those that have carried out a command of theirs."""
    rows = await pool.fetch(
        """
        SELECT id FROM tournaments WHERE id > $1 AND ($2 OR NOT ended) AND (
            $3 = '' OR EXISTS (SELECT FROM receipts WHERE tournament_id = id AND caller = $3)
        ) ORDER BY id LIMIT $4
        """,
        after,
        ended_too,
        caller,
        limit,
    )
    return [row[0] for row in rows]


async def list_deeds(
    pool: Pool, tournament_id: str, before: int | None, limit: int
) -> list[tuple[int, AdminAction]]:
    rows = await pool.fetch(
        "SELECT id, time, actor, action, target, reason FROM deeds"
        " WHERE id < $1 AND $2 IN ('', target) ORDER BY id DESC LIMIT $3",
        before or MAX_AMOUNT,
        tournament_id,
        limit,
    )
    return [(fields.pop("id"), AdminAction(**fields)) for fields in map(dict, rows)]
