"""What the house had paid, after a failover that has lost it."""

import json
from datetime import UTC, datetime

import nats
import pytest

from dealerd.api.v1.tables_pb2 import Rake
from dealerd.api.v1.wallet_pb2 import ListLostTransactionsRequest
from tests.support.club import FUNDS, Club
from tests.support.commands import dealerd
from tests.support.in_process_room import InProcessRoom
from tests.support.standby import postgres_pair
from tests.support.waiting import wait_until

KINDS = ("adjustment", "house_withdrawal", "rakeback")


@pytest.mark.long
async def test_lost_rakeback_adjustments_and_house_withdrawals_are_listed_and_repeated(
    keys, nats_url
):
    async def operator(line):
        remote = ("--address", room.address, "--token", room.token("boss", "admin"))
        done = await dealerd(*line.split(), *remote)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async def earnings():
        return json.loads(await operator("wallet earnings --json"))["PLAY"]["balance"]

    async def has_earned():
        return await earnings() == 20

    async def has_noticed():
        return (await club.staff.wallet.ListLostTransactions(ListLostTransactionsRequest())).rewinds

    async def to_repeat():
        found = json.loads(await operator("rewinds --json"))
        return found["ledger"] and not found["ledger"][0]["searching"] and found["to_repeat"]

    async with (
        postgres_pair() as pair,
        InProcessRoom(keys, pair.url(), nats_url, lease_seconds=3) as room,
        Club(room) as club,
    ):
        game = await club.game(1000, 1000, rake=Rake(basis_points=1000))
        ann = game.players[0]
        await game.play("raise 100")
        await club.manage("PauseTable", game.id)
        await game.finish()
        await wait_until(has_earned)
        lines = [
            f"wallet rakeback --rate 50 --from 2020-01-01 --until {datetime.now(UTC).isoformat()}",
            "wallet take-out 10 --reason rent --request-id rent",
            f"wallet adjust {ann.id} -3 --reason slip --request-id slip",
        ]
        await pair.hold_back()
        for line in lines:
            await operator(line)
        await wait_until(lambda: has_published(nats_url, 4))
        await pair.fail_over()
        await wait_until(lambda: all(seat.state.info.generation for seat in game.seats))
        await wait_until(has_noticed)

        kinds = sorted(each["transaction"]["kind"] for each in await wait_until(to_repeat))
        assert kinds == ["adjustment", "house_withdrawal", "rakeback", "rakeback"]
        printed = await operator("rewinds")
        assert all(
            words in printed for words in (" -3  PLAY", f"/5000/{ann.id}", "wallet rakeback")
        )
        assert await earnings() == 20
        # The money that was taken out is gone, even if the earnings no longer cover it.
        await operator(lines[0])
        await operator(f"wallet adjust {ann.id} 4 --reason sorry")
        for line in lines * 2:
            await operator(line)
        assert json.loads(await operator("rewinds --json"))["to_repeat"] == []
        assert (await earnings(), await club.balance(ann)) == (-1, FUNDS - 1000 + 5 + 4 - 3)
        assert "The books balance." in await operator("audit")
        exported = json.loads(await operator(f"player export {ann.id}"))
        assert [each["amount"] for each in exported["rake"]] == [10]


async def has_published(nats_url, count):
    """So many of the house's transactions."""
    client = await nats.connect(nats_url)
    try:
        stream = await client.jetstream().stream_info("DEALERD_LEDGER", subjects_filter=">")
    finally:
        await client.close()
    return sum(stream.state.subjects.get(f"dealerd.v1.ledger.{kind}", 0) for kind in KINDS) == count
