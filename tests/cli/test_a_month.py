"""A month of a club, really played, whose books are then checked against the ledger's entries.

Each evening is played now, and its transactions are then given their day in March 2025. Berlin's
clocks go forward on the 30th.
"""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import asyncpg
import openpyxl
import pytest

from dealerd.api.v1 import wallet_pb2 as pb
from dealerd.api.v1.tables_pb2 import Rake
from dealerd.client import pages
from dealerd.client.bots import enter_tournament
from dealerd_services.room_audit import audit_room
from tests.support.club import Club, Game
from tests.support.commands import dealerd_in_process
from tests.support.in_process_room import InProcessRoom
from tests.support.waiting import wait_until
from tests.tournament.calls import create, last_view, send
from tests.wallet.bookkeeper import (
    STATEMENT,
    check_periods_add_up,
    check_ties,
    expected_books,
    reported_books,
    transactions_in,
)

pytestmark = pytest.mark.long

BERLIN = ZoneInfo("Europe/Berlin")
CODES = ("EUR", "USD")
_REDATE = """
    UPDATE wallet.transactions SET posted_at = $2::timestamptz + (posted_at - (
        SELECT min(posted_at) FROM wallet.transactions WHERE posted_at >= $1
    ))
    WHERE posted_at >= $1
"""


def berlin(month, day, hour=0, minute=0):
    return datetime(2025, month, day, hour, minute, tzinfo=BERLIN).astimezone(UTC)


class Owner:
    def __init__(self, club, sql):
        self.club = club
        self.sql = sql
        self.began = datetime.now(UTC)
        self.players = {}

    async def call(self, method, **fields):
        request = getattr(pb, f"{method}Request")(reason="test", **fields)
        return await getattr(self.club.staff.wallet, method)(request)

    async def pay(self, method, player_id, code, amount):
        done = await self.call(method, player_id=player_id, currency=code, amount=amount)
        return done.transaction_id

    async def date(self, moment):
        """The first of the transactions since the last call is at exactly this moment."""
        await self.sql.execute(_REDATE, self.began, moment)

    async def seat(self, code, *names):
        table = {"currency": code, "rake": Rake(basis_points=500, cap=300), "max_buy_in": 0}
        table_id = await self.club.table(size=200, paused=True, min_buy_in=1, **table)
        players = [self.players[name] for name in names]
        seats = [await player.sit(table_id, 20_000) for player in players]
        return Game(self.club, table_id, players, seats)

    async def play(self, game, hands):
        """Each is raised and called down. The table is then paused, with everybody still seated."""
        await self.club.manage("ResumeTable", game.id)
        for number in range(hands):
            await game.play(f"raise {630 + 170 * number}")
            if number == hands - 1:
                await self.club.manage("PauseTable", game.id)
            await game.finish()
        query = (
            "SELECT count(*) = $2 FROM wallet.transactions WHERE table_id = $1 AND kind = 'hand'"
        )
        await wait_until(lambda: self.sql.fetchval(query, game.id, len(game.hands)))

    async def close(self, game):
        await self.club.manage("CloseTable", game.id)
        query = "SELECT count(*) = 0 FROM wallet.accounts WHERE funded AND kind = 'seat'"
        await wait_until(lambda: self.sql.fetchval(f"{query} AND table_id = $1", game.id))

    async def announce(self, code, **terms):
        """Of 20 + 2, with 100 guaranteed."""
        money = {"currency": code, "buy_in": 2000, "fee": 200, "guarantee": 10_000}
        return await create(self.club, **money | terms)

    async def pay_rakeback(self, code, start, end):
        asked = pb.PayRakebackRequest(
            currency=code, start_time=start, end_time=end, basis_points=2500, reason="test"
        )
        return [page async for page in pages(self.club.staff.wallet.PayRakeback, asked)]

    async def report(self, *words):
        room = self.club.room
        remote = ("--address", room.address, "--token", room.token("clerk", "auditor"))
        done = await asyncio.to_thread(dealerd_in_process, "report", "--json", *words, *remote)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


