"""Freezes, self-exclusions and deposit limits. `wallet.restriction` enforces them."""

from datetime import timedelta

from dealerd.api.v1.wallet_pb2 import DepositLimit, PlayerLimits
from dealerd.runtime.database import Connection

LONGEST_EXCLUSION_DAYS = 36_500
LONGEST_WINDOW_DAYS = 366


async def player_limits(connection: Connection, player_id: str) -> PlayerLimits:
    limits = PlayerLimits()
    player = await connection.fetchrow(
        "SELECT *, excluded_until > clock_timestamp() AS excluded FROM players WHERE id = $1",
        player_id,
    )
    if player is None:
        return limits
    limits.frozen = player["frozen"]
    if player["excluded"]:
        limits.excluded_until.FromDatetime(player["excluded_until"])

    rows = await connection.fetch(
        """
        SELECT DISTINCT ON (currency, pending) *
        FROM (SELECT *, starts_at > clock_timestamp() AS pending FROM deposit_limits) l
        WHERE player_id = $1 ORDER BY currency, pending, starts_at DESC
        """,
        player_id,
    )
    for row in rows:
        limit = DepositLimit(currency=row["currency"], amount=row["amount"], days=row["days"])
        if row["pending"]:
            limits.pending_deposit_limits.add(limit=limit, start_time=row["starts_at"])
        elif limit.HasField("amount"):
            limits.deposit_limits.append(limit)
    return limits


async def freeze(connection: Connection, player_id: str, frozen: bool) -> None:
    await connection.execute(
        "INSERT INTO players (id, frozen) VALUES ($1, $2)"
        " ON CONFLICT (id) DO UPDATE SET frozen = $2",
        player_id,
        frozen,
    )


async def exclude(connection: Connection, player_id: str, days: int) -> None:
    await connection.execute(
        """
        INSERT INTO players (id, excluded_until)
        VALUES ($1, clock_timestamp() + $2::integer * interval '24 hours')
        ON CONFLICT (id) DO UPDATE
        SET excluded_until = greatest(players.excluded_until, excluded.excluded_until)
        """,
        player_id,
        days,
    )


async def set_deposit_limit(
    connection: Connection, player_id: str, limit: DepositLimit, cooling_off: timedelta
) -> None:
    # The player's row is the lock, so that two changes are judged one after the other.
    await connection.execute(
        "INSERT INTO players (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = players.id",
        player_id,
    )
    await connection.execute(
        "DELETE FROM deposit_limits"
        " WHERE player_id = $1 AND currency = $2 AND starts_at > clock_timestamp()",
        player_id,
        limit.currency,
    )
    in_force = (await player_limits(connection, player_id)).deposit_limits
    loosens = any(_loosens(limit, old) for old in in_force if old.currency == limit.currency)
    await connection.execute(
        """
        INSERT INTO deposit_limits
        VALUES ($1, $2, clock_timestamp() + $3::float8 * interval '1 second', $4, $5)
        """,
        player_id,
        limit.currency,
        cooling_off.total_seconds() if loosens else 0,
        limit.amount if limit.HasField("amount") else None,
        limit.days,
    )


def _loosens(new: DepositLimit, old: DepositLimit) -> bool:
    return not new.HasField("amount") or new.amount > old.amount or new.days < old.days
