"""WalletService, as players and admins use it."""

import asyncio
from datetime import UTC, datetime, timedelta

from dealerd.api.v1.ledger_pb2 import LedgerTransaction, PostedTransaction
from tests.support.waiting import wait_until
from tests.wallet.wallet_client import (
    buy_in,
    cash_out,
    entry,
    hand,
    refused,
    tournament_entry,
    transaction,
)


async def test_a_deposit_is_made_and_recorded_once(wallet):
    copies = await asyncio.gather(*(wallet.deposit("ann", 100, request_id="r") for _ in range(5)))
    await wallet.withdraw("ann", 30, reason="going home")
    copies.append(await wallet.deposit("ann", 100, request_id="r"))
    assert {(each.transaction_id, each.balance) for each in copies} == {("deposit/r", 100)}
    with refused("REQUEST_ID_REUSED"):
        await wallet.deposit("ann", 101, request_id="r")
    with refused("INSUFFICIENT_FUNDS", "holds 70 PLAY"):
        await wallet.withdraw("ann", 71, request_id="w")
    await wallet.deposit("bob", 1)

    actions = (await wallet.call("ListWalletActions", target="ann")).actions
    assert [(each.actor, each.action, each.reason) for each in actions] == [
        ("boss", "withdraw", "going home"),
        ("boss", "deposit", "a test"),
    ]
    await wallet.deposit("ann", 1)
    with refused("INSUFFICIENT_FUNDS"):
        await wallet.withdraw("ann", 71, request_id="w")


async def test_bad_requests_name_their_field_and_change_nothing(wallet):
    good = {"player_id": "ann", "amount": 5, "currency": "PLAY"}
    for field, value in [
        ("amount", 0),
        ("amount", -5),
        ("player_id", ""),
        ("player_id", "a\0"),
        ("reason", " "),
        ("request_id", ""),
    ]:
        with refused("INVALID_ARGUMENT", field):
            await wallet.call("Deposit", **good | {field: value})
    with refused("UNKNOWN_CURRENCY", "it has PLAY"):
        await wallet.deposit("ann", 5, "play")
    for method, fields in [
        ("GetStatement", {"page_token": "junk"}),
        ("GetReport", {"page_token": "junk"}),
        ("GetReport", {"start_time": {"seconds": 2**60}}),
        ("GetReport", {"start_time": {"seconds": 2}, "end_time": {"seconds": 1}}),
        ("CreateCurrency", {"currency": {"code": "eur"}}),
        ("CreateCurrency", {"currency": {"code": "EUR", "decimal_places": 9}}),
    ]:
        with refused("INVALID_ARGUMENT"):
            await wallet.call(method, **fields)
    with refused("UNKNOWN_TRANSACTION"):
        await wallet.call("GetTransaction", transaction_id="\0")
    assert (await wallet.call("AuditLedger")).transactions == 0


async def test_a_player_sees_only_their_own_money_and_moves_none(wallet):
    await wallet.deposit("ann", 100)
    assert (await wallet.call("GetBalance", by="ann")).balances[0].available == 100
    for method in ("GetBalance", "GetStatement", "GetPlayerLimits", "Deposit", "FreezePlayer"):
        with refused("PERMISSION_DENIED"):
            await wallet.call(method, by="bob", player_id="ann")


async def test_currencies_are_apart_and_statements_page_through_them(wallet):
    euro = {"code": "EUR", "decimal_places": 2}
    await wallet.call("CreateCurrency", currency=euro)
    await wallet.call("CreateCurrency", currency=euro)
    with refused("CURRENCY_EXISTS"):
        await wallet.call("CreateCurrency", currency=euro | {"decimal_places": 3})
    assert (await wallet.ledger("CheckCurrency", code="EUR")).currency.decimal_places == 2
    name = "'; DROP TABLE 王 --"
    for amount in range(1, 6):
        await wallet.deposit(name, amount, "EUR" if amount % 2 else "PLAY")
    with refused("INSUFFICIENT_FUNDS", r"holds 0\.09 EUR"):
        await wallet.withdraw(name, 10, "EUR")

    pages, token = [], ""
    while token or not pages:
        page = await wallet.call("GetStatement", by=name, page_size=2, page_token=token)
        pages.append([(line.amount, line.balance) for line in page.lines])
        token = page.next_page_token
    assert pages == [[(5, 9), (4, 6)], [(3, 4), (2, 2)], [(1, 1)]]
    assert len((await wallet.call("GetStatement", by=name, currency="EUR")).lines) == 3


