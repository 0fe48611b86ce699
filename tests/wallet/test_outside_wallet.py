"""A currency that is held outside, with an outside wallet that declines, is slow or is cut off."""

import asyncio
import itertools

import asyncpg
import grpc
import pytest

from dealerd.api.v1 import outside_wallet_pb2 as pb
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.wallet_pb2 import DepositLimit, LossLimit
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.generations import Cause, start_generation_in
from dealerd.runtime.incarnation_fence import check_incarnation
from dealerd.runtime.settings import load_settings
from dealerd_services.wallet import ledger_handlers
from dealerd_services.wallet.ledger import POST, Posting, arguments
from dealerd_services.wallet.messages import transaction_from
from dealerd_services.wallet.outside import client, follower, sender
from dealerd_services.wallet.settings import WalletSettings
from dealerd_services.wallet.transactions import fingerprint
from tests.support.certificates import Authority
from tests.support.in_process_room import in_process
from tests.support.unreliable_wallet import Mishap
from tests.support.waiting import wait_until
from tests.wallet import wallet_client
from tests.wallet.bookkeeper import check_ties
from tests.wallet.outside import audit, is_settled, operators_wallet
from tests.wallet.test_books import now_in, read
from tests.wallet.wallet_client import Wallet, entry, hand, refused, transaction

EUR = Currency(code="EUR", decimal_places=2, held_outside=True)
SILENT = "OUTSIDE_WALLET_SILENT"


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(sender, "_POLL_SECONDS", 0.02)
    monkeypatch.setattr(follower, "_POLL_SECONDS", 0.05)


@pytest.fixture
async def outside(tmp_path, cleanup):
    outside = await cleanup.enter_async_context(operators_wallet(tmp_path))
    for player in ("ann", "bob"):
        outside.books.fund(player, "EUR", 1000)
    return outside


@pytest.fixture
async def wallet(outside, start_wallet):
    wallet = await start_wallet(**outside.settings, outside_wallet_timeout_seconds=30)
    await wallet.call("CreateCurrency", currency=EUR)
    return wallet


def buy_in(name, player, amount):
    return wallet_client.buy_in(name, player, amount, currency="EUR")


def cash_out(name, player, amount):
    return wallet_client.cash_out(name, player, amount, currency="EUR")


async def answer_to(wallet, purchase, by="table"):
    """Asks until there is one, as a table does."""

    async def ask():
        fields = {"transactions": [purchase], "debit_wait_millis": 100}
        [answer] = (await wallet.ledger("PostTransactions", by=by, **fields)).answers
        return not answer.pending and answer

    return (await wait_until(ask)).refusal


async def settle(wallet):
    await wait_until(lambda: is_settled(wallet))
    assert await wallet.problems() == []


async def rewind(sql, cause=Cause.FAILOVER, minutes=0):
    async with sql.transaction():
        await sql.execute("UPDATE lineage SET alive_at = now() - $1 * interval '1 min'", minutes)
        await start_generation_in(sql, cause)


async def lost_transfer(sql, player, amount, credit=False):
    """One that a history would have made which the database is about to lose."""
    query = "SELECT new_transfer_id($1, $2, 'EUR', $3), room_id FROM outside_wallet"
    [(name, room_id)] = await sql.fetch(query, credit, player, amount)
    return pb.Transfer(
        id=name, room_id=room_id, player_id=player, currency="EUR", amount=amount, cause=1
    )


async def test_money_comes_from_outside_and_goes_back_once_and_the_rake_stays(wallet, outside):
    played = [
        buy_in("a", "ann", 300),
        buy_in("b", "bob", 300),
        hand("h", {"ann": 90, "bob": -100}, rake=10, currency="EUR"),
        cash_out("c", "ann", 390),
    ]
    for _ in range(2):
        for each in played:
            assert (await answer_to(wallet, each)).reason == ""
    await settle(wallet)
    assert outside.moved() == [("buy_in", -300), ("buy_in", -300), ("cash_out", 390)]
    assert (await wallet.money("ann"), await wallet.money("bob")) == ((0, 0), (0, 200))
    totals = (await wallet.call("AuditLedger")).totals[0]
    assert (totals.deposits, totals.withdrawals, totals.seats, totals.rake) == (600, 390, 200, 10)
    assert (await audit(wallet)).transfers == 3
    assert (await answer_to(wallet, buy_in("a", "ann", 301))).reason == "TRANSACTION_ID_REUSED"

    await wallet.ledger("PayOutEscrow", id="t", actor="boss", reason="a test")
    assert (await answer_to(wallet, buy_in("d", "bob", 1))).reason == "PAID_OUT"
    await settle(wallet)
    assert (outside.balance("ann"), outside.balance("bob")) == (1090, 900)
    assert len(outside.sent("Debit")) == 2


