"""Rake shares, rakeback, adjustments and the house's withdrawals (K4 to K8)."""

import asyncio
import contextlib
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from dealerd.api.v1.ledger_pb2 import (
    ACCOUNT_KIND_RAKE,
    TRANSACTION_KIND_RAKEBACK,
    Currency,
    PostedTransaction,
)
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.generations import Cause, start_generation_in
from dealerd_services.wallet import cashier, rake_shares
from dealerd_services.wallet import rakeback as paying
from tests.support.waiting import wait_until
from tests.wallet.house import (
    adjust,
    amounts,
    available,
    earn,
    now,
    rakeback,
    raked_hand,
    seat,
    take_out,
)
from tests.wallet.outside import is_settled, operators_wallet
from tests.wallet.wallet_client import (
    LARGEST,
    buy_in,
    cash_out,
    entry,
    hand,
    paid_from_pool,
    refused,
    tournament_entry,
    transaction,
)

CASHIER = {"by": "till", "role": "cashier"}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(paying, "TRANSACTIONS_A_PART", 2)
    monkeypatch.setattr(paying, "PLAYERS_A_PAGE", 2)


async def shares_of(wallet, name):
    found = await wallet.call("GetTransaction", transaction_id=name)
    return dict(found.posted.transaction.rake_shares)


def gauge(name):
    return REGISTRY.get_sample_value(f"dealerd_{name}", {"currency": "PLAY"})


async def free(wallet, *players):
    return [(await wallet.money(player))[0] for player in players]


async def test_a_hand_keeps_its_first_shares_whichever_version_repeats_it(wallet, sql):
    await seat(wallet, "ann", 'b"ö\\b')
    shares = {"ann": 3, 'b"ö\\b': 2}
    new, old = raked_hand(shares, "new"), raked_hand(shares, "old")
    old.ClearField("rake_shares")
    assert await wallet.post(new, old) == ["", ""]
    old.rake_shares.update(new.rake_shares)
    new.ClearField("rake_shares")
    assert await wallet.post(new, old) == ["", ""]
    assert (await shares_of(wallet, "new"), await shares_of(wallet, "old")) == (shares, {})

    wrong = [hand(f"wrong {number}", {"ann": -5}, 5) for number in range(4)]
    for each, claimed in zip(
        wrong, [{"ann": 4}, {"ann": 6, "bob": -1}, {"": 5}, {"a\0": 5}], strict=True
    ):
        each.rake_shares.update(claimed)
    answers = await wallet.post(*wrong, raked_hand({"ann": 5000}))
    assert answers == ["MALFORMED_TRANSACTION"] * 4 + ["INSUFFICIENT_FUNDS"]
    totals = (await rakeback(wallet, 10_000, await now(sql))).totals
    assert (totals.rake, totals.unattributed_rake, totals.amount) == (10, 5, 5)

    assert await wallet.problems() == []
    await sql.execute("ALTER TABLE rake_shares DISABLE TRIGGER append_only")
    await sql.execute("""UPDATE rake_shares SET shares = '{"ann": 4}'""")
    await sql.execute("ALTER TABLE rake_shares ENABLE TRIGGER append_only")
    [problem] = await wallet.problems()
    assert "add up to 4, which is not its rake" in problem