async def test_a_deposit_is_reversed_once_and_seat_money_never(wallet):
    with refused("UNKNOWN_TRANSACTION"):
        await wallet.call("ReverseTransaction", transaction_id="deposit/1", request_id="early")
    for request_id in "12":
        await wallet.deposit("ann", 100, request_id=request_id)
    with refused("UNKNOWN_TRANSACTION"):
        await wallet.call("ReverseTransaction", transaction_id="deposit/1", request_id="early")

    rivals = await asyncio.gather(
        *(wallet.call("ReverseTransaction", transaction_id="deposit/1") for _ in range(4)),
        return_exceptions=True,
    )
    (winner,) = [each for each in rivals if not isinstance(each, Exception)]
    assert {each.reason for each in rivals if each is not winner} == {"ALREADY_REVERSED"}
    original = await wallet.call("GetTransaction", transaction_id="deposit/1")
    assert original.reversed_by == winner.reversal.transaction.id

    await wallet.post(buy_in("b", "ann", 60))
    with refused("NOT_REVERSIBLE"):
        await wallet.call("ReverseTransaction", transaction_id="b")
    with refused("INSUFFICIENT_FUNDS"):
        await wallet.call("ReverseTransaction", transaction_id="deposit/2")
    assert await wallet.money("ann") == (40, 60)
    assert (await wallet.call("AuditLedger")).totals[0].deposits == 100


async def test_a_freeze_bars_new_play_and_withdrawals_but_no_settlement(wallet):
    await wallet.deposit("ann", 100)
    await wallet.post(buy_in("a", "ann", 50))
    await wallet.call("FreezePlayer", player_id="ann", frozen=True, request_id="f")
    answers = await wallet.post(
        buy_in("b", "ann", 1), hand("h", {"ann": -5, "bob": 5}), cash_out("c", "ann", 45)
    )
    assert answers == ["PLAYER_FROZEN", "", ""]
    with refused("PLAYER_FROZEN"):
        await wallet.withdraw("ann", 1)

    await wallet.call("FreezePlayer", player_id="ann", frozen=False)
    await wallet.call("FreezePlayer", player_id="ann", frozen=True, request_id="f")  # a late copy
    assert (await wallet.withdraw("ann", 1)).balance == 94
    with refused("REQUEST_ID_REUSED"):
        await wallet.call("FreezePlayer", player_id="bob", frozen=True, request_id="f")


async def test_nobody_shortens_a_self_exclusion(wallet, sql):
    await wallet.deposit("ann", 100)
    until = (await wallet.call("ExcludeSelf", by="ann", days=30)).limits.excluded_until
    assert (await wallet.call("ExcludeSelf", by="ann", days=1)).limits.excluded_until == until
    lifted = await wallet.call("FreezePlayer", player_id="ann", frozen=False)
    assert lifted.limits.excluded_until == until

    with refused("PLAYER_EXCLUDED"):
        await wallet.deposit("ann", 1)
    assert await wallet.post(buy_in("b", "ann", 1)) == ["PLAYER_EXCLUDED"]
    entering = tournament_entry("e", "ann", 1, 0)
    assert await wallet.post(entering, by="tournament") == ["PLAYER_EXCLUDED"]
    assert (await wallet.withdraw("ann", 100)).balance == 0

    await sql.execute("UPDATE players SET excluded_until = now()")
    assert (await wallet.deposit("ann", 1)).balance == 1


async def test_a_deposit_limit_tightens_at_once_and_loosens_after_cooling_off(wallet, sql):
    async def limit_to(**limit):
        answer = await wallet.call("SetDepositLimit", by="ann", limit={"currency": "PLAY", **limit})
        return answer.limits

    await limit_to(amount=500, days=7)
    assert [each.amount for each in (await limit_to(amount=100, days=7)).deposit_limits] == [100]
    tries = await asyncio.gather(
        *(wallet.deposit("ann", 60) for _ in range(5)), return_exceptions=True
    )
    (made,) = [each for each in tries if not isinstance(each, Exception)]
    await wallet.withdraw("ann", 60)

    for looser in ({"amount": 101, "days": 7}, {"amount": 100, "days": 1}, {}):
        (pending,) = (await limit_to(**looser)).pending_deposit_limits
        assert pending.start_time.ToDatetime(UTC) > datetime.now(UTC) + timedelta(days=6)
        with refused("DEPOSIT_LIMIT_REACHED", "at most 40 PLAY"):
            await wallet.deposit("ann", 41)

    await sql.execute("UPDATE deposit_limits SET starts_at = starts_at - interval '7 days'")
    assert (await wallet.call("GetPlayerLimits", by="ann")).limits.deposit_limits == []
    assert (await wallet.deposit("ann", 1000)).balance == made.balance - 60 + 1000