async def test_a_refused_purchase_stays_refused_and_bars_and_limits_come_before_the_debit(
    wallet, outside
):
    short = await answer_to(wallet, buy_in("a", "ann", 1001))
    assert (short.reason, short.metadata["needed"]) == ("INSUFFICIENT_FUNDS", "1001")
    assert "10.01 EUR" in short.message
    outside.books.fund("ann", "EUR", 1)
    assert await answer_to(wallet, buy_in("a", "ann", 1001)) == short

    outside.declining = "Verify {your}\0age\x1b" + "." * 500
    declined = await answer_to(wallet, buy_in("b", "ann", 5))
    assert declined.reason == "OUTSIDE_WALLET_DECLINED"
    assert declined.message == "Verify {your} age ".ljust(200, ".")
    outside.declining = None

    await wallet.call("SetLossLimit", by="ann", limit=LossLimit(currency="EUR", amount=50, days=1))
    assert (await answer_to(wallet, buy_in("c", "ann", 50))).reason == ""
    assert (await answer_to(wallet, buy_in("d", "ann", 1))).reason == "LOSS_LIMIT_REACHED"
    await wallet.call("BanPlayer", player_id="bob", banned=True)
    assert (await answer_to(wallet, buy_in("e", "bob", 1))).reason == "BANNED"
    assert [each.amount for each in outside.sent("Debit")] == [1001, 5, 50]
    await settle(wallet)


async def test_nothing_but_a_transfer_moves_the_currency(wallet, outside, sql):
    for move in (wallet.deposit, wallet.withdraw):
        with refused("HELD_OUTSIDE", "move it there"):
            await move("ann", 5, "EUR")
    with refused("HELD_OUTSIDE", "loss limit"):
        limit = DepositLimit(currency="EUR", amount=5, days=1)
        await wallet.call("SetDepositLimit", by="ann", limit=limit)
    with refused("CURRENCY_EXISTS", "held outside"):
        await wallet.call("CreateCurrency", currency=Currency(code="EUR", decimal_places=2))
    assert EUR in (await wallet.call("ListCurrencies")).currencies
    await answer_to(wallet, buy_in("a", "ann", 300))
    with refused("HELD_OUTSIDE"):
        deposit = f"outside/{outside.sent('Debit')[0].id}"
        await wallet.call("ReverseTransaction", transaction_id=deposit)

    async def post_as_a_replica_that_knows_no_outside_wallet(message):
        posted = transaction_from(message)
        await sql.fetch(POST, *arguments([Posting(posted, fingerprint(posted))]))

    outside.faults["Credit"] = Mishap.SLOW_REQUEST
    await post_as_a_replica_that_knows_no_outside_wallet(cash_out("b", "ann", 300))
    gift = entry("player", 5, "ann"), entry("outside", -5)
    for each in (buy_in("c", "ann", 300), transaction("d", "deposit", *gift, currency="EUR")):
        with pytest.raises(asyncpg.RestrictViolationError, match="held outside"):
            await post_as_a_replica_that_knows_no_outside_wallet(each)
    outside.released.set()
    await settle(wallet)
    assert outside.balance("ann") == 1000


@pytest.mark.parametrize(
    ("debit", "resolve", "reason", "moved"),
    [
        (Mishap.LOST_REPLY, None, "", [("buy_in", -300)]),
        (Mishap.LATE_REQUEST, None, SILENT, []),
        (Mishap.LOST_REPLY, Mishap.LOST_REQUEST, SILENT, [("buy_in", -300), ("refund", 300)]),
        pytest.param(Mishap.LOST_REQUEST, Mishap.LOST_REPLY, SILENT, [], marks=pytest.mark.long),
    ],
)
async def test_a_debit_without_an_answer_is_resolved_or_taken_back(
    wallet, outside, debit, resolve, reason, moved
):
    outside.faults = {"Debit": debit, "ResolveDebit": resolve}
    assert (await answer_to(wallet, buy_in("a", "ann", 300))).reason == reason
    if resolve:
        assert [each.in_doubt for each in (await audit(wallet)).unsettled] == [300]
    outside.faults = {}
    outside.released.set()
    await asyncio.gather(*outside.late_calls)
    await settle(wallet)
    assert (await answer_to(wallet, buy_in("a", "ann", 300))).reason == reason
    assert outside.moved() == moved
    assert await wallet.money("ann") == (0, 0 if reason else 300)


