"""Reading the lobby. Its rows are written with each table's journal."""

from collections.abc import Collection
from typing import Final

import asyncpg

from dealerd.api.v1 import admin_pb2, tables_pb2
from dealerd.api.v1.table_service_pb2 import ListTablesRequest
from dealerd.runtime.auth import Caller
from dealerd.runtime.database import Pool
from dealerd.runtime.generations import list_rewinds
from dealerd_services.table.store.lobby_games import mixed_games, mixes_that_may_have

SCHEDULED: Final = "(closed AND busy AND NOT frozen)"
"""A closed table has nothing to do but wait for its hours."""


async def list_tables(
    pool: Pool, wanted: ListTablesRequest, caller: Caller, after: str, limit: int
) -> list[tables_pb2.TableInfo]:
    """A row does not say which games a table lists, so those are sifted here."""
    found: list[tables_pb2.TableInfo] = []
    while len(found) < limit:
        tables = await _read_tables(pool, wanted, caller, after, limit)
        found += [table for table in tables if _deals(table.config, wanted.game_id)]
        if len(tables) < limit:
            break
        after = tables[-1].id
    return found[:limit]


def _deals(config: tables_pb2.TableConfig, game_id: str) -> bool:
    return game_id in ("", config.game_id) or game_id in mixed_games(config)


async def _read_tables(
    pool: Pool, wanted: ListTablesRequest, caller: Caller, after: str, limit: int
) -> list[tables_pb2.TableInfo]:
    mixes = mixes_that_may_have(wanted.game_id) if wanted.include_mixes else []
    rows = await pool.fetch(
        f"""
        SELECT info, hands, average_pot, unreadable
        FROM lobby JOIN snapshots USING (table_id) JOIN heads USING (table_id)
        WHERE table_id > $1
            AND (admitted IS NULL OR $3 OR $2 = ANY(admitted))
            AND (tournament_id = $4 OR ($4 = '' AND ($5 OR $14 <> '')))
            AND (NOT $5 OR $2 = ANY(seated))
            AND ($14 = '' OR $14 = ANY(seated) OR $14 = ANY(waiting))
            AND ($6 OR NOT closed OR ($15 AND {SCHEDULED}))
            AND (cardinality($7::text[]) = 0 OR game_id = ANY($7))
            AND $8 IN (0, betting_limit) AND $9 IN ('', currency)
            AND stake >= $10 AND ($11::bigint = 0 OR stake <= $11)
            AND (NOT $12 OR seats_taken < seats)
        ORDER BY table_id LIMIT $13
        """,
        after,
        caller.id,
        caller.is_staff,
        wanted.tournament_id,
        wanted.mine,
        wanted.include_closed,
        [wanted.game_id, *mixes] if wanted.game_id else [],
        wanted.limit,
        wanted.currency,
        wanted.min_stake,
        wanted.max_stake,
        wanted.with_free_seat,
        limit,
        wanted.player_id,
        wanted.include_scheduled,
    )
    return [table_info(row) for row in rows]


def table_info(row: asyncpg.Record) -> tables_pb2.TableInfo:
    info = tables_pb2.TableInfo.FromString(row["info"])
    info.hands = row["hands"]
    info.average_pot = row["average_pot"]
    if row["unreadable"]:
        info.status = tables_pb2.TABLE_STATUS_FROZEN
    return info


async def stored_info(pool: Pool, table_id: str) -> tables_pb2.TableInfo:
    """Of a table that exists. A closed one keeps its row."""
    info = await pool.fetchval("SELECT info FROM lobby WHERE table_id = $1", table_id)
    return tables_pb2.TableInfo.FromString(info)


async def read_tables(pool: Pool, table_ids: Collection[str]) -> list[tables_pb2.TableInfo]:
    """Those that exist. One that is closed and frozen is given as closed, and not as dormant."""
    rows = await pool.fetch(
        "SELECT info, hands, average_pot, unreadable, closed"
        " FROM lobby JOIN snapshots USING (table_id) JOIN heads USING (table_id)"
        " WHERE table_id = ANY($1)",
        table_ids,
    )
    tables = [table_info(row) for row in rows]
    for row, table in zip(rows, tables, strict=True):
        if row["closed"] and table.status == tables_pb2.TABLE_STATUS_FROZEN:
            table.status, table.dormant = tables_pb2.TABLE_STATUS_CLOSED, False
    return tables


async def admits(pool: Pool, table_id: str, player_id: str) -> bool:
    return bool(
        await pool.fetchval(
            "SELECT admitted IS NULL OR $2 = ANY(admitted) FROM lobby WHERE table_id = $1",
            table_id,
            player_id,
        )
    )


async def busy_tables(pool: Pool, shards: Collection[int]) -> list[str]:
    """Those at which something may happen without a command."""
    rows = await pool.fetch("SELECT table_id FROM lobby WHERE busy AND shard = ANY($1)", shards)
    return [row[0] for row in rows]


async def tables_holding(pool: Pool, player_ids: Collection[str]) -> list[str]:
    """Those at which any of them may sit or wait.

    Only a full table has a waiting list. `waiting` would not do, since 0.1.0 does not write it.
    """
    rows = await pool.fetch(
        "SELECT table_id FROM lobby WHERE busy AND (seated && $1::text[] OR seats_taken = seats)",
        player_ids,
    )
    return [row[0] for row in rows]


async def occupied_cash_tables(pool: Pool) -> list[str]:
    rows = await pool.fetch("SELECT table_id FROM lobby WHERE busy AND tournament_id = ''")
    return [row[0] for row in rows]


async def tournament_seats(
    pool: Pool, tournament_ids: Collection[str]
) -> dict[tuple[str, str], str]:
    """From a tournament and a player to the table at which they sit."""
    rows = await pool.fetch(
        "SELECT tournament_id, table_id, seated FROM lobby"
        " WHERE tournament_id = ANY($1) AND NOT closed",
        tournament_ids,
    )
    return {(row[0], player_id): row[1] for row in rows for player_id in row[2]}


async def ended_tournaments(pool: Pool, tournament_ids: Collection[str]) -> set[str]:
    """Those that have had a first table, and have none open. No running one is left so."""
    rows = await pool.fetch(
        """
        SELECT id FROM unnest($1::text[]) AS id JOIN lobby ON table_id = id || '--1'
        WHERE NOT EXISTS (SELECT FROM lobby WHERE tournament_id = id AND NOT closed)
        """,
        tournament_ids,
    )
    return {row[0] for row in rows}


async def room_status(pool: Pool) -> admin_pb2.GetRoomStatusResponse:
    [row] = await pool.fetch(
        """
        SELECT count(*) AS tables, coalesce(sum(seats_taken), 0) AS seats_taken,
            count(*) FILTER (WHERE frozen OR unreadable) AS frozen_tables,
            (SELECT coalesce(sum(hands), 0)::bigint FROM snapshots) AS hands,
            (SELECT count(*) FROM replicas WHERE expires_at > clock_timestamp()) AS replicas
        FROM lobby JOIN heads USING (table_id) WHERE NOT closed
        """
    )
    return admin_pb2.GetRoomStatusResponse(**row, rewinds=await list_rewinds(pool))