async def test_e53_rakeback_is_previewed_and_paid_once_to_whoever_earned_it(
    wallet, sql, small_parts
):
    await wallet.call("CreateCurrency", currency=Currency(code="EUR", decimal_places=2))
    await earn(wallet, ann=500)
    start = await now(sql)
    await earn(wallet, ann=3, bob=50, cat=3, dan=40, eve=40)
    await earn(wallet, ann=3, bob=49)
    await seat(wallet, "ann", currency="EUR")
    await wallet.post(raked_hand({"ann": 700}, currency="EUR"))
    end = await now(sql)
    await earn(wallet, bob=100)
    await wallet.call("BanPlayer", player_id="bob", banned=True)
    await wallet.call("FreezePlayer", player_id="dan", frozen=True)
    await wallet.call("ExcludePlayer", player_id="eve", days=30)

    due = {"ann": 1, "bob": 24, "cat": 0, "dan": 10, "eve": 10}
    preview = await rakeback(wallet, 2500, end, start_time=start, preview=True, reason="")
    assert (amounts(preview), preview.totals.amount, preview.totals.rake) == (due, 45, 188)
    assert await free(wallet, *due) == [0] * 5
    for is_repeat in (False, True):
        paid = await rakeback(wallet, 2500, end, start_time=start)
        assert (amounts(paid), paid.totals.granted_before) == (due, is_repeat)
        assert await free(wallet, "bob", "cat", "dan", "eve") == [24, 0, 10, 10]
        assert await available(wallet) == 788 - 45
    [action] = (await wallet.call("ListWalletActions", target="PLAY")).actions
    assert (action.action, action.detail[:20]) == ("pay_rakeback", "25% of the PLAY rake")

    tick = timedelta(microseconds=1)
    for rate, since, until in [
        (2501, start, end),
        (2500, end - tick, end + tick),
        (2500, None, start + tick),
        (2500, start + tick, end - tick),
    ]:
        with refused("RAKEBACK_PAID"):
            await rakeback(wallet, rate, until, start_time=since)
    with refused("PERIOD_OPEN"):
        await rakeback(wallet, 2500, end + timedelta(days=1), start_time=end)
    with refused("NOT_REVERSIBLE"):
        await wallet.call("ReverseTransaction", transaction_id=paid.payments[0].transaction_id)
    assert amounts(await rakeback(wallet, 1000, start)) == {"ann": 50}
    assert amounts(await rakeback(wallet, 1000, await now(sql), start_time=end)) == {"bob": 10}
    assert amounts(await rakeback(wallet, 1000, end, "EUR")) == {"ann": 70}
    assert await wallet.problems() == []


async def test_an_adjustment_passes_every_bar_and_is_no_deposit(wallet):
    limit = {"currency": "PLAY", "amount": 100, "days": 7}
    await wallet.call("SetDepositLimit", by="ann", limit=limit)
    await wallet.call("SetLossLimit", by="ann", limit=limit)
    given = await adjust(wallet, "ann", 500, request_id="sorry")
    await wallet.deposit("ann", 100)
    purchases = buy_in("all", "ann", 100), buy_in("more", "ann", 1)
    assert await wallet.post(*purchases) == ["", "LOSS_LIMIT_REACHED"]

    await wallet.call("ExcludePlayer", player_id="ann", days=30)
    await wallet.call("FreezePlayer", player_id="ann", frozen=True)
    await wallet.call("BanPlayer", player_id="ann", banned=True)
    assert (await adjust(wallet, "ann", 30)).balance == 530
    assert (await adjust(wallet, "ann", -20)).balance == 510
    assert await adjust(wallet, "ann", 500, request_id="sorry") == given
    for reason, amount, fields in [
        ("INSUFFICIENT_FUNDS", -511, {}),
        ("REQUEST_ID_REUSED", -500, {"request_id": "sorry"}),
        ("INVALID_ARGUMENT", 0, {}),
        ("INVALID_ARGUMENT", -LARGEST - 1, {}),
        ("INVALID_ARGUMENT", 5, {"reason": " "}),
        ("PERMISSION_DENIED", 5, CASHIER),
    ]:
        with refused(reason):
            await adjust(wallet, "ann", amount, **fields)

    undoing = {"transaction_id": given.transaction_id}
    with refused("PERMISSION_DENIED"):
        await wallet.call("ReverseTransaction", **undoing | CASHIER)
    reversal = (await wallet.call("ReverseTransaction", **undoing)).reversal.transaction
    [house] = [each for each in reversal.entries if not each.player_id]
    assert (house.account, house.amount, house.sitting_id) == (ACCOUNT_KIND_RAKE, 500, "")
    with refused("PERMISSION_DENIED"):
        await wallet.call("GetTransaction", transaction_id=reversal.id, **CASHIER)
    actions = (await wallet.call("ListWalletActions", target="ann")).actions
    assert [each.detail.partition(": ")[2] for each in actions[:3]] == [
        "500 PLAY to the house, undoing adjustment/sorry",
        "20 PLAY to the house",
        "30 PLAY from the house",
    ]
    audit = await wallet.call("AuditLedger")
    [totals] = audit.totals
    assert (totals.deposits, totals.players, totals.seats, totals.rake) == (100, 10, 100, -10)
    assert not audit.problems