async def test_a_slow_debit_holds_up_nothing_and_is_refunded_if_its_player_is_banned_meanwhile(
    wallet, outside, sql
):
    outside.faults["Debit", "ann"] = Mishap.SLOW_REPLY
    slow = asyncio.ensure_future(answer_to(wallet, buy_in("a", "ann", 300)))
    await wait_until(lambda: outside.balance("ann") == 700)
    assert (await answer_to(wallet, buy_in("b", "bob", 300))).reason == ""
    batch = [buy_in("a", "ann", 300), hand("h", {"bob": -5}, rake=5, currency="EUR")]
    posted = await wallet.ledger("PostTransactions", transactions=batch, debit_wait_millis=0)
    assert [each.pending for each in posted.answers] == [True, False]
    assert await wallet.money("bob") == (0, 295)
    await sql.execute("SELECT FROM outside_transfers WHERE player_id = 'ann' FOR UPDATE NOWAIT")

    await wallet.call("BanPlayer", player_id="ann", banned=True)
    outside.released.set()
    assert (await slow).reason == "BANNED"
    await settle(wallet)
    assert (outside.balance("ann"), await wallet.money("ann")) == (1000, (0, 0))


@pytest.mark.long
async def test_a_caller_that_knows_of_no_pending_answer_is_told_to_ask_again(
    wallet, outside, monkeypatch
):
    monkeypatch.setattr(ledger_handlers, "_LONGEST_DEBIT_WAIT_MILLIS", 50)
    outside.faults["Debit"] = Mishap.SLOW_REQUEST
    with refused("UNAVAILABLE"):
        await wallet.post(buy_in("a", "ann", 300))
    outside.released.set()
    monkeypatch.undo()
    assert await wallet.post(buy_in("a", "ann", 300)) == [""]
    assert outside.moved() == [("buy_in", -300)]


@pytest.mark.long
async def test_a_credit_is_repeated_until_it_lands_and_holds_up_no_other_players(wallet, outside):
    def in_cup(name, kind, pool, **players):
        gains = [entry("player", amount, player) for player, amount in players.items()]
        entries = entry("prize_pool", pool), *gains
        return transaction(name, kind, *entries, currency="EUR", tournament_id="cup")

    outside.faults["Credit", "ann"] = Mishap.LOST_REPLY
    for each in (
        in_cup("a", "tournament_entry", 100, ann=-100),
        in_cup("b", "tournament_entry", 100, bob=-100),
        in_cup("free", "tournament_entry", 0, cat=0),
        in_cup("c", "prize", -200, ann=150, bob=50),
    ):
        assert (await answer_to(wallet, each, by="tournament")).reason == ""
    await wait_until(lambda: len(outside.sent("Credit")) > 3 and outside.balance("bob") == 950)
    assert [(each.player_id, each.owed) for each in (await audit(wallet)).unsettled] == [
        ("ann", 150)
    ]
    assert await wallet.money("ann") == (150, 0)
    outside.faults = {}
    await settle(wallet)
    assert outside.balance("ann") == 1050
    assert {(each.cause, each.tournament_id) for each in outside.sent("Credit")} == {
        (pb.TRANSFER_CAUSE_PRIZE, "cup")
    }


@pytest.mark.long
async def test_replicas_that_get_the_same_purchases_at_once_debit_each_once(
    wallet, outside, start_wallet
):
    replicas = [wallet, await start_wallet(**outside.settings, outside_wallet_timeout_seconds=30)]
    purchases = [buy_in(f"p{n}", "ann", 100) for n in range(15)]
    answers = await asyncio.gather(*(answer_to(r, each) for each in purchases for r in replicas))
    assert answers[::2] == answers[1::2]
    assert sum(not each.reason for each in answers[::2]) == 10
    await settle(wallet)
    assert (outside.balance("ann"), await wallet.money("ann")) == (0, (0, 1000))


