"""Audits and reports in parts give what they give whole, also during play."""

import asyncio
import itertools
import random

import asyncpg
from prometheus_client import REGISTRY

from dealerd.api.v1.wallet_pb2 import GetReportRequest
from dealerd.runtime.generations import Cause, start_generation
from dealerd_services.cli.common import progress
from dealerd_services.ledger_parts import audit_in_parts, report_in_parts
from tests.support.waiting import wait_until
from tests.wallet.wallet_client import LARGEST, buy_in, cash_out, hand, refused, tournament_entry

PLAYERS = ("ann", "bob", "王")
AFTER_A_REWIND = 1_800_000_000_000_000


class Play:
    def __init__(self, wallet):
        self._wallet = wallet
        self._rng = random.Random(1)
        self._names = map(str, itertools.count())

    async def begin(self, sql):
        """Some history, with a jump in its sequence numbers. Gives a time in the middle of it."""
        wallet = self._wallet
        await wallet.call("CreateCurrency", currency={"code": "EUR"})
        await wallet.deposit("ann", 9, "EUR")
        for player in PLAYERS:
            await wallet.deposit(player, 1000)
            await wallet.post(buy_in(player, player, 300))
        middle = (await wallet.call("GetReport")).end_time
        await sql.execute("SELECT setval('transaction_sequence', $1)", AFTER_A_REWIND)
        mistake = await wallet.deposit("bob", 77)
        await self.go_on()
        await wallet.call("ReverseTransaction", transaction_id=mistake.transaction_id)
        await wallet.post(tournament_entry("e", "ann", 50, 3), by="tournament")
        await wallet.post(buy_in("refused", "bob", 10**6), cash_out("c", "bob", 5))
        await wallet.withdraw("bob", 10)
        return middle

    async def go_on(self):
        winner, loser = self._rng.sample(PLAYERS, 2)
        await self._wallet.post(hand(next(self._names), {winner: 4, loser: -5}, rake=1))
        await self._wallet.deposit(loser, 3)


def calls_to(method, *replicas, between=None):
    """Each call goes to the next replica."""
    turns = itertools.cycle(replicas)

    async def call(request, timeout):
        fields = {field.name: value for field, value in request.ListFields()}
        response = await next(turns).call(method, **fields)
        if between:
            await between()
        return response

    return call


async def test_the_parts_of_an_audit_add_up_to_the_ledger_as_it_was(start_wallet, sql):
    replicas = await asyncio.gather(start_wallet(), start_wallet())
    play = Play(replicas[0])
    await play.begin(sql)
    for size in (1, 5, 1000):
        whole, shares = await replicas[0].call("AuditLedger"), []
        call = calls_to("AuditLedger", *replicas, between=play.go_on if size > 1 else None)
        assert await audit_in_parts(call, shares.append, size) == whole
        assert len(shares) >= whole.transactions / size
        assert shares == sorted(shares)
        assert shares.index(1) == len(shares) - 1


async def test_the_parts_of_a_report_add_up_to_the_whole(wallet, sql):
    play = Play(wallet)
    middle = await play.begin(sql)
    for size, period in (
        (2, {}),
        (1, {"start_time": middle, "currency": "PLAY"}),
        (3, {"end_time": middle}),
        (4, {"start_time": middle, "with_balances": True}),
        (8, {"page_size": 2}),
        (3, {"start_time": {"seconds": 2**33}}),
    ):
        call, shares = calls_to("GetReport", wallet, between=play.go_on if size == 2 else None), []
        added = await report_in_parts(call, GetReportRequest(**period), shares.append, size)
        same = period | {"end_time": added.end_time, "page_size": 0}
        assert added == await wallet.call("GetReport", **same)
        assert shares == sorted(shares)
        assert shares[-1] == 1
    assert not added.players


