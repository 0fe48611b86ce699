"""How long an audit and a report of a large ledger take through the table service."""

import argparse
import asyncio
import contextlib
import os
import time

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")


from dealerd.api.v1.wallet_pb2 import GetReportRequest
from dealerd.client import Client
from dealerd_services.benchmarks.ledger import LedgerBench
from dealerd_services.benchmarks.room import benchmark_room
from dealerd_services.bot_host import operator_token
from dealerd_services.ledger_parts import audit_in_parts, report_in_parts
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.postgres import owners_pool

# The ledger has one hand at each table. This repeats them, with the sequence numbers that follow
# a rewind, in far less time than posting takes.
REPEAT_HANDS = """
WITH copies AS (
    SELECT t.*, round, 1800000000000000 + round::bigint * 10000 + sequence AS copy
    FROM generate_series(1, $1) round, wallet.transactions t WHERE kind = 'hand'
), moves AS (
    SELECT e.* FROM wallet.entries e JOIN wallet.transactions USING (sequence) WHERE kind = 'hand'
), posted AS (
    INSERT INTO wallet.transactions
        (sequence, posted_at, kind, id, fingerprint, currency, table_id, tournament_id)
    SELECT copy, posted_at + round * interval '100 microseconds', kind, id || '/' || round,
        fingerprint, currency, table_id, tournament_id
    FROM copies ORDER BY copy
), entered AS (
    INSERT INTO wallet.entries
    SELECT copy, account_id, amount, balance + round * amount
    FROM copies JOIN moves USING (sequence) ORDER BY copy
)
UPDATE wallet.accounts a SET balance = a.balance + $1 * amount FROM moves WHERE id = account_id
"""
ENTRIES_A_ROUND = 128 * 7


async def measure(label, method, work):
    seconds = []

    async def timed(request, timeout):
        started = time.monotonic()
        response = await method(request, timeout=timeout)
        seconds.append(time.monotonic() - started)
        return response

    found = await work(timed)
    print(
        f"{label}: {sum(seconds):.0f} s in {len(seconds)} calls, the longest {max(seconds):.1f} s"
    )
    return found


async def main(entries):
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context
        room = await enter(benchmark_room())
        ledger = LedgerBench(room)
        await ledger.open()
        await ledger.over_grpc(1)
        pool = await enter(owners_pool(room.database_url))
        await pool.execute(REPEAT_HANDS, entries // ENTRIES_A_ROUND)
        await pool.execute("VACUUM ANALYZE")
        print(f"{await pool.fetchval('SELECT count(*) FROM wallet.entries'):,} entries", flush=True)

        staff = await enter(Client(room.address, operator_token(room.folder.keys[SIGNING_KEY])))
        audit = await measure(
            "Audit", staff.wallet.AuditLedger, lambda call: audit_in_parts(call, lambda _: None)
        )
        print(f"{audit.transactions:,} transactions, with these problems: {audit.problems}")
        await measure(
            "Report",
            staff.wallet.GetReport,
            lambda call: report_in_parts(
                call, GetReportRequest(with_balances=True, with_exact=True), lambda _: None
            ),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=4_000_000, help="in the ledger")
    asyncio.run(main(parser.parse_args().entries))