@pytest.mark.long
@pytest.mark.parametrize("asked_again", [True, False])
async def test_a_debit_whose_replica_has_died_buys_or_is_refunded(
    wallet, outside, keys, database_url, nats_url, channel_to, peer, token, sql, asked_again
):
    outside.faults["Debit"] = Mishap.SLOW_REPLY
    settings = {"database_url": database_url, "nats_url": nats_url, **outside.settings}
    async with in_process("wallet", keys, **settings, outside_wallet_timeout_seconds=30) as server:
        dying = Wallet(server.address, channel_to, peer, token)
        purchase = buy_in("a", "ann", 300)
        await dying.ledger("PostTransactions", transactions=[purchase], debit_wait_millis=1)
        await wait_until(lambda: outside.balance("ann") == 700)
    outside.faults = {}
    if not asked_again:
        await sql.execute("UPDATE outside_transfers SET due_at = now()")
        await settle(wallet)
    assert (await answer_to(wallet, purchase)).reason == ("" if asked_again else SILENT)
    await settle(wallet)
    assert outside.balance("ann") == (700 if asked_again else 1000)
    assert await wallet.money("ann") == (0, 300 if asked_again else 0)


@pytest.mark.long
async def test_a_new_generation_moves_nothing_until_it_has_set_lost_transfers_against_its_own(
    wallet, outside, sql
):
    await answer_to(wallet, buy_in("a", "ann", 300))
    outside.faults["ListTransfers"] = Mishap.LOST_REQUEST
    outside.books.credit(await lost_transfer(sql, "ann", 300, credit=True))
    outside.books.debit(await lost_transfer(sql, "bob", 1000))
    # An earlier generation's transfer, and the correction of it, which is lost too.
    outside.books.credit(await lost_transfer(sql, "cät", 40, credit=True))
    outside.books.debit(await lost_transfer(sql, "cät", 40))
    late = await lost_transfer(sql, "ann", 7)
    await rewind(sql)

    assert (await answer_to(wallet, cash_out("b", "ann", 300))).reason == ""
    purchase = buy_in("c", "bob", 1000)
    waiting = await wallet.ledger(
        "PostTransactions", transactions=[purchase], debit_wait_millis=300
    )
    assert (waiting.answers[0].pending, len(outside.calls)) == (True, 1)
    outside.faults = {}
    assert (await answer_to(wallet, purchase)).reason == ""
    await settle(wallet)
    assert (outside.balance("ann"), outside.balance("bob")) == (1000, 0)
    assert [each.player_id for each in outside.sent("Credit")] == ["bob"]
    assert [each.player_id for each in outside.sent("Debit")] == ["ann", "bob"]

    outside.books.debit(late)
    await settle(wallet)
    assert outside.balance("ann") == 1000


@pytest.mark.long
async def test_a_declined_correction_is_a_debt_that_later_credits_pay(wallet, outside, sql):
    await answer_to(wallet, buy_in("a", "ann", 300))
    lost = await lost_transfer(sql, "ann", 200, credit=True)
    await rewind(sql)
    outside.declining = "no overdrafts"
    outside.books.credit(lost)
    await wait_until(lambda: sql.fetchval("SELECT declines FROM outside_debts"))
    found = await audit(wallet)
    assert (list(found.problems), [each.debt for each in found.unsettled]) == ([], [200])

    await answer_to(wallet, cash_out("b", "ann", 300))
    await settle(wallet)
    assert (outside.moved()[-1], outside.balance("ann")) == (("cash_out", 100), 1000)


