"""Whether a player whose clock has run out could have acted."""

import time
from typing import Final

from dealerd.runtime.bus import Bus
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.keys import Keyring, SealBroken
from dealerd.runtime.stored import Codec, Stored
from dealerd_services.table.play.state import HostedTable
from dealerd_services.table.replica.fanout import Fanout
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.messaging import WATCHERS, SealedChannel
from dealerd_services.table.replica.web_outages import WebOutages

_ASK_SECONDS: Final = 0.25


class PresenceQuery(Stored, frozen=True):
    table_id: str
    player_id: str


PRESENCE_QUERY: Final = Codec[PresenceQuery]("presence query", PresenceQuery)
# Only a replica that has the player replies, and with this: true, in MessagePack.
_PRESENT: Final = b"\xc3"


class RoomPresence:
    def __init__(
        self, fanout: Fanout, leases: Leases, web: WebOutages, bus: Bus, keyring: Keyring
    ) -> None:
        self._fanout = fanout
        self._leases = leases
        self._web = web
        self._bus = bus
        self._channel = SealedChannel(bus, keyring)
        self._bus_changed_at = 0.0
        bus.on_change(self._bus_changed)

    def outage_since(self, time: float) -> bool:
        if self._leases.troubled_at >= time:
            return True
        # A lone replica reaches all its players without the bus.
        return self._leases.has_peers and (not self._bus.connected or self._bus_changed_at >= time)

    def web_outage_since(self, time: float, table: HostedTable, player_id: str) -> bool:
        return self._web.cut_off_since(time, player_id, table.id, table.tournament_id)

    async def is_connected(self, table_id: str, player_id: str) -> bool:
        if self._fanout.is_watching(table_id, player_id):
            return True
        if not self._leases.has_peers:
            return False
        query = PRESENCE_QUERY.encode(PresenceQuery(table_id, player_id))
        try:
            return await self._channel.ask(WATCHERS, query, _ASK_SECONDS) == _PRESENT
        except (Unavailable, SealBroken):
            return False

    async def serve(self) -> None:
        await self._bus.subscribe(WATCHERS, self._channel.answering(PRESENCE_QUERY, self._answer))

    async def _answer(self, query: PresenceQuery) -> bytes | None:
        return _PRESENT if self._fanout.is_watching(query.table_id, query.player_id) else None

    def _bus_changed(self, _connected: bool) -> None:
        self._bus_changed_at = time.time()
