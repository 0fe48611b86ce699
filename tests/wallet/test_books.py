"""`dealerd report` against the ledger's entries, and in each of its forms (rules K1 to K3)."""

import asyncio
import csv
import io
import json
import os
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import combinations, pairwise

import openpyxl
import pytest
from typer.testing import CliRunner

from dealerd.api.v1.wallet_pb2 import GetReportRequest, GetReportResponse
from dealerd_services.cli.common.amounts import PLAY
from dealerd_services.cli.common.output import plain
from dealerd_services.cli.common.periods import Period
from dealerd_services.cli.operating import report as command
from dealerd_services.cli.operating.reports import workbook
from dealerd_services.cli.operating.reports.books import HOUSE, books_from
from dealerd_services.cli.operating.reports.printing import print_as_json, print_text
from dealerd_services.ledger_parts import report_in_parts
from dealerd_services.wallet import reports
from dealerd_services.wallet.handlers import WalletHandlers
from tests.support.waiting import wait_until
from tests.wallet.bookkeeper import (
    check_periods_add_up,
    check_ties,
    expected_books,
    reported_books,
    transactions_in,
)
from tests.wallet.test_parts import calls_to
from tests.wallet.wallet_client import (
    LARGEST,
    buy_in,
    cash_out,
    entry,
    hand,
    paid_from_pool,
    tournament_entry,
    transaction,
)

PLAYERS = ("ann", "bob", "王")


@pytest.fixture
def run(wallet, token):
    async def run(*words, status=0):
        remote = ("--address", wallet.address, "--token", token("boss", "auditor"))
        done = await asyncio.to_thread(
            CliRunner().invoke, command.app, [*map(str, words), *remote], catch_exceptions=False
        )
        assert done.exit_code == status, done.output
        return done

    return run


def guarantee(name, amount, tournament_id="cup"):
    entries = entry("outside", -amount), entry("prize_pool", amount)
    return transaction(name, "guarantee", *entries, tournament_id=tournament_id)


async def now_in(sql):
    return await sql.fetchval("SELECT clock_timestamp()")


async def read(wallet, start, end, size=1000, between=None, **fields):
    """As `--json` prints it."""
    asked = GetReportRequest(start_time=start, end_time=end, with_balances=True, **fields)
    found = await report_in_parts(calls_to("GetReport", wallet, between=between), asked, id, size)
    books = books_from(found, Period(start, end, UTC), [], is_whole=True)
    tables = {table.key: rows for table, rows in books.rows.items()}
    return tables | {"house_by_currency": books.rows[HOUSE]}


async def test_e50_the_house_lost_what_it_guaranteed(wallet, run):
    for player in PLAYERS:
        await wallet.deposit(player, 22)
        await wallet.post(tournament_entry(player, player, 20, 2), by="tournament")
    before = json.loads((await run("--json")).stdout)
    assert [(row["closing"], row["closing_in_tournaments"]) for row in before["players"]] == [
        (0, 20)
    ] * 3
    await wallet.post(guarantee("g", 40), paid_from_pool("p", "prize", "ann", 100), by="tournament")

    after = json.loads((await run("--json")).stdout)
    stated = {"rake": 0, "fees": 6, "guarantees": 40, "rakeback": 0, "adjustments": 0, "net": -34}
    assert (after["house"], after["house_currency"]) == (stated, "PLAY")
    assert after["house_by_currency"][0]["closing"] == -34
    check_ties(after)
    lines = [line.split() for line in (await run()).stdout.splitlines()]
    assert ["Guarantees", "40"] in lines
    assert ["Net", "-34"] in lines


@pytest.mark.parametrize(
    ("rakes", "code"),
    [
        ({"EUR": 5, "PLAY": 0, "USD": 0}, "EUR"),
        ({"EUR": 5, "PLAY": 7}, "EUR"),
        ({"EUR": 0, "PLAY": 7}, "PLAY"),
        ({"EUR": 0, "PLAY": 0}, "EUR"),
        ({"EUR": 5, "PLAY": 7, "USD": 9}, None),
    ],
)
def test_the_short_statement_is_in_one_currency_which_it_names(rakes, code, capsys):
    house = [{"currency": each, "rake": rake, "opening": 1} for each, rake in rakes.items()]
    print_as_json(
        books_from(GetReportResponse(house=house), Period(*[None] * 3), [], is_whole=True)
    )
    found = json.loads(capsys.readouterr().out)
    assert found["house_currency"] == code
    assert (found["house"] and found["house"]["rake"]) == rakes.get(code)