@pytest.mark.long
async def test_the_books_show_credits_on_their_way_and_no_correction(wallet, outside, sql):
    start = await now_in(sql)
    for player in ("ann", "bob"):
        await answer_to(wallet, buy_in(player, player, 300))
    lost = await lost_transfer(sql, "bob", 200, credit=True)
    await rewind(sql)
    outside.books.credit(lost)
    await wait_until(lambda: ("correction", -200) in outside.moved())
    outside.faults["Credit"] = Mishap.LOST_REQUEST
    await wallet.post(hand("h", {"ann": 90, "bob": -100}, rake=10, currency="EUR"))
    await answer_to(wallet, cash_out("c", "ann", 390))
    middle = await now_in(sql)
    outside.faults = {}
    await settle(wallet)

    reports = [await read(wallet, *ends) for ends in ((start, middle), (middle, await now_in(sql)))]
    columns = ("deposits", "withdrawals", "closing", "closing_in_play")
    assert [[row[name] for name in columns] for each in reports for row in each["players"]] == [
        [300, 0, 390, 0],
        [300, 0, 200, 200],
        [0, 390, 0, 0],
        [0, 0, 200, 200],
    ]
    for each in reports:
        check_ties(each)


@pytest.mark.long
async def test_debits_in_doubt_may_come_to_more_than_64_bits(wallet, outside):
    outside.faults = dict.fromkeys(("Debit", "ResolveDebit"), Mishap.SLOW_REQUEST)
    purchases = [buy_in(name, "ann", wallet_client.LARGEST) for name in "ab"]

    async def both_in_doubt():
        await wallet.ledger("PostTransactions", transactions=purchases, debit_wait_millis=100)
        return len(outside.sent("Debit")) == 2

    await wait_until(both_in_doubt)
    [unsettled] = (await audit(wallet)).unsettled
    assert unsettled.exact == {"in_doubt": str(2 * wallet_client.LARGEST)}


@pytest.mark.long
async def test_an_unknown_transfer_of_this_generation_is_undone_only_on_an_admins_word(
    wallet, outside, sql
):
    await answer_to(wallet, buy_in("a", "ann", 300))
    outside.books.credit(unknown := await lost_transfer(sql, "ann", 200, credit=True))
    [problem] = (await audit(wallet)).problems
    assert unknown.id in problem
    assert "a copy of the room" in problem

    # To a room, a start on a copy of its disk is just a restart of the database.
    await sql.execute("UPDATE lineage SET incarnation = incarnation + 1")
    await answer_to(wallet, cash_out("b", "ann", 300))
    assert await sql.fetch("SELECT FROM claim_transfers(1, '0')") == []
    assert (len(outside.calls), outside.balance("ann")) == (1, 900)
    await wallet.call("ReconcileOutsideWallet")
    await settle(wallet)
    assert outside.balance("ann") == 1000


@pytest.mark.long
async def test_an_audit_reads_a_page_again_if_the_database_was_replaced_meanwhile(
    wallet, monkeypatch
):
    take_page, interrupted = follower.Follower._take_page, set()

    async def replaced_once(*arguments):
        if asyncio.current_task() not in interrupted:
            interrupted.add(asyncio.current_task())
            check_incarnation(1, 2)
        return await take_page(*arguments)

    monkeypatch.setattr(follower.Follower, "_take_page", replaced_once)
    assert (await audit(wallet)).problems == []


@pytest.mark.long
@pytest.mark.parametrize(("cause", "minutes"), [(Cause.RESTORE, 0), (Cause.FAILOVER, 6)])
async def test_a_room_that_may_be_a_copy_moves_nothing_until_an_admin_says_that_it_is_none(
    wallet, outside, sql, cause, minutes
):
    await answer_to(wallet, buy_in("a", "ann", 300))
    await wallet.call("ReconcileOutsideWallet")
    lost = await lost_transfer(sql, "bob", 200)
    await rewind(sql, cause, minutes)
    await rewind(sql)
    await answer_to(wallet, cash_out("b", "ann", 300))
    for _ in ("the original is quiet", "it has made a transfer"):
        assert "dealerd wallet reconcile" in (await audit(wallet)).problems[0]
        assert await sql.fetch("SELECT FROM claim_transfers(1, '0')") == []
        outside.books.debit(lost)
    assert len(outside.calls) == 1

    await wallet.call("ReconcileOutsideWallet")
    await settle(wallet)
    assert (outside.balance("ann"), outside.balance("bob")) == (1000, 1000)
    assert (await wallet.call("ListWalletActions")).actions[0].action == "reconcile_outside_wallet"


