"""Hand settlements a second: through the wallet over gRPC, and as the same SQL sent directly.

Each round adds to one ledger, so later rounds show whether its size matters. A gRPC round ends
when JetStream has every event.
"""

import argparse
import asyncio
import itertools
import time

import asyncpg

from dealerd.api.v1.ledger_pb2 import PostTransactionsRequest
from dealerd.api.v1.ledger_pb2_grpc import LedgerServiceStub
from dealerd.api.v1.wallet_pb2 import DepositRequest
from dealerd.api.v1.wallet_pb2_grpc import WalletServiceStub
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import PeerSettings
from dealerd_services.cli.connection import Connection
from dealerd_services.cli.room.room import LocalRoom
from dealerd_services.wallet.ledger import POST, Posting, arguments
from dealerd_services.wallet.messages import unstamped
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction

TABLES = 128
BATCH = 64
IN_FLIGHT = TABLES // BATCH
SEATS = 6
STACK = 10**9

numbers = itertools.count()


def buy_in(table, seat):
    player = f"p{seat}"
    entries = (Entry(Account.PLAYER, -STACK, player), Entry(Account.SEAT, STACK, player, "1"))
    return Transaction(f"buy-in/{table}/{seat}", Kind.BUY_IN, "PLAY", entries, f"t{table}")


def hand(table):
    """Six seats and the rake all change."""
    results = [49, *[-10] * (SEATS - 1)]
    entries = [Entry(Account.SEAT, won, f"p{seat}", "1") for seat, won in enumerate(results)]
    entries.append(Entry(Account.RAKE, 1))
    name = f"hand/t{table}/{next(numbers)}"
    return Transaction(name, Kind.HAND, "PLAY", tuple(entries), f"t{table}")


def lanes(hands, encode):
    """Ready-made batches for each of the calls in flight, which share no table."""
    return [
        [
            encode([hand(table) for table in range(first, first + BATCH)])
            for _ in range(hands // TABLES)
        ]
        for first in range(0, TABLES, BATCH)
    ]


def as_request(batch):
    return PostTransactionsRequest(transactions=[unstamped(each).transaction for each in batch])


def as_arguments(batch):
    return arguments([Posting(each, bytes(16)) for each in batch])


async def seconds_for(work, send):
    async def run(lane):
        for batch in lane:
            await send(batch)

    started = time.perf_counter()
    await asyncio.gather(*map(run, work))
    return time.perf_counter() - started


async def measure(room, pool, rounds, hands):
    address = room.addresses("wallet")[0]
    secret = room.folder.keys["table_wallet_secret"]
    peer = Peer(PeerSettings(wallet_address=address, table_wallet_secret=secret), "table", "wallet")

    async def over_grpc(request):
        answer = await peer.call(LedgerServiceStub(peer.channel).PostTransactions, request)
        assert not any(each.HasField("refusal") for each in answer.answers)

    async def directly(values):
        assert not any((await pool.fetchrow(POST, *values))["refusals"])

    operator = Connection(address, folder=room.folder)
    for seat in range(SEATS):
        deposit = DepositRequest(
            request_id=str(seat),
            player_id=f"p{seat}",
            currency="PLAY",
            amount=STACK * TABLES,
            reason="benchmark",
        )
        await operator.call(WalletServiceStub(peer.channel).Deposit, deposit)
        await over_grpc(as_request([buy_in(table, seat) for table in range(TABLES)]))

    print("   entries  gRPC/s  with relay/s  direct/s")
    for _ in range(rounds):
        entries = await pool.fetchval("SELECT count(*) FROM wallet.entries")
        served = await seconds_for(lanes(hands, as_request), over_grpc)
        answered = time.perf_counter()
        while await pool.fetchval("SELECT min(id) FROM wallet.outbox"):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        relayed = served + time.perf_counter() - answered

        await room.process("wallet").stop()
        direct = await seconds_for(lanes(hands, as_arguments), directly)
        await pool.execute("DELETE FROM wallet.outbox")
        await room.process("wallet").start()
        await peer.channel.channel_ready()
        print(
            f"{entries:10,} {hands / served:7,.0f} {hands / relayed:13,.0f} {hands / direct:9,.0f}"
        )
    await peer.close()


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--hands", type=int, default=12_800, help="for each way, in each round")
    options = parser.parse_args()
    async with (
        LocalRoom(services=("wallet",)) as room,
        asyncpg.create_pool(room.database_url, min_size=IN_FLIGHT, max_size=IN_FLIGHT) as pool,
    ):
        await measure(room, pool, options.rounds, options.hands // TABLES * TABLES)


if __name__ == "__main__":
    asyncio.run(main())