def test_the_text_begins_as_that_of_the_release(capsys):
    """Scripts take the next period's start from its first line, and figures by their place."""
    result = {"deposits": 50, "withdrawals": 4, "cash_games": 3, "tournaments": -2, "net": 1}
    report = GetReportResponse(
        players=[{"player_id": "ann", "currency": "PLAY", **result}],
        balances=[{"player_id": "ann", "currency": "PLAY", "opening": 10, "closing": 57}],
        house=[{"currency": "PLAY", "fees": 2}],
        end_time=datetime(2026, 3, 2, 0, 0, 0, 123456, UTC),
    )
    period = Period(datetime(2026, 3, 1, tzinfo=UTC), None, None)
    print_text(books_from(report, period, [PLAY], is_whole=True))
    times, *tables = (part.splitlines() for part in capsys.readouterr().out.split("\n\n"))
    assert times[0] == "From 2026-03-01T00:00:00Z until 2026-03-02T00:00:00.123456Z"
    assert [table[0].split()[0] for table in tables] == ["Players", "Rake", "Trial", "House"]
    assert tables[0][2].split() == ["ann", "PLAY", "50", "4", "3", "-2", "1", "10", "57"]


def test_a_workbook_follows_a_link_and_replaces_nothing_but_a_file(tmp_path):
    books = books_from(GetReportResponse(), Period(None, None, UTC), [], is_whole=True)
    link, pipe = tmp_path / "latest.xlsx", tmp_path / "pipe"
    link.symlink_to("march.xlsx")
    workbook.write_workbook(books, link)
    assert "House" in openpyxl.load_workbook(tmp_path / "march.xlsx")

    os.mkfifo(pipe)
    done = CliRunner().invoke(command.app, ["--xlsx", str(pipe), "--data", str(tmp_path)])
    assert (done.exit_code, pipe.is_fifo()) == (2, True)
    with pytest.raises(NotADirectoryError) as caught:
        workbook.write_workbook(books, link / "a.xlsx")
    assert caught.value.filename == str(link / "a.xlsx")


@pytest.mark.long
async def test_e51_a_reversal_is_in_its_own_period(wallet, sql):
    times = [await now_in(sql)]
    await wallet.deposit("ann", 500)
    slip = await wallet.deposit("ann", 70)
    await wallet.deposit("bob", 30)
    await wallet.post(
        buy_in("a", "ann", 200), buy_in("b", "bob", 30), hand("h", {"ann": 30, "bob": -30})
    )
    times.append(await now_in(sql))
    await wallet.call("ReverseTransaction", transaction_id=slip.transaction_id)
    times.append(await now_in(sql))
    rows = [(await read(wallet, *period))["players"][0] for period in pairwise(times)]
    columns = ("opening", "deposits", "closing", "closing_in_play")
    assert [[row[name] for name in columns] for row in rows] == [
        [0, 570, 600, 230],
        [600, -70, 530, 230],
    ]


@pytest.mark.long
async def test_a_posting_that_commits_after_a_period_has_ended_is_in_its_closing(wallet, sql):
    start = await now_in(sql)
    await wallet.deposit("ann", 100)
    await sql.execute(
        """
        CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
        CREATE TRIGGER linger BEFORE INSERT ON transactions FOR EACH ROW EXECUTE FUNCTION linger();
        SELECT pg_advisory_lock(1)
        """
    )
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
    entering = asyncio.create_task(
        wallet.post(tournament_entry("e", "ann", 20, 2), by="tournament")
    )
    await wait_until(lambda: sql.fetchval(others + "wait_event = 'advisory'"))
    boundary = await now_in(sql)
    reporting = asyncio.create_task(read(wallet, start, boundary))
    polling = others + "query LIKE '%pg_locks%' AND pid <> pg_backend_pid()"
    await wait_until(lambda: reporting.done() or sql.fetchval(polling))
    await sql.execute("SELECT pg_advisory_unlock(1)")
    first, _ = await asyncio.gather(reporting, entering)
    await wallet.deposit("ann", 1)
    end = await now_in(sql)
    assert (first["players"][0]["closing"], first["house"][0]["closing"]) == (78, 2)
    check_periods_add_up(await read(wallet, start, end), [first, await read(wallet, boundary, end)])