@pytest.mark.long
async def test_a_new_generation_undoes_nothing_if_it_sees_that_the_old_one_runs(
    wallet, outside, sql
):
    outside.faults["ListTransfers"] = Mishap.LOST_REQUEST
    before, after = [await lost_transfer(sql, "ann", n, credit=True) for n in (200, 50)]
    outside.books.credit(before)
    generation, time, rest = after.id[:-17].split("-", 2)
    stem = f"{generation}-{int(time) + 600}-{rest}"
    after.id = f"{stem}-{follower._digest(stem, pb.ListedTransfer(transfer=after, credit=True))}"
    outside.books.credit(after)
    await rewind(sql)
    outside.faults = {}
    [problem] = (await audit(wallet)).problems
    assert f"{after.id}, which the room does not know" in problem
    assert not await sql.fetchval("SELECT is_reconciled()")
    assert (outside.calls, outside.balance("ann")) == ([], 1250)


@pytest.mark.long
async def test_a_lost_transfer_that_is_listed_wrongly_is_not_undone(
    wallet, outside, sql, monkeypatch
):
    taken, short = [await lost_transfer(sql, "ann", amount) for amount in (200, 5000)]
    listed = []

    def list_wrongly(room_id, after, most):
        transfers = [] if after else listed
        return pb.ListTransfersResponse(transfers=transfers, cursor="1" * len(transfers))

    def changed(**fields):
        transfer = pb.Transfer(**fields)
        transfer.MergeFromString(taken.SerializeToString() + transfer.SerializeToString())
        return {"transfer": transfer}

    monkeypatch.setattr(outside.books, "list_transfers", list_wrongly)
    outside.books.debit(taken)
    outside.books.debit(short)
    await rewind(sql)
    for wrong, words in (
        (changed(amount=20_000), "not with that content"),
        (changed(player_id="Ann"), "not with that content"),
        (changed(currency="USD"), "not with that content"),
        (changed(room_id="another"), "cannot have sent"),
        ({"transfer": taken, "credit": True}, "not with that content"),
        ({"transfer": short}, "answers that it took nothing"),
    ):
        listed[:] = [wrong]
        assert words in (await audit(wallet)).problems[0]
    assert await sql.fetch("TABLE outside_debts") == []
    monkeypatch.undo()
    await settle(wallet)
    assert outside.balance("ann") == 1000


@pytest.mark.long
async def test_the_audit_of_a_busy_room_needs_no_empty_page(wallet, outside):
    await answer_to(wallet, buy_in("a", "ann", 1))
    list_transfers, names = outside._carry, itertools.count()

    async def buy_first(method, request, context):
        if method == "ListTransfers":
            purchase = buy_in(f"p{next(names)}", "cat", 1)
            outside.books.fund("cat", "EUR", 1)
            await answer_to(wallet, purchase)
        return await list_transfers(method, request, context)

    outside._carry = buy_first
    problems = list((await audit(wallet)).problems)
    del outside._carry
    assert problems == []


@pytest.mark.long
async def test_an_outside_wallet_that_went_back_is_named_until_it_is_mended_and_read_anew(
    wallet, outside
):
    for amount in (1, 2, 3):
        await answer_to(wallet, buy_in(f"p{amount}", "ann", amount))
    await settle(wallet)
    outside.books._db.executescript(
        "DELETE FROM transfers WHERE amount > 1; UPDATE sqlite_sequence SET seq = 1"
    )
    outside.books.fund("ann", "EUR", 5)
    await answer_to(wallet, buy_in("p4", "ann", 4))
    await wallet.call("ReconcileOutsideWallet", from_start=True)
    forgotten = outside.sent("Debit")[1:3]
    for debit, problem in zip(forgotten, (await audit(wallet)).problems, strict=True):
        assert f"does not list {debit.id!r}" in problem
    for debit in reversed(forgotten):
        outside.books.debit(debit)
    await settle(wallet)
    assert outside.balance("ann") == 990


@pytest.mark.long
async def test_only_the_first_purchase_waits_for_a_wallet_that_hangs(outside, start_wallet):
    wallet = await start_wallet(**outside.settings, outside_wallet_timeout_seconds=0.5)
    await wallet.call("CreateCurrency", currency=EUR)
    await wait_until(lambda: is_settled(wallet))
    outside.faults = dict.fromkeys(("Debit", "ResolveDebit", "ListTransfers"), Mishap.SLOW_REPLY)
    for name in "ab":
        assert (await answer_to(wallet, buy_in(name, "ann", 300))).reason == SILENT
    assert len({transfer.id for _, transfer in outside.calls}) == 1
    outside.released.set()
    await settle(wallet)
    assert (await answer_to(wallet, buy_in("c", "ann", 1000))).reason == ""


