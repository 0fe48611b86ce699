"""The house's money in a sandbox (K4 to K8)."""

from datetime import UTC, datetime

import pytest

from dealerd.api.v1 import wallet_pb2 as pb
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("sandbox")]


async def test_rakeback_follows_the_real_clock_and_the_house_spends_the_rest(sandbox):
    wallet, start = (await sandbox.staff()).wallet, datetime.now(UTC)
    await sandbox.advance_clock(40 * 86400)
    table = await sandbox.add_table(rake={"basis_points": 1000})
    ann, bob = [await sandbox.sit(table, name, 1000) for name in ("ann", "bob")]
    await sandbox.set_button(table, "ann")
    await sandbox.stack_deck(table, {"ann": "As Ah", "bob": "Ks Kh"}, board="Ad 2c 7d 9h Jc")
    await sandbox.start_hand(table)
    await ann.raise_to(1000)
    await bob.call()
    player = await sandbox.player("ann")

    async def shares():
        return (await player.wallet.ListRakeShares(pb.ListRakeSharesRequest())).shares

    assert [each.amount for each in await wait_until(shares)] == [100]
    usual = {"currency": "PLAY", "reason": "test"}
    period = {"start_time": start, "end_time": datetime.now(UTC)}
    paid = await wallet.PayRakeback(pb.PayRakebackRequest(basis_points=2500, **period, **usual))
    assert [each.amount for each in paid.payments] == [25, 25]
    usual["request_id"] = table
    await wallet.AdjustBalance(pb.AdjustBalanceRequest(player_id=player.id, amount=7, **usual))
    await wallet.WithdrawEarnings(pb.WithdrawEarningsRequest(amount=100, **usual))
    earnings = await wallet.GetEarnings(pb.GetEarningsRequest(currency="PLAY"))
    assert earnings.available == paid.totals.available - 50 - 7 - 100
