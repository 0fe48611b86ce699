"""Finds the tables of tournament players who wait to be shown to a seat."""

import asyncio
from typing import Final, Protocol

from dealerd.runtime.database import Pool
from dealerd.runtime.outages import is_outage
from dealerd_services.table.store import lobby

_FIRST_SECONDS: Final = 0.02
_LONGEST_SECONDS: Final = 0.25


class Party(Protocol):
    """The players of one stream."""

    unseated: set[tuple[str, str]]
    """Each as a tournament and a player."""

    def show_to(self, table_id: str, tournament_id: str, player_ids: list[str]) -> None: ...


class Usher:
    """One query for all the streams of a replica, and none while nobody waits."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._parties: set[Party] = set()
        self._called = asyncio.Event()

    def call(self, party: Party) -> None:
        self._parties.add(party)
        self._called.set()

    async def run(self) -> None:
        pause = _FIRST_SECONDS
        while True:
            if not self._parties:
                await self._called.wait()
            pause = _FIRST_SECONDS if self._called.is_set() else min(2 * pause, _LONGEST_SECONDS)
            self._called.clear()
            await asyncio.sleep(pause)
            try:
                await self._look()
            except Exception as error:
                if not is_outage(error):
                    raise

    async def _look(self) -> None:
        self._parties = {party for party in self._parties if party.unseated}
        tournaments = {name for party in self._parties for name, _ in party.unseated}
        seats = await lobby.tournament_seats(self._pool, tournaments)
        for party in list(self._parties):
            found: dict[tuple[str, str], list[str]] = {}
            for tournament_id, player_id in party.unseated & seats.keys():
                table_id = seats[tournament_id, player_id]
                found.setdefault((table_id, tournament_id), []).append(player_id)
            for (table_id, tournament_id), player_ids in found.items():
                party.show_to(table_id, tournament_id, player_ids)
