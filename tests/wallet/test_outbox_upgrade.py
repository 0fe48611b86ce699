"""The ledger's events while replicas of 0.1.0 run on beside today's, across migration 003."""

import asyncio
import itertools
import shutil
from importlib import resources

import pytest

from dealerd.api.v1.ledger_pb2 import PostedTransaction
from dealerd.runtime.bus import LEDGER_STREAM, Bus
from dealerd.runtime.database import open_database
from dealerd.runtime.outbox import OutboxRelay
from dealerd.runtime.settings import BusSettings, DatabaseSettings
from dealerd_services.wallet.ledger import Posting, arguments
from dealerd_services.wallet.outbox import LedgerRelay
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction
from tests.runtime.test_bus import connected, in_background
from tests.support.waiting import wait_until

RELEASED_POST = "SELECT * FROM wallet.post({})".format(", ".join(f"${n}" for n in range(1, 20)))
# The plain relay reads `wallet.outbox` with the statements of 0.1.0.
ReleasedRelay = OutboxRelay


@pytest.fixture
async def released(database_url, tmp_path, monkeypatch):
    """A pool on the schema as 0.1.0 made it."""
    folder = tmp_path / tmp_path.name / "migrations"
    folder.mkdir(parents=True)
    for name in ("001_ledger.sql", "002_posting.sql"):
        shutil.copy(resources.files("dealerd_services.wallet") / "migrations" / name, folder)
    (folder.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    settings = DatabaseSettings(database_url=database_url, database_timeout_seconds=30)
    async with open_database(settings, "wallet", tmp_path.name) as pool:
        yield pool


@pytest.fixture
def upgrade(database_url, cleanup):
    settings = DatabaseSettings(database_url=database_url)
    opening = open_database(settings, "wallet", "dealerd_services.wallet")
    return lambda: cleanup.enter_async_context(opening)


@pytest.fixture
async def bus(nats_url, monkeypatch):
    monkeypatch.setattr("dealerd.runtime.outbox._POLL_SECONDS", 0.05)
    async with connected(Bus(BusSettings(nats_url=nats_url), "test")) as bus:
        yield bus


async def deposit(pool, *amounts):
    """One batch, on the same two accounts as every other. An amount names its deposit."""
    batch = []
    for amount in amounts:
        entries = (Entry(Account.PLAYER, amount, "ann"), Entry(Account.OUTSIDE, -amount))
        transaction = Transaction(f"deposit/{amount}", Kind.DEPOSIT, "PLAY", entries)
        batch.append(Posting(transaction, bytes(16)))
    answer = await pool.fetchrow(RELEASED_POST, *arguments(batch))
    assert answer["refusals"] == [None] * len(amounts)


def relaying(kind, pool, bus):
    return in_background(kind(pool, bus, "wallet", LEDGER_STREAM).run())


async def check_jetstream(bus, pool, count):
    """It has every transaction of the ledger, whole, in order and once."""
    await wait_until(lambda: pool.fetchval("SELECT count(*) = 0 FROM outbox"))
    rows = await pool.fetch("SELECT sequence, posted_at, id FROM transactions ORDER BY sequence")
    jetstream = bus.client.jetstream()
    assert (await jetstream.stream_info(LEDGER_STREAM.name)).state.messages == len(rows) == count
    reader = await jetstream.subscribe(LEDGER_STREAM.subjects, ordered_consumer=True)
    for sequence, time, name in rows:
        amount = int(name.removeprefix("deposit/"))
        entries = [
            {"account": "ACCOUNT_KIND_PLAYER", "player_id": "ann", "amount": amount},
            {"account": "ACCOUNT_KIND_OUTSIDE", "amount": -amount},
        ]
        body = {"id": name, "kind": "TRANSACTION_KIND_DEPOSIT", "currency": "PLAY"}
        message = await reader.next_msg(30)
        assert message.subject == "dealerd.v1.ledger.deposit"
        assert message.headers["Nats-Msg-Id"] == f"ledger/{sequence}"
        assert PostedTransaction.FromString(message.data) == PostedTransaction(
            sequence=sequence, time=time, transaction=body | {"entries": entries}
        )


@pytest.mark.parametrize("relay", [ReleasedRelay, LedgerRelay], ids=["released", "today"])
async def test_either_relay_alone_sends_what_was_posted_before_during_and_after_the_migration(
    released, upgrade, bus, sql, relay
):
    await sql.execute("SELECT setval('transaction_sequence', 16378)")  # a varint grows at 16384
    await deposit(released, 1, 2)

    await sql.execute("BEGIN; SELECT FROM accounts FOR UPDATE")
    under_way = asyncio.create_task(deposit(released, 3, 4))
    waits = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND"
    await wait_until(lambda: released.fetchval(f"{waits} wait_event_type = 'Lock'"))
    today = await upgrade()
    await sql.execute("COMMIT")
    await under_way

    await deposit(released, 5, 6)
    await deposit(today, 7, 8)
    whole = await sql.fetch("SELECT sequence IS NULL FROM ledger_outbox ORDER BY id")
    assert [row[0] for row in whole] == [True] * 4 + [False] * 4
    async with relaying(relay, released if relay is ReleasedRelay else today, bus):
        await check_jetstream(bus, today, 8)


async def test_posting_and_relaying_go_on_through_the_migration(released, upgrade, bus):
    amounts = itertools.count(1)

    async def post_until(pool, done):
        while not done():
            await deposit(pool, next(amounts), next(amounts))

    async def post_some(pool):
        for _ in range(10):
            await deposit(pool, next(amounts))

    await deposit(released, next(amounts))
    async with relaying(ReleasedRelay, released, bus):
        await check_jetstream(bus, released, 1)
        upgrading = asyncio.create_task(upgrade())
        await asyncio.gather(*(post_until(released, upgrading.done) for _ in range(2)))
        today = await upgrading
        async with relaying(LedgerRelay, today, bus):
            await asyncio.gather(post_some(released), post_some(today))
            await check_jetstream(bus, today, next(amounts) - 1)