@pytest.mark.long
async def test_calls_over_tls_go_only_to_a_wallet_of_the_named_ca(tmp_path, start_wallet):
    authority = Authority()
    cert, key = authority.issue("wallet")
    credentials = grpc.ssl_server_credentials([(key.encode(), cert.encode())])
    async with operators_wallet(tmp_path, credentials) as outside:
        trusting = await start_wallet(**outside.settings, outside_wallet_tls_ca=authority.pem)
        await wait_until(lambda: is_settled(trusting))
        other = await start_wallet(**outside.settings, outside_wallet_tls_ca=Authority().pem)
        assert "UNAVAILABLE" in (await audit(other)).problems[0]


async def test_the_audit_names_what_the_outside_wallet_has_forgotten_or_changed(
    wallet, outside, monkeypatch
):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    for amount in range(1, 7):
        await answer_to(wallet, buy_in(f"p{amount}", "ann", amount))
    await settle(wallet)
    assert (await audit(wallet)).transfers == 6

    outside.faults["ListTransfers"] = Mishap.LOST_REQUEST
    [silence] = (await audit(wallet)).problems
    assert "no answer to ListTransfers (UNAVAILABLE)" in silence
    await answer_to(wallet, buy_in("p7", "ann", 7))
    outside.books._db.executescript(
        "DELETE FROM transfers WHERE amount IN (3, 6, 7);"
        "UPDATE transfers SET amount = 40 WHERE amount = 4"
    )
    outside.faults = {}
    problems = (await audit(wallet)).problems
    assert len(problems) == 4
    forgotten = (f"of 0.0{n} EUR for 'ann', which it had confirmed" for n in (3, 6, 7))
    for words in (*forgotten, "of 0.40 EUR"):
        assert any(words in each for each in problems), (words, problems)


@pytest.mark.long
async def test_the_audit_names_a_transfer_that_is_listed_twice_or_was_said_to_take_nothing(
    wallet, outside, monkeypatch
):
    await answer_to(wallet, buy_in("a", "ann", 5))
    await answer_to(wallet, buy_in("b", "ann", 5000))
    list_transfers = outside.books.list_transfers

    def list_twice(*asked):
        page = list_transfers(*asked)
        page.transfers.extend([each for each in page.transfers if each.transfer.amount == 5])
        return page

    monkeypatch.setattr(outside.books, "list_transfers", list_twice)
    outside.books._db.execute("UPDATE transfers SET outcome = ?", (pb.DEBIT_OUTCOME_TAKEN,))
    taken, twice = (await audit(wallet)).problems
    assert taken.endswith("50.00 EUR for 'ann', and had answered that it took nothing")
    assert twice.endswith("5 EUR for 'ann', twice or out of order")


@pytest.mark.long
async def test_a_replica_with_no_address_or_a_wrong_token_takes_nothing_and_says_so(
    wallet, outside, start_wallet
):
    bare = await start_wallet()
    with refused("NO_OUTSIDE_WALLET", "DEALERD_OUTSIDE_WALLET_ADDRESS"):
        await bare.call("CreateCurrency", currency=Currency(code="USD", held_outside=True))
    wrong = await start_wallet(**outside.settings | {"outside_wallet_token": "another"})
    for name, (replica, why) in enumerate(((bare, "is not set"), (wrong, "UNAUTHENTICATED"))):
        assert (await answer_to(replica, buy_in(str(name), "ann", 5))).reason == SILENT
        assert why in (await audit(replica)).problems[0]
    assert outside.balance("ann") == 1000


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"address": "wallet.example:443"}, "TOKEN is not set"),
        ({"token": "two\nlines"}, "one line of ASCII"),
        ({"tls_ca": "ca.pem"}, "is not PEM"),
        ({"tls_ca": "x", "plaintext": True}, "keep one"),
    ],
)
def test_bad_settings_stop_the_wallet(settings, words):
    given = {f"outside_wallet_{name}": value for name, value in settings.items()}
    with pytest.raises(CannotStart, match=words):
        load_settings(WalletSettings, database_url="postgresql://", nats_url="nats://x", **given)
