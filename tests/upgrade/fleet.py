"""The processes of a released room, and their replacement by today's."""

import asyncio
import contextlib
import json
import subprocess

from dealerd_services.table.replica.leases import share_out
from dealerd_services.table.store.records import shard_of
from tests.support.club import Club
from tests.support.waiting import wait_until

PATIENCE_SECONDS = 90


class ShardedClub(Club):
    """A club that can choose which replica owns its next tables."""

    _shards = None

    @contextlib.contextmanager
    def on_shards(self, shards):
        self._shards = shards
        yield
        self._shards = None

    def unique(self, name):
        while True:
            chosen = super().unique(name)
            if self._shards is None or shard_of(chosen) in self._shards:
                return chosen


class Fleet:
    def __init__(self, room, database, todays_python):
        self.room = room
        self._database = database
        self._todays_python = todays_python

    async def shares(self, replicas=2):
        """The shards of each table replica, once none is on the move."""

        async def settled():
            owners = await self._owners()
            ids = await self._database.fetch("SELECT id FROM tables.replicas ORDER BY id")
            return len(ids) == replicas and owners == share_out(tuple(id for (id,) in ids))

        await wait_until(settled, "the shards to be shared out", seconds=PATIENCE_SECONDS)
        owners = await self._owners()
        return [
            {shard for shard, owner in enumerate(owners) if owner == replica}
            for replica in set(owners)
        ]

    async def release_owns(self, table_id):
        """A table replica logs the id under which it holds shards."""
        owner = (await self._owners())[shard_of(table_id)]
        [child] = [each for each in self.room.processes("table") if owner in each.log.read_text()]
        return child.command[0] != self._todays_python

    async def _owners(self):
        rows = await self._database.fetch("SELECT replica FROM tables.shards ORDER BY shard")
        return [replica for (replica,) in rows]

    async def replace(self, service, replica):
        """Stop a released process by SIGTERM, and start today's with the same settings."""
        child = self.room.process(service, replica)
        assert await child.stop() == 0, f"the released {service} did not stop cleanly"
        child.command[0] = self._todays_python
        await child.start()

    async def check_release_cannot_start(self, service, replica):
        child = self.room.process(service, replica)
        await child.stop()
        ran = await asyncio.to_thread(
            subprocess.run,
            child.command,
            env=child.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert ran.returncode, f"the released {service} ran"
        assert "run the newer dealerd" in ran.stderr, ran.stderr

    def errors(self):
        """What the services have logged as errors."""
        return [
            line
            for child in self.room.processes()
            if child.name not in ("postgres", "nats")
            for line in child.log.read_text().splitlines()
            if line.startswith("{") and line.endswith("}") and json.loads(line)["level"] == "error"
        ]