async def test_every_row_is_in_one_part_on_both_sides_of_a_jump(start_wallet, sql):
    wallet = await start_wallet(ledger_check_seconds=0.01, ledger_check_rows=3)
    await Play(wallet).begin(sql)
    await sql.execute("SET session_replication_role = replica")
    await sql.execute("UPDATE entries SET balance = balance + 1 WHERE sequence = 1")
    await wait_until(lambda: REGISTRY.get_sample_value("dealerd_ledger_problems"))

    await sql.execute("UPDATE entries SET amount = amount * 1000 WHERE amount > 0")
    await sql.execute("UPDATE accounts SET balance = balance + 1")
    for stray in (-5, AFTER_A_REWIND // 2, LARGEST):
        await sql.execute("INSERT INTO entries VALUES ($1, 1, 5, 5)", stray)
    whole = await wallet.problems()
    assert len(whole) > 40
    added = await audit_in_parts(calls_to("AuditLedger", wallet), lambda _: None, 2)
    # The sum of the accounts is of the first call's moment, which is before the last stray.
    assert sorted(each.partition(" add up to ")[0] for each in added.problems) == sorted(
        each.partition(" add up to ")[0] for each in whole
    )


async def test_a_posting_that_commits_after_a_later_one_is_in_the_totals(wallet, sql):
    await wallet.call("CreateCurrency", currency={"code": "EUR"})
    await sql.execute(
        """
        CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
        CREATE TRIGGER linger BEFORE INSERT ON transactions
        FOR EACH ROW WHEN (NEW.currency = 'EUR') EXECUTE FUNCTION linger();
        SELECT pg_advisory_lock(1)
        """
    )
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
    depositing = asyncio.create_task(wallet.deposit("ann", 100, "EUR"))
    await wait_until(lambda: sql.fetchval(others + "wait_event = 'advisory'"))
    await wallet.deposit("bob", 1)
    auditing = asyncio.create_task(wallet.call("AuditLedger", part_size=10))
    polling = others + "query LIKE '%pg_locks%' AND pid <> pg_backend_pid()"
    await wait_until(lambda: auditing.done() or sql.fetchval(polling))
    await sql.execute("SELECT pg_advisory_unlock(1)")
    audit, _ = await asyncio.gather(auditing, depositing)
    assert [(each.deposits, each.players) for each in audit.totals] == [(100, 100), (1, 1)]


async def test_the_whole_audit_of_an_older_wallet_replaces_the_parts_so_far(wallet, sql):
    await Play(wallet).begin(sql)

    async def upgrading(request, timeout):
        return await wallet.call("AuditLedger", part_size=0 if request.page_token else 2)

    assert await audit_in_parts(upgrading, lambda _: None) == await wallet.call("AuditLedger")


async def test_a_bad_size_or_token_is_refused_and_so_is_one_from_before_a_rewind(
    wallet, database_url
):
    for _ in range(2):
        await wallet.deposit("ann", 1)
    methods = ("AuditLedger", "GetReport")
    tokens = [(await wallet.call(each, part_size=1)).next_page_token for each in methods]
    for method, own, other in zip(methods, tokens, reversed(tokens), strict=True):
        for fields in (
            {"part_size": -1},
            {"page_token": own},
            {"part_size": 1, "page_token": other},
        ):
            with refused("INVALID_ARGUMENT"):
                await wallet.call(method, **fields)

    in_wallet = {"search_path": "wallet"}
    async with asyncpg.create_pool(database_url, min_size=1, server_settings=in_wallet) as pool:
        await start_generation(pool, Cause.OPERATOR)
    for method, token in zip(methods, tokens, strict=True):
        with refused("LEDGER_REWOUND"):
            await wallet.call(method, part_size=1, page_token=token)


def test_progress_is_told_on_stderr_and_only_once_the_work_takes_long(capsys, monkeypatch):
    tell = progress.Progress("Checking")
    tell(0.1)
    monkeypatch.setattr(progress, "_PAUSE_SECONDS", 0)
    tell(0.259)
    tell(1)
    assert capsys.readouterr() == ("", "Checking: about 25% done\n")