async def test_e54_the_house_spends_no_more_than_it_has_earned(wallet, sql):
    await earn(wallet, ann=100)
    for player in ("ann", "bob", "cat"):
        await wallet.deposit(player, 22)
        await wallet.post(tournament_entry(player, player, 20, 2), by="tournament")
    earnings = await wallet.call("GetEarnings", currency="PLAY")
    assert (earnings.balance, earnings.refundable_fees, earnings.available) == (106, 6, 100)
    overlay = entry("outside", -40), entry("prize_pool", 40)
    await wallet.post(
        transaction("overlay", "guarantee", *overlay, tournament_id="cup"),
        paid_from_pool("prize", "prize", "bob", 100),
        by="tournament",
    )
    await adjust(wallet, "cat", 6)
    with refused("EARNINGS_TOO_LOW", "only 60 PLAY"):
        await take_out(wallet, 61, request_id="greedy")
    for _ in range(2):
        taken = await take_out(wallet, 50, request_id="rent")
    end = await now(sql)
    with refused("EARNINGS_TOO_LOW", "has 10 PLAY .* needs 25 PLAY"):
        await rakeback(wallet, 2500, end)
    assert amounts(await rakeback(wallet, 1000, end)) == {"ann": 10}

    [t] = (await wallet.call("AuditLedger")).totals
    assert t.deposits - t.withdrawals + t.guarantees == t.players + t.seats + t.rake
    [house] = (await wallet.call("GetReport", with_balances=True)).house
    assert (house.net, house.taken_out, house.closing, await available(wallet)) == (50, 50, 0, 0)
    await wallet.call("ReverseTransaction", transaction_id=taken.transaction_id)
    await adjust(wallet, "bob", -20)
    assert await available(wallet) == 70
    with refused("EARNINGS_TOO_LOW"):
        await take_out(wallet, 61, request_id="greedy")


@pytest.mark.long
async def test_an_interrupted_rakeback_keeps_its_money_and_any_replica_finishes_it(
    start_wallet, sql, monkeypatch
):
    monkeypatch.setattr(paying, "PLAYERS_A_PAGE", 2)
    first, second = await start_wallet(), await start_wallet(ledger_check_seconds=0.1)
    players = ["ann", "bob", "cat", "dan", "eve"]
    await earn(first, **dict.fromkeys(players, 20))
    terms = {"basis_points": 5000, "end_time": await now(sql), "currency": "PLAY"}
    previewed = await first.call("PayRakeback", **terms, preview=True)
    with refused("INVALID_ARGUMENT", "preview"):
        await first.call("PayRakeback", **terms, page_token=previewed.next_page_token)
    await first.call("PayRakeback", **terms)
    earnings = await second.call("GetEarnings", currency="PLAY")
    assert (earnings.balance, earnings.rakeback_owed, earnings.available) == (80, 30, 50)
    await take_out(second, 50)
    await wait_until(lambda: (gauge("rakeback_owed"), gauge("rake_collected")) == (30, 100))

    await asyncio.gather(*(rakeback(each, **terms) for each in (first, second) * 3))
    assert await free(first, *players) == [10] * 5
    earnings = await second.call("GetEarnings", currency="PLAY")
    assert (earnings.balance, earnings.rakeback_owed) == (0, 0)


@pytest.mark.long
@pytest.mark.parametrize("rivals", ["take take", "take pay", "pay pay"])
async def test_two_who_have_read_the_same_earnings_do_not_both_spend_them(
    start_wallet, sql, monkeypatch, rivals
):
    wallets = await start_wallet(), await start_wallet()
    start = await now(sql)
    await earn(wallets[0], ann=100)
    middle = await now(sql)
    await earn(wallets[0], bob=100)
    periods = [(start, middle), (middle, await now(sql))]
    await take_out(wallets[0], 100)
    read, both_have_read, readers = cashier.earnings_in, asyncio.Event(), []

    async def read_together(*arguments):
        readers.append(await read(*arguments))
        earnings = readers[-1]
        if len(readers) == 2:
            both_have_read.set()
        await both_have_read.wait()
        return earnings

    for module in (cashier, paying):
        monkeypatch.setattr(module, "earnings_in", read_together)
    calls = [
        take_out(wallet, 60) if verb == "take" else rakeback(wallet, 6000, until, start_time=since)
        for verb, wallet, (since, until) in zip(rivals.split(), wallets, periods, strict=True)
    ]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    refusals = [each.reason for each in answers if isinstance(each, Refused)]
    assert (refusals, await available(wallets[0])) == (["EARNINGS_TOO_LOW"], 40)