async def eventful_ledger(wallet):
    """Pools stay open, empty and fill again, and are paid out, while cash games go on."""

    async def tournament(*transactions):
        assert set(await wallet.post(*transactions, by="tournament")) == {""}

    await wallet.call("CreateCurrency", currency={"code": "EUR"})
    await wallet.deposit("idle", 9, "EUR")
    for player in PLAYERS:
        await wallet.deposit(player, 1000)
    await wallet.post(*(buy_in(player, player, 300) for player in PLAYERS))
    await tournament(tournament_entry("e0", "bob", 50, 3))
    back = entry("prize_pool", -50), entry("rake", -3), entry("player", 53, "bob")
    await tournament(transaction("r", "refund", *back, tournament_id="cup"))
    await tournament(
        tournament_entry("e1", "ann", 50, 3), tournament_entry("o1", "ann", 7, 1, "off")
    )
    shared = hand("h1", {"ann": 95, "bob": -100}, 5)
    shared.rake_shares.update({"ann": 2, "bob": 2, "王": 1})
    await wallet.post(shared, buy_in("refused", "bob", 10**6))
    slip = await wallet.withdraw("bob", 77)
    await tournament(
        tournament_entry("e2", "王", 50, 3), tournament_entry("o2", "bob", 7, 1, "off")
    )
    await tournament(guarantee("g", 40), guarantee("og", 11, "off"))
    await tournament(paid_from_pool("p1", "prize", "ann", 90))
    await wallet.call("ReverseTransaction", transaction_id=slip.transaction_id)
    await tournament(paid_from_pool("p2", "prize", "王", 50))
    await wallet.ledger("PayOutEscrow", by="tournament", id="off", actor="boss", reason="why")
    await wallet.post(hand("h2", {"王": -300, "ann": 290}, 10), cash_out("c", "bob", 200))
    await wallet.ledger("PayOutEscrow", id="t", actor="boss", reason="why")
    await tournament(tournament_entry("n", "ann", 5, 0, "next"))


async def check_periods(wallet, sql, choose):
    """Periods end just at and just after postings, and the ledger moves while each is read."""
    await eventful_ledger(wallet)
    transactions = await transactions_in(sql)
    posted = sorted({entries[0]["posted_at"] for entries in transactions})
    times = [*posted, posted[-1] + timedelta(microseconds=1)]

    async def go_on():
        await wallet.deposit("bob", 1)

    for number, (start, end) in enumerate(choose(times)):
        size, page_size = (1000, 1 + number % 3) if number % 2 else (9, 0)
        found = await read(
            wallet, start, end, size, page_size=page_size, between=go_on if page_size == 2 else None
        )
        assert reported_books(found) == expected_books(transactions, start, end)
        check_ties(found)
    whole = await read(wallet, times[0], times[-1])
    assert [row["rake"] for row in whole["players"]] == [0, 2, 2, 1]
    assert whole["house_by_currency"][1]["unattributed_rake"] == 10
    cuts = [*times[:-1:7], times[-1]]
    check_periods_add_up(whole, [await read(wallet, *period) for period in pairwise(cuts)])


async def test_a_period_agrees_with_the_entries(wallet, sql):
    await check_periods(wallet, sql, lambda times: [(times[8], times[13]), (times[12], times[-1])])


@pytest.mark.long
async def test_a_period_agrees_with_the_entries_wherever_it_starts_and_ends(wallet, sql):
    await check_periods(wallet, sql, lambda times: list(combinations(times, 2))[::5])


