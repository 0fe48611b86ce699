"""A balance fits in 64 bits. Sums of what has moved need not, and stay exact."""

import pytest

from dealerd.api.v1.wallet_pb2 import GetReportRequest
from dealerd.runtime.figures import figures_of
from dealerd_services.ledger_parts import audit_in_parts, report_in_parts
from tests.wallet.test_books import guarantee
from tests.wallet.test_parts import calls_to
from tests.wallet.wallet_client import LARGEST, buy_in, cash_out, hand, paid_from_pool, refused


async def test_the_largest_deposit_and_its_reversal_leave_the_report_exact(wallet):
    slip = await wallet.deposit("ann", LARGEST)
    await wallet.call("ReverseTransaction", transaction_id=slip.transaction_id)
    fits = await wallet.call("GetReport")
    assert (fits.trial_balance[1].credits, fits.trial_balance[1].closing) == (LARGEST, 0)
    await wallet.deposit("ann", 5)

    for fields in ({}, {"part_size": 9, "with_balances": True}):
        with refused("REPORT_TOO_LARGE"):
            await wallet.call("GetReport", **fields)
    assert (await wallet.call("GetReport", start_time=fits.end_time)).players[0].deposits == 5
    report = await wallet.call("GetReport", with_exact=True)
    assert [(row.deposits, dict(row.exact)) for row in report.players] == [(5, {})]
    players = report.trial_balance[1]
    assert (players.credits, dict(players.exact)) == (LARGEST, {"credits": str(LARGEST + 5)})
    exact = {"opening": 0, "credits": LARGEST + 5, "debits": LARGEST, "closing": 5}
    assert figures_of(players) == exact


@pytest.mark.long
async def test_guarantees_beyond_64_bits_do_not_spoil_a_later_report_that_omits_them(wallet):
    for name in "ab":
        paid = guarantee(f"{name}1", LARGEST), paid_from_pool(f"{name}2", "prize", "ann", LARGEST)
        assert await wallet.post(*paid, by="tournament") == ["", ""]
        await wallet.withdraw("ann", LARGEST)
    start = (await wallet.call("GetReport", with_exact=True)).end_time
    await wallet.deposit("ann", 5)

    plain = await wallet.call("GetReport", start_time=start)
    assert (plain.players[0].deposits, list(plain.house)) == (5, [])
    whole = await wallet.call("GetReport", start_time=start, with_balances=True, with_exact=True)
    assert figures_of(whole.house[0])["closing"] == -2 * LARGEST


@pytest.mark.long
async def test_turnover_is_exact_whole_and_in_parts_and_stops_no_other_call(wallet):
    for name in "abc":
        await wallet.deposit("ann", LARGEST)
        answers = await wallet.post(
            buy_in(f"{name}1", "ann", LARGEST),
            hand(f"{name}2", {"ann": -LARGEST, "bob": LARGEST}),
            cash_out(f"{name}3", "bob", LARGEST),
        )
        assert answers == ["", "", ""]
        paid = await wallet.withdraw("bob", LARGEST)
    await wallet.call("ReverseTransaction", transaction_id=paid.transaction_id)

    audit = await wallet.call("AuditLedger")
    totals = figures_of(audit.totals[0])
    assert (totals["deposits"], totals["withdrawals"]) == (3 * LARGEST, 2 * LARGEST)
    report = await wallet.call("GetReport", with_balances=True, with_exact=True)
    ann, bob = map(figures_of, report.players)
    assert (ann["deposits"], ann["net"], bob["net"]) == (3 * LARGEST, -3 * LARGEST, 3 * LARGEST)
    assert report.players[0].net == -LARGEST
    asked = GetReportRequest(end_time=report.end_time, with_balances=True)
    for size in (1, 11):
        assert await audit_in_parts(calls_to("AuditLedger", wallet), id, size) == audit
        assert await report_in_parts(calls_to("GetReport", wallet), asked, id, size) == report

    assert await wallet.money("bob") == (LARGEST, 0)
    assert len((await wallet.call("GetStatement", player_id="ann")).lines) == 6
    await wallet.withdraw("bob", LARGEST)
    await wallet.deposit("ann", 1)
    limit = {"currency": "PLAY", "amount": LARGEST, "days": 1}
    for player in ("ann", "bob"):
        await wallet.call("SetLossLimit", by=player, limit=limit)
    await wallet.deposit("bob", 1)
    answers = await wallet.post(buy_in("loser", "ann", 1), buy_in("winner", "bob", 1))
    assert answers == ["LOSS_LIMIT_REACHED", ""]
    await wallet.call("SetDepositLimit", by="ann", limit=limit)
    with refused("DEPOSIT_LIMIT_REACHED"):
        await wallet.deposit("ann", 1)