async def rewind(sql):
    """Returns once the wallet has noticed."""
    async with sql.transaction():
        generation = await start_generation_in(sql, Cause.OPERATOR)
    noticed = ("dealerd_generation", {"schema": "wallet"})
    await wait_until(lambda: REGISTRY.get_sample_value(*noticed) == generation)


@pytest.mark.long
@pytest.mark.parametrize("verb", ["take", "pay"])
async def test_earnings_that_were_read_before_a_rewind_are_not_spent_after_it(
    wallet, sql, monkeypatch, verb
):
    await earn(wallet, ann=100)
    await take_out(wallet, 100)
    read = cashier.earnings_in

    async def read_and_lose(*arguments):
        earnings = await read(*arguments)
        await rewind(sql)
        return earnings._replace(balance=60)

    with monkeypatch.context() as patch, refused("UNAVAILABLE"):
        patch.setattr(cashier if verb == "take" else paying, "earnings_in", read_and_lose)
        await (take_out(wallet, 60) if verb == "take" else rakeback(wallet, 6000, await now(sql)))
    earnings = await wallet.call("GetEarnings", currency="PLAY")
    assert (earnings.balance, earnings.rakeback_owed) == (0, 0)


@pytest.mark.long
async def test_nobody_is_paid_under_a_grant_that_a_rewind_has_lost(wallet, sql, monkeypatch):
    await earn(wallet, ann=100)
    pay = paying.Rakeback._pay

    async def lose_and_pay(*arguments):
        await sql.execute("DELETE FROM rakeback_periods")
        await rewind(sql)
        return await pay(*arguments)

    with monkeypatch.context() as patch, contextlib.suppress(Unavailable):
        patch.setattr(paying.Rakeback, "_pay", lose_and_pay)
        await rakeback(wallet, 2500, await now(sql))
    await rakeback(wallet, 2500, await now(sql))
    assert await free(wallet, "ann") == [25]


@pytest.mark.long
async def test_a_lost_rakeback_is_listed_until_its_period_is_paid_even_if_its_hands_are_lost(
    wallet, sql, monkeypatch
):
    async def listed():
        return len((await wallet.call("ListLostTransactions")).transactions)

    monkeypatch.setattr(paying, "PLAYERS_A_PAGE", 1)
    start = await now(sql)
    await earn(wallet, ann=100, bob=100)
    terms = paying.Terms("PLAY", start, await now(sql), 2500)
    lost = {"id": terms.transaction_id("cat/1"), "kind": TRANSACTION_KIND_RAKEBACK}
    await sql.execute(
        "INSERT INTO lost_events VALUES (DEFAULT, 1, 'ledger/9', 'dealerd.v1.ledger.rakeback', $1)",
        PostedTransaction(transaction=lost).SerializeToString(),
    )
    await rakeback(wallet, 2500, start)
    await rakeback(wallet, 2500, terms.end, start_time=start, preview=True)
    assert await listed() == 1
    asked = {"currency": "PLAY", "basis_points": 2500, "start_time": start, "end_time": terms.end}
    await wallet.call("PayRakeback", **asked)
    assert await listed() == 1
    await rakeback(wallet, **asked)
    assert await listed() == 0