@pytest.mark.long
async def test_pages_of_whole_sums_have_each_row_once(wallet):
    await eventful_ledger(wallet)
    whole = await wallet.call("GetReport", with_balances=True)
    asked = GetReportRequest(end_time=whole.end_time, with_balances=True, page_size=2)
    joined = type(whole)()
    while True:
        page = await calls_to("GetReport", wallet)(asked, None)
        assert len(page.players) + len(page.rake) + len(page.balances) <= 2
        joined.MergeFrom(page)
        asked.page_token, joined.next_page_token = page.next_page_token, ""
        if not asked.page_token:
            break
    assert plain(joined) == plain(whole)
    assert not (await wallet.call("GetReport")).balances


@pytest.mark.long
async def test_old_guarantees_are_summed_up_in_parts_and_only_once(wallet, sql, monkeypatch):
    monkeypatch.setattr(reports, "LARGEST_PART", 2)
    for name in "abcde":
        await wallet.post(guarantee(name, 10, name), by="tournament")
    asked = GetReportRequest(start_time=await now_in(sql), with_balances=True)
    for calls in (3, 1):
        pages = []
        found = await report_in_parts(calls_to("GetReport", wallet), asked, pages.append)
        [house] = found.house
        assert (len(pages), house.guarantees_before, house.opening) == (calls, 50, -50)


