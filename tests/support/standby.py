"""A PostgreSQL primary with a streaming standby, to fail over with or without loss.

async with postgres_pair() as pair:
    connection = await asyncpg.connect(pair.url())
    await pair.hold_back()  # what is committed from here on is lost
    await pair.fail_over()
    await pair.add_standby()
"""

import asyncio
import contextlib
import secrets
import shutil

import asyncpg

from dealerd_services.local_room.postgres import DATABASE, OWNER, Postgres
from tests.support.servers import supervised
from tests.support.waiting import wait_until

_SETTINGS = {
    "fsync": "off",
    "shared_buffers": "32MB",
    "wal_keep_size": "128MB",
    "wal_retrieve_retry_interval": "50ms",
}
_ADMITTED = "host all,replication all samenet scram-sha-256\n"
_HAS_CAUGHT_UP = "SELECT pg_last_wal_replay_lsn() >= $1"


@contextlib.asynccontextmanager
async def postgres_pair(*, synchronous=False):
    """A running pair on loopback, which is gone afterwards."""
    with (
        supervised() as (folder, ports, supervisor),
        contextlib.closing(PostgresPair(folder, ports, supervisor)) as pair,
    ):
        await pair.start(synchronous=synchronous)
        yield pair


class Node:
    """One of the two servers. It keeps its address through every change of role."""

    def __init__(self, folder, address, password):
        self.folder, self.address = folder, address
        self.cluster = Postgres(folder, address, password)
        self.url = self.cluster.url
        self.process = None

    async def fetchval(self, statement, *arguments):
        connection = await asyncpg.connect(self.url("postgres"))
        try:
            return await connection.fetchval(statement, *arguments)
        finally:
            await connection.close()

    async def configure(self, name, value):
        await self.fetchval(f"ALTER SYSTEM SET {name} = '{value}'")
        await self.fetchval("SELECT pg_reload_conf()")
        await wait_until(lambda: self.fetchval("SELECT current_setting($1) = $2", name, value))

    async def require_certificates(self, authority):
        certificate, key = authority.issue("server")
        rules = "hostssl dealerd all 127.0.0.1/32 cert\nhost postgres all 127.0.0.1/32 password\n"
        files = {"server.crt": certificate, "server.key": key, "ca.crt": authority.pem}
        for name, text in {**files, "pg_hba.conf": rules}.items():
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o600)
            shutil.chown(self.folder / name, self.folder.stat().st_uid)
        self.process.command += ["--ssl=on", "--ssl_ca_file=ca.crt"]
        await self.process.restart()


class PostgresPair:
    """`standby` is None from a failover until `add_standby`."""

    def __init__(self, folder, ports, supervisor):
        self._supervisor, self._password = supervisor, secrets.token_hex(16)
        self.nodes = [
            Node(folder / f"postgres-{number}", ports.reserve(), self._password)
            for number in (1, 2)
        ]
        self.primary, self.standby = self.nodes[0], None

    def url(self, database=DATABASE, role=OWNER, password=""):
        """Names both servers, in an order that a failover does not change."""
        hosts = ",".join(node.address for node in self.nodes)
        options = "sslmode=disable&target_session_attrs=primary"
        return f"postgresql://{role}:{password or self._password}@{hosts}/{database}?{options}"

    async def start(self, *, synchronous=False):
        await self._run(self.primary)
        await self.primary.cluster.admit({})
        await self.add_standby()
        if synchronous:
            await self.set_synchronous(True)

    async def add_standby(self):
        """Make the other server anew, as an asynchronous copy of the primary."""
        [node] = [each for each in self.nodes if each is not self.primary]
        if node.process is not None:
            await node.process.stop(kill=True)
            self._supervisor.children.remove(node.process)
            node.cluster.close()
            await asyncio.to_thread(shutil.rmtree, node.folder)
        copying = await asyncio.create_subprocess_exec(
            self.primary.cluster.programs / "pg_basebackup",
            *("--dbname", self.primary.url(), "--pgdata", node.folder),
            *("--checkpoint=fast", "--no-sync", "--no-manifest"),
        )
        assert await copying.wait() == 0, "pg_basebackup failed"
        (node.folder / "standby.signal").touch()
        (node.folder / "postgresql.auto.conf").write_text(
            f"primary_conninfo = '{self.primary.url()}'\n"
        )
        await self._run(node)
        self.standby = node
        await self.catch_up()

    async def set_synchronous(self, synchronous):
        """Once it is on, every commit that was or will be acknowledged is on the standby."""
        await self.primary.configure("synchronous_standby_names", "*" if synchronous else "")
        if synchronous:
            counted = "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'"
            await wait_until(lambda: self.primary.fetchval(counted), "a synchronous standby")
            # The checkpointer tells backends to wait, and reads its settings before a checkpoint.
            await self.primary.fetchval("CHECKPOINT")
            await self.catch_up()

    async def catch_up(self):
        """Wait until the standby shows all that is committed now."""
        position = await self.primary.fetchval("SELECT pg_current_wal_flush_lsn()")
        await wait_until(lambda: self.standby.fetchval(_HAS_CAUGHT_UP, position), "the standby")

    async def hold_back(self):
        """Stop replication. The standby has all that was committed before the call, and from
        its return shows exactly what a failover will keep. Synchronous commits hang meanwhile.
        """
        await self.catch_up()
        await self.standby.configure("primary_conninfo", "")
        # Replay waits for this only when it has no receiver and has used all that it was sent.
        idle = (
            "SELECT NOT EXISTS (SELECT FROM pg_stat_wal_receiver) AND EXISTS ("
            " SELECT FROM pg_stat_activity WHERE wait_event = 'RecoveryRetrieveRetryInterval')"
        )
        await wait_until(lambda: self.standby.fetchval(idle), "replication to stop")

    async def resume(self):
        await self.standby.configure("primary_conninfo", self.primary.url())
        await self.catch_up()

    async def kill_primary(self):
        await self.primary.process.stop(kill=True)

    async def promote(self):
        await self.standby.fetchval("SELECT pg_promote(wait => false)")
        await wait_until(lambda: self.standby.fetchval("SELECT NOT pg_is_in_recovery()"))
        self.primary, self.standby = self.standby, None

    async def fail_over(self):
        """The new primary is asynchronous and has no standby. The old one stays down."""
        await self.kill_primary()
        await self.promote()

    def close(self):
        for node in self.nodes:
            node.cluster.close()

    async def _run(self, node):
        log = node.folder.with_suffix(".log")
        node.process = await asyncio.to_thread(node.cluster.prepare, log, throwaway=True)
        (node.folder / "pg_hba.conf").write_text(_ADMITTED)
        node.process.command += [f"--{name}={value}" for name, value in _SETTINGS.items()]
        await self._supervisor.adopt(node.process).ready()
