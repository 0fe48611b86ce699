"""What goes wrong. Only the room's own processes are signalled, by their ids."""

import asyncio
import contextlib
import os
import signal
from functools import partial
from pathlib import Path

import asyncpg

from dealerd_services import SERVICES

KINDS = (*SERVICES, "postgres", "nats")
_PAST_A_LEASE = 4.5


class Faults:
    def __init__(self, room, proxies, rng, only=None):
        self._room, self._proxies, self._rng, self._only = room, proxies, rng, only

    def deck(self):
        """Every kind of fault by name, shuffled. Those that a table's owner meets come often."""
        faults = [
            (f"kill {kind}", partial(self._kill, kind))
            for kind in (*KINDS, "table", "table", "tournament")
        ]
        faults += [(f"stop {kind}", partial(self._stop, kind)) for kind in KINDS]
        faults += [("stale owner", partial(self._stop, "table", [_PAST_A_LEASE]))] * 2
        faults += [("drain table", self._drain_table)] * 2
        faults += [("cut clients", self._cut_clients), ("cut database", self._cut_database)]
        faults += [("kill three", self._kill_three), ("rolling restart", self._roll)]
        faults = [(name, fault) for name, fault in faults if self._only in (None, name)]
        assert faults, f"there is no fault {self._only!r}"
        return self._rng.sample(faults, len(faults))

    def _pick(self, kind):
        return self._rng.choice(self._room.processes(kind))

    async def _kill(self, kind):
        await self._pick(kind).restart(kill=True)

    async def _kill_three(self):
        await asyncio.gather(
            *map(self._kill, ("tournament", "table", self._rng.choice(["nats", "wallet"])))
        )

    async def _stop(self, kind, seconds=(1, _PAST_A_LEASE)):
        child = self._pick(kind)
        send = partial(_signal_group, child)
        send(signal.SIGSTOP)
        try:
            await asyncio.sleep(self._rng.choice(seconds))
        finally:
            send(signal.SIGCONT)

    async def _drain_table(self):
        await self._pick("table").restart()

    async def _roll(self):
        await self._room.rolling_restart(*self._rng.sample(SERVICES, 2))

    async def _cut_clients(self):
        for proxy in self._proxies:
            proxy.cut()

    async def _cut_database(self):
        connection = await asyncpg.connect(self._room.database_url)
        await connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE application_name LIKE 'dealerd-%'"
        )
        await connection.close()


def _signal_group(child, number):
    """PostgreSQL's work is done by its children, which have sessions of their own."""
    child.send_signal(number)
    if child.name == "postgres":
        for pid in Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), number)