@pytest.mark.long
async def test_of_overlapping_rakebacks_at_once_one_is_paid(start_wallet, sql, small_parts):
    wallets = await start_wallet(), await start_wallet()
    await earn(wallets[0], ann=100, bob=100, cat=100)
    calls = [rakeback(each, 1000, await now(sql)) for each in wallets * 3]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    assert [each.reason for each in answers if isinstance(each, Refused)] == ["RAKEBACK_PAID"] * 5
    assert await free(wallets[0], "ann", "bob", "cat") == [10] * 3

    for _ in range(paying.PREVIEWS_KEPT + 2):
        start = await now(sql)
        await rakeback(wallets[0], 1000, await now(sql), start_time=start, preview=True)
    kept = "SELECT count(*), count(basis_points) FROM rakeback_periods"
    assert tuple(await sql.fetchrow(kept)) == (paying.PREVIEWS_KEPT + 1, 1)


@pytest.mark.long
async def test_the_house_and_outside_together_stay_within_64_bits(wallet):
    await adjust(wallet, "ann", LARGEST - 10)
    with refused("AMOUNT_TOO_LARGE", "at most 10 PLAY"):
        await wallet.deposit("ann", 11)
    await wallet.deposit("ann", 4)
    with refused("AMOUNT_TOO_LARGE", "at most 6 PLAY"):
        await adjust(wallet, "ann", 7)
    await wallet.withdraw("ann", LARGEST - 6)
    with refused("AMOUNT_TOO_LARGE", "at most 10 PLAY"):
        await adjust(wallet, "bob", 11)
    assert await wallet.problems() == []


@pytest.mark.long
async def test_a_player_lists_their_rake_also_of_hands_that_left_their_stack_alone(
    wallet, monkeypatch
):
    monkeypatch.setattr(rake_shares, "SITTINGS_A_PAGE", 2)
    await wallet.deposit("ann", 1000)
    await wallet.deposit("bob", 1000)
    expected = []
    for table in "abcde":
        even = hand(f"{table}/2", {"bob": -5}, 5, table_id=table)
        even.rake_shares.update({"ann": 2, "bob": 3})
        answers = await wallet.post(
            *(buy_in(f"{table}/{each}", each, 100, table_id=table) for each in ("ann", "bob")),
            raked_hand({"ann": 1}, f"{table}/1", table_id=table),
            raked_hand({"bob": 1}, table_id=table),
            even,
            *[cash_out(f"{table}/out", "ann", 99, table_id=table)] * (table != "e"),
        )
        assert not any(answers)
        expected += [(f"{table}/1", 1), (f"{table}/2", 2)]
    for size in (1, 3, 100):
        listed, token = [], None
        while token != "":
            page = await wallet.call("ListRakeShares", by="ann", page_size=size, page_token=token)
            listed += [(each.transaction_id, each.amount) for each in page.shares]
            token = page.next_page_token
        assert listed == expected
    for other in ({"by": "bob"}, CASHIER):
        with refused("PERMISSION_DENIED"):
            await wallet.call("ListRakeShares", player_id="ann", **other)


@pytest.mark.long
async def test_an_outside_wallet_is_sent_what_the_house_pays(start_wallet, sql, tmp_path, cleanup):
    outside = await cleanup.enter_async_context(operators_wallet(tmp_path))
    outside.books.fund("ann", "EUR", 1000)
    wallet = await start_wallet(**outside.settings)
    await wallet.call("CreateCurrency", currency=Currency(code="EUR", held_outside=True))
    await wait_until(lambda: sql.fetchval("SELECT is_reconciled()"))
    assert await wallet.post(buy_in("in", "ann", 500, currency="EUR")) == [""]
    await wallet.post(raked_hand({"ann": 100}, currency="EUR"))

    await rakeback(wallet, 2500, await now(sql), "EUR")
    given = await adjust(wallet, "ann", 7, "EUR")
    with refused("HELD_OUTSIDE"):
        await adjust(wallet, "ann", -1, "EUR")
    with refused("HELD_OUTSIDE"):
        await wallet.call("ReverseTransaction", transaction_id=given.transaction_id)
    taken = await take_out(wallet, 68, "EUR")
    await wallet.call("ReverseTransaction", transaction_id=taken.transaction_id)
    await wait_until(lambda: is_settled(wallet))
    assert sorted(outside.moved()) == [("adjustment", 7), ("buy_in", -500), ("rakeback", 25)]
    assert (await available(wallet, "EUR"), await wallet.problems()) == (68, [])