async def test_a_limit_that_is_tighter_in_part_holds_at_once_beside_the_old(wallet):
    for amount, days in ((1000, 30), (10, 1)):
        limit = {"currency": "PLAY", "amount": amount, "days": days}
        await wallet.call("SetDepositLimit", by="ann", limit=limit)
    with refused("DEPOSIT_LIMIT_REACHED", "at most 10 PLAY"):
        await wallet.deposit("ann", 11)
    assert (await wallet.deposit("ann", 10)).balance == 10


async def test_a_posting_that_commits_late_is_in_one_of_two_consecutive_reports(wallet, sql):
    await sql.execute(
        """
        CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
        CREATE TRIGGER linger BEFORE INSERT ON ledger_outbox
        FOR EACH ROW EXECUTE FUNCTION linger();
        SELECT pg_advisory_lock(1)
        """
    )
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
    depositing = asyncio.create_task(wallet.deposit("ann", 100))
    await wait_until(lambda: sql.fetchval(others + "wait_event = 'advisory'"))
    reporting = asyncio.create_task(wallet.call("GetReport", end_time={"seconds": 2**33}))
    polling = others + "query LIKE '%pg_locks%' AND pid <> pg_backend_pid()"
    await wait_until(lambda: reporting.done() or sql.fetchval(polling))
    await sql.execute("SELECT pg_advisory_unlock(1)")
    first, _ = await asyncio.gather(reporting, depositing)
    await wallet.deposit("ann", 1)
    second = await wallet.call("GetReport", start_time=first.end_time)
    assert [row.deposits for row in (*first.players, *second.players)] == [100, 1]


async def test_a_report_covers_its_period_and_balances(wallet):
    for player in ("ann", "bob"):
        await wallet.deposit(player, 1000)
        await wallet.post(buy_in(player, player, 200))
    start = (await wallet.call("GetReport")).end_time
    await wallet.post(hand("h", {"ann": 95, "bob": -100}, rake=5))
    prize = entry("prize_pool", -100), entry("player", 100, "bob")
    await wallet.post(
        tournament_entry("e1", "ann", 50, 3),
        tournament_entry("e2", "bob", 50, 3),
        transaction("p", "prize", *prize, tournament_id="cup"),
        by="tournament",
    )
    mistake = await wallet.deposit("ann", 77)
    await wallet.call("ReverseTransaction", transaction_id=mistake.transaction_id)
    await wallet.withdraw("bob", 10)

    first = await wallet.call("GetReport", start_time=start, page_size=3)
    await wallet.post(hand("later", {"ann": -1}, rake=1))
    second = await wallet.call("GetReport", start_time=start, page_token=first.next_page_token)
    assert [
        (row.player_id, row.deposits, row.withdrawals, row.cash_games, row.tournaments, row.net)
        for row in first.players
    ] == [("ann", 0, 0, 95, -53, 42), ("bob", 0, 10, -100, 47, -53)]
    rake = [(row.table_id, row.tournament_id, row.amount) for row in (*first.rake, *second.rake)]
    assert rake == [("", "cup", 6), ("t", "", 5)]

    again = await wallet.call("GetReport", start_time=start, end_time=first.end_time)
    assert again.trial_balance == first.trial_balance
    assert [(line.opening, line.closing) for line in first.trial_balance] == [
        (-2000, -1990),
        (1600, 1584),
        (400, 395),
        (0, 11),
        (0, 0),
    ]


async def test_a_deposit_that_a_rewind_lost_is_not_held_to_todays_limit(start_wallet, sql):
    await start_wallet()
    lost = PostedTransaction(sequence=9)
    lost.transaction.MergeFrom(
        LedgerTransaction(id="deposit/bank-7", kind="TRANSACTION_KIND_DEPOSIT", currency="PLAY")
    )
    lost.transaction.entries.extend([entry("player", 500, "ann"), entry("outside", -500)])
    await sql.execute("UPDATE lineage SET copy = 'elsewhere'")
    await sql.execute(
        "INSERT INTO lost_events (generation, message_id, subject, payload)"
        " VALUES (1, 'ledger/9', 'dealerd.v1.ledger.deposit', $1)",
        lost.SerializeToString(),
    )
    wallet = await start_wallet()
    limit = {"currency": "PLAY", "amount": 100, "days": 1}
    await wallet.call("SetDepositLimit", by="ann", limit=limit)
    with refused("DEPOSIT_LIMIT_REACHED"):
        await wallet.deposit("ann", 500, request_id="bank-")
    assert (await wallet.deposit("ann", 500, request_id="bank-7")).balance == 500