async def run_the_club(owner):
    club, players = owner.club, owner.players
    for code in CODES:
        await owner.call("CreateCurrency", currency={"code": code, "decimal_places": 2})
    for name in ("ann", "bob", "cy", "idle"):
        players[name] = await club.client(club.room.token(name))
        for code in CODES:
            await owner.pay("Deposit", name, code, 100_000)
    februarys_slip = await owner.pay("Deposit", "bob", "EUR", 7000)
    main = await owner.seat("EUR", "ann", "bob", "cy")
    await owner.play(main, 2)
    cancelled = await owner.announce("USD")
    for name in ("ann", "cy"):
        await send(players[name], "Register", cancelled)
    await owner.date(berlin(2, 28, 23, 30))

    await owner.play(main, 4)
    await owner.call("ReverseTransaction", transaction_id=februarys_slip)
    await send(club.staff, "CancelTournament", cancelled, reason="too few")
    await last_view(club, cancelled)
    await owner.date(berlin(3, 1))

    dollars = await owner.seat("USD", "ann", "bob", "cy")
    await owner.play(dollars, 4)
    await owner.close(dollars)
    await owner.pay("Withdraw", "ann", "USD", 12_345)
    await owner.date(berlin(3, 7, 20))

    for code in CODES:
        await owner.pay_rakeback(code, berlin(3, 1), berlin(3, 8))
    await owner.pay("AdjustBalance", "cy", "EUR", 150)
    await owner.pay("AdjustBalance", "bob", "USD", -40)
    mistake = await owner.pay("AdjustBalance", "ann", "USD", 999)
    await owner.call("ReverseTransaction", transaction_id=mistake)
    await owner.call("WithdrawEarnings", currency="USD", amount=100)
    await owner.date(berlin(3, 9, 10))

    cup = await owner.announce("EUR", max_players=3)
    bots = [await enter_tournament(players[name], cup) for name in ("ann", "bob", "cy")]
    await asyncio.gather(*(bot.play() for bot in bots))
    await last_view(club, cup)
    await owner.date(berlin(3, 30, 1, 30))

    await owner.play(main, 2)
    await owner.date(berlin(3, 30, 23, 30))

    marchs_slip = await owner.pay("Withdraw", "cy", "EUR", 5000)
    await owner.play(await owner.seat("USD", "bob", "cy"), 2)
    await send(players["bob"], "Register", await owner.announce("EUR"))
    await owner.date(berlin(3, 31, 23, 30))

    await owner.call("ReverseTransaction", transaction_id=marchs_slip)
    await owner.play(main, 1)
    await owner.close(main)
    await owner.date(berlin(4, 1))


async def test_a_month_in_two_currencies_reconciles(
    keys, database_url, nats_url, cleanup, tmp_path
):
    room = await cleanup.enter_async_context(InProcessRoom(keys, database_url, nats_url))
    club = await cleanup.enter_async_context(Club(room))
    # As a replica, it passes the triggers that keep the ledger append-only.
    as_replica = {"session_replication_role": "replica"}
    sql = await asyncpg.connect(database_url, server_settings=as_replica)
    cleanup.push_async_callback(sql.close)
    owner = Owner(club, sql)
    await run_the_club(owner)
    transactions = await transactions_in(sql)

    async def checked(start, end, *words, zone="Europe/Berlin"):
        report = await owner.report("--zone", zone, *words)
        ends = [datetime.fromisoformat(report[name]) for name in ("start_time", "end_time")]
        assert ends == [start, end]
        assert reported_books(report) == expected_books(transactions, start, end)
        check_ties(report)
        return report

    path = tmp_path / "march.xlsx"
    march = await checked(berlin(3, 1), berlin(4, 1), "--month", "2025-03", "--xlsx", path)
    euros, dollars = march["house_by_currency"]
    assert (euros["fees"], euros["guarantees"], euros["adjustments"]) == (800, 4000, 150)
    assert (dollars["fees"], dollars["adjustments"], dollars["taken_out"]) == (-400, -40, 100)
    for house in (euros, dollars):
        assert min(house["rake"], house["rakeback"], house["opening"]) > 0
        assert house["unattributed_rake"] == 0
    rows = {(row["player_id"], row["currency"]): row for row in march["players"]}
    assert all(rows["bob", code]["closing_in_play"] for code in CODES)
    assert (rows["bob", "EUR"]["deposits"], rows["cy", "EUR"]["withdrawals"]) == (-7000, 5000)
    assert rows["ann", "USD"]["opening_in_tournaments"] == 2000
    assert rows["bob", "EUR"]["closing_in_tournaments"] == 2000
    assert rows["idle", "EUR"]["opening"] == rows["idle", "EUR"]["closing"] == 100_000
    for (name, code), row in rows.items():
        now = await club.staff.wallet.GetBalance(pb.GetBalanceRequest(player_id=name))
        if code == "USD":
            assert row["closing"] == now.balances[1].available + now.balances[1].in_play
    week = await checked(
        berlin(3, 1), berlin(3, 8), "--from", "2025-03-01", "--until", "2025-03-08"
    )
    earned = {(row["player_id"], row["currency"]): row["rake"] // 4 for row in week["players"]}
    assert {key: row["rakeback"] for key, row in rows.items()} == earned
    only = await owner.report("--month", "2025-03", "--zone", "Europe/Berlin", "--currency", "EUR")
    assert (march["house"], only["house"]) == (None, {name: euros[name] for name in STATEMENT})
    heads, in_euros, _ = openpyxl.load_workbook(path)["House"].values
    assert in_euros[heads.index("Net")] == euros["net"] / 100

    days = [berlin(3, day) for day in range(1, 32)] + [berlin(4, 1)]
    assert days[30] - days[29] == timedelta(hours=23)
    daily = [
        await checked(*period, "--day", f"2025-03-{day:02}")
        for day, period in enumerate(pairwise(days), 1)
    ]
    check_periods_add_up(march, daily)

    for zone in ("Europe/Berlin", "America/New_York", "Asia/Kolkata"):
        firsts = [datetime(2025, month, 1, tzinfo=ZoneInfo(zone)) for month in (2, 3, 4, 5)]
        firsts = [first.astimezone(UTC) for first in firsts]
        months = [
            await checked(*period, "--month", f"2025-0{month}", zone=zone)
            for month, period in enumerate(pairwise(firsts), 2)
        ]
        words = ("--from", "2025-02-01", "--until", "2025-05-01")
        check_periods_add_up(await checked(firsts[0], firsts[-1], *words, zone=zone), months)
    assert (await audit_room(club.staff)).problems == []
