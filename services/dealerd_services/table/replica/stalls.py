"""Which tables an outage of ours holds up, so that their tournaments' clocks can wait.

Owners write it to the database. Asking a table itself would fail just when the answer matters.
"""

import asyncio
import time
from typing import Final

from dealerd.runtime.database import Pool
from dealerd.runtime.outages import is_outage
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.replica.actor import Actor
from dealerd_services.table.replica.host import Host
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.web_outages import WebOutages

_PAUSE_SECONDS: Final = 0.5
_VALID_SECONDS: Final = 1.5

_REPORT: Final = """
WITH forgotten AS (
    DELETE FROM stalls WHERE replica <> $1 AND expires_at < now() - interval '1 hour'
)
INSERT INTO stalls VALUES ($1, $2, clock_timestamp() + make_interval(secs => $3))
ON CONFLICT (replica) DO UPDATE SET table_ids = $2, expires_at = excluded.expires_at
"""
_TABLES: Final = """
SELECT table_id, seated, frozen OR table_id IN (
    SELECT unnest(table_ids) FROM stalls WHERE expires_at > now()
) OR NOT EXISTS (
    SELECT FROM shards JOIN replicas ON replicas.id = replica
    WHERE shards.shard = lobby.shard AND expires_at > now()
) AS stalled
FROM lobby WHERE tournament_id = $1 AND NOT closed
"""


class Stalls:
    def __init__(
        self, pool: Pool, host: Host, leases: Leases, presence: PresencePort, web: WebOutages
    ) -> None:
        self._pool = pool
        self._host = host
        self._leases = leases
        self._presence = presence
        self._web = web

    async def has_stalled(self, tournament_id: str) -> bool:
        """Whether any of its tables cannot play, or has a player whom we have cut off."""
        lately = time.time() - _VALID_SECONDS
        for table_id, seated, stalled in await self._pool.fetch(_TABLES, tournament_id):
            if stalled or any(
                self._web.cut_off_since(lately, each, table_id, tournament_id) for each in seated
            ):
                return True
        return False

    async def report_periodically(self) -> None:
        while True:
            outage = self._presence.outage_since(time.time() - _VALID_SECONDS)
            actors = self._host.actors.values()
            stalled = [actor.table_id for actor in actors if _is_stalled(actor, outage)]
            try:
                if stalled:
                    await self._pool.execute(_REPORT, self._leases.id, stalled, _VALID_SECONDS)
            except Exception as error:
                if not is_outage(error):
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)


def _is_stalled(actor: Actor, outage: bool) -> bool:
    """A cash table is of no interest, but one that is not loaded may be of either kind."""
    session = actor.session
    if session is None:
        return True
    return bool(session.loaded.table.tournament_id) and (outage or bool(session.stalled_since))
