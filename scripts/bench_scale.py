"""How a room's cost grows with its tables and its ledger, and a long run at 2,000 tables.

Every run has a stream for each player and 500 actions a second in all. It needs Linux's /proc.
"""

import argparse
import asyncio
import contextlib
import os
import time
from pathlib import Path

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")


from dealerd.client import Client
from dealerd_services.benchmarks.ledger import ENTRIES_A_HAND, LedgerBench
from dealerd_services.benchmarks.load import seated_bots
from dealerd_services.bot_host import NO_RATE_LIMITS, BotHost, operator_token
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.postgres import owners_pool
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.room_audit import audit_room

RATE = 500


def cpu_seconds(pid):
    """With its children, which do PostgreSQL's work."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def mebibytes(pid):
    return (
        int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20
    )


async def run(room, generator, label, seconds):
    """Prints a line, with the servers' CPU time for each action."""
    samples = []

    async def sample():
        await asyncio.sleep(6)
        while True:
            cpu = sum(cpu_seconds(child.pid) for child in room.processes())
            samples.append((time.monotonic(), cpu, mebibytes(room.process("table").pid)))
            await asyncio.sleep(seconds / 11)

    await generator.stagger()
    sampling = asyncio.create_task(sample())
    measured = await generator.measure(seconds, len(generator.tables) / RATE)
    sampling.cancel()
    busy = (samples[-1][1] - samples[0][1]) / (samples[-1][0] - samples[0][0])
    print(
        f"{label}: {measured.actions_per_s:.0f} actions/s,"
        f" {1e6 * busy / measured.actions_per_s:.0f} µs each,"
        f" p50 {measured.percentile_ms(0.5):.0f} ms, p99 {measured.percentile_ms(0.99):.0f} ms,"
        f" {measured.timeouts} timeouts, {measured.refusals + measured.snapshots} drops,"
        f" table MiB {[each[2] for each in samples[::2]]}",
        flush=True,
    )


async def grow_ledger(ledger, pool, entries):
    while (missing := entries - await pool.fetchval("SELECT count(*) FROM wallet.entries")) > 0:
        await ledger.over_grpc(min(20_000, missing // ENTRIES_A_HAND + 128))
    while await pool.fetchval("SELECT min(id) FROM wallet.ledger_outbox"):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await pool.execute("VACUUM ANALYZE")
    await pool.execute("CHECKPOINT")


async def main(seconds):
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context
        room = await enter(
            LocalRoom(services=("table", "dealer", "evaluator", "wallet"), env=NO_RATE_LIMITS)
        )
        key = room.folder.keys[SIGNING_KEY]
        hosts = [
            BotHost(await enter(Client(room.address, operator_token(key), verify=False)), key)
            for _ in range(20)
        ]
        pool = await enter(owners_pool(room.database_url))
        ledger = LedgerBench(room)
        await ledger.open()
        async with seated_bots(hosts, 200, own_streams=True) as generator:
            for entries in (100_000, 1_000_000):
                await grow_ledger(ledger, pool, entries)
                await run(room, generator, f"200 tables, {entries:,} ledger entries", 20)
        await ledger.close()
        async with seated_bots(hosts, 2000, own_streams=True) as generator:
            await run(room, generator, "2,000 tables, 12,000 streams", seconds)
        print(
            "Problems in the audit:",
            (await audit_room(hosts[0].client, tournaments=False)).problems,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="of the run at 2,000 tables")
    asyncio.run(main(parser.parse_args().seconds))