@pytest.mark.long
async def test_a_refund_to_some_players_leaves_the_rest_of_the_pool_with_its_owners(wallet, sql):
    start = await now_in(sql)
    for player, price in zip(PLAYERS, (10, 20, 40), strict=True):
        await wallet.deposit(player, 50)
        await wallet.post(tournament_entry(player, player, price, price // 10), by="tournament")
    back = entry("player", 11, "ann"), entry("player", 22, "bob"), entry("prize_pool", -30)
    refund = transaction("r", "refund", *back, entry("rake", -3), tournament_id="cup")
    await wallet.post(refund, by="tournament")
    found = await read(wallet, start, await now_in(sql))
    assert [row["closing_in_tournaments"] for row in found["players"]] == [0, 0, 40]


async def test_the_csv_has_the_columns_and_rows_that_it_always_had(wallet, run, sql):
    for player in ("ann", "idle"):
        await wallet.deposit(player, 100)
    start = await now_in(sql)
    await wallet.post(buy_in("b", "ann", 40))
    period = ("--from", start.isoformat())
    assert (await run("--csv", *period)).stdout.splitlines() == [
        "\ufeffsection,player_id,currency,table_id,tournament_id,account,deposits,withdrawals,"
        "cash_games,tournaments,net,amount,opening,credits,debits,closing",
        "players,ann,PLAY,,,,0,0,0,0,0,,,,,",
        "trial_balance,,PLAY,,,outside,,,,,,,-200,0,0,-200",
        "trial_balance,,PLAY,,,player,,,,,,,200,0,40,160",
        "trial_balance,,PLAY,,,seat,,,,,,,0,40,0,40",
    ]
    players = json.loads((await run("--json", *period)).stdout)["players"]
    assert [(row["player_id"], row["closing"]) for row in players] == [("ann", 100), ("idle", 100)]


async def test_a_workbook_has_numbers_dates_and_totals_and_keeps_text_as_text(
    wallet, run, tmp_path, monkeypatch
):
    names = ["007", "<r><t>x</t></r>", "=SUM(A1)", "_x0041_", "http://a.b", "red\x1b[31m", "{=1}"]
    await wallet.call("CreateCurrency", currency={"code": "EUR", "decimal_places": 2})
    for name in names:
        await wallet.deposit(name, 123_456, "EUR")
    await wallet.deposit("long", 10**15 - 1)
    await wallet.deposit("longer", 10**15 + 1)
    monkeypatch.setattr(workbook, "_ROWS_A_SHEET", 7)
    path = tmp_path / "books.xlsx"
    path.write_text("last month's")
    said = await run("--xlsx", path, "--from", "2026-03-29 03:00", "--zone", "Europe/Berlin")
    assert "From 2026-03-29 03:00+02:00 Europe/Berlin until" in said.stdout

    sheets = {sheet.title: sheet for sheet in openpyxl.load_workbook(path)}
    assert list(sheets) == [
        "House",
        "Players",
        "Players 2",
        "Rake and fees",
        "Trial balance",
        "Period",
    ]
    cells = [cell for sheet in sheets.values() for row in sheet for cell in row]
    assert [cell for cell in cells if cell.data_type == "f" or cell.hyperlink] == []
    heads, *rows = sheets["Players"].values
    assert [row[0] for row in rows] == [name.replace("\x1b", "\\x1b") for name in names]
    closing = heads.index("Closing")
    assert {row[closing] for row in rows} == {1234.56}
    assert sheets["Players"].cell(2, closing + 1).number_format == "#,##0.00"
    assert [(row[0], row[1], row[closing]) for row in sheets["Players 2"].values][1:] == [
        ("long", "PLAY", 10**15 - 1),
        ("longer", "PLAY", str(10**15 + 1)),
        (None, None, None),
        ("Total", "EUR", 8641.92),
        ("Total", "PLAY", str(2 * 10**15)),
    ]
    _, start, end, _, note = sheets["Period"].values
    assert start[1:] == (datetime(2026, 3, 29, 3), "2026-03-29 03:00+02:00 Europe/Berlin")
    assert isinstance(end[1], datetime)
    assert "more than 15 digits are text" in note[0]
    assert [each.name for each in tmp_path.glob("*.xlsx*")] == ["books.xlsx"]
    await run("--xlsx", tmp_path / "missing" / "books.xlsx", status=2)


@pytest.mark.long
async def test_every_form_has_each_digit_of_a_sum_beyond_64_bits(wallet, run, tmp_path):
    await wallet.call("CreateCurrency", currency={"code": "EUR", "decimal_places": 2})
    slip = await wallet.deposit("ann", LARGEST, "EUR")
    await wallet.call("ReverseTransaction", transaction_id=slip.transaction_id)
    await wallet.deposit("ann", 5, "EUR")
    credits = Decimal(LARGEST + 5).scaleb(-2)

    found = json.loads((await run("--json", "--xlsx", tmp_path / "a.xlsx")).stdout)
    assert found["trial_balance"][1]["credits"] == LARGEST + 5
    check_ties(found)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Trial balance"]["D3"].value == str(credits)
    assert f"{credits:,}" in (await run()).stdout
    *_, last = csv.DictReader(io.StringIO((await run("--csv")).stdout))
    assert last["credits"] == str(credits)


@pytest.mark.long
async def test_an_older_wallet_is_not_taken_to_say_that_all_balances_are_0(
    start_wallet, token, monkeypatch, tmp_path
):
    whole_report = WalletHandlers.GetReport

    async def as_released(self, request, context):
        request.part_size, request.with_balances = 0, False
        return await whole_report(self, request, context)

    monkeypatch.setattr(WalletHandlers, "GetReport", as_released)
    wallet = await start_wallet()
    await wallet.deposit("ann", 5)
    remote = ["--address", wallet.address, "--token", token("boss", "admin")]
    text, done = [
        await asyncio.to_thread(CliRunner().invoke, command.app, remote + more)
        for more in ([], ["--json", "--xlsx", str(tmp_path / "a.xlsx")])
    ]
    assert "too old" in done.stderr
    found = json.loads(done.stdout)
    assert (found["house"], found["players"][0]["deposits"]) == (None, 5)
    assert "closing" not in found["players"][0]
    assert ["ann", "PLAY", "5", "0", "0", "0", "0"] in map(str.split, text.stdout.splitlines())


@pytest.mark.long
async def test_a_period_may_start_in_a_year_that_its_zone_cannot_name(run, tmp_path):
    for start, zone in (("0001-01-01T00:00Z", "America/Lima"), ("9999-12-31T23:00Z", "Asia/Tokyo")):
        said = await run("--from", start, "--zone", zone, "--xlsx", tmp_path / "a.xlsx")
        assert f"From {start[:10]} {start[11:16]}+00:00 until" in said.stdout
