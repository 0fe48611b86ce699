"""`dealerd report`: closing the books for a period."""

from pathlib import Path
from typing import Annotated

import typer

from dealerd.api.v1.wallet_pb2 import GetReportRequest, GetReportResponse
from dealerd_services.cli.common.clients import open_patient_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.options import CurrencyCode, Json
from dealerd_services.cli.common.output import say, warn
from dealerd_services.cli.common.periods import Day, Month, Period, Zone, parse_period
from dealerd_services.cli.common.players import open_directory
from dealerd_services.cli.common.progress import Progress
from dealerd_services.cli.operating.reports.books import CALLED, PLAYERS, Books, Row, books_from
from dealerd_services.cli.operating.reports.printing import (
    period_words,
    print_as_json,
    print_csv,
    print_text,
)
from dealerd_services.cli.operating.wallet_calls import open_wallet
from dealerd_services.ledger_parts import report_in_parts

app = typer.Typer()


def _plain_file(path: Path | None) -> Path | None:
    if path and not (path.name and path.parent.is_dir()):
        raise typer.BadParameter("name a file in a folder that exists")
    if path and path.exists() and not path.is_file():
        raise typer.BadParameter("name a plain file, not a device or a pipe")
    return path


@app.command()
@reaches_room
async def report(
    room: RoomConnection,
    start: Annotated[
        str, typer.Option("--from", metavar="TIME", help="Such as 2026-03-14 or 2026-03-14T20:00.")
    ] = "",
    end: Annotated[
        str, typer.Option("--until", metavar="TIME", help="Not included. By default now.")
    ] = "",
    month: Month = "",
    day: Day = "",
    zone: Zone = "",
    code: CurrencyCode = "",
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a program.")] = False,
    xlsx: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            writable=True,
            callback=_plain_file,
            help="Write a workbook, for a spreadsheet.",
        ),
    ] = None,
) -> None:
    """Show the house's statement, each player's balances and result, each table's rake and a trial
    balance for a period.
    """
    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
    period = parse_period(start=start, end=end, month=month, day=day, zone=zone)
    books = await _read(room, period, code, with_balances=bool(xlsx) or not as_csv)
    await _add_names(room, books.rows[PLAYERS])
    if not books.is_whole and not as_csv:
        warn("the wallet is too old to give balances or the house's statement")
    if xlsx:
        # Here, so that the other forms start without its library.
        from dealerd_services.cli.operating.reports.workbook import write_workbook

        write_workbook(books, xlsx)
    if as_json:
        print_as_json(books)
    elif as_csv:
        print_csv(books)
    elif xlsx:
        say(f"Wrote {xlsx}. {period_words(books)}")
    else:
        print_text(books)


async def _read(room: RoomConnection, period: Period, code: str, *, with_balances: bool) -> Books:
    request = GetReportRequest(with_balances=with_balances)
    if period.start:
        request.start_time.FromDatetime(period.start)
    if period.end:
        request.end_time.FromDatetime(period.end)
    async with open_wallet(room) as wallet:
        request.currency = code and wallet.currency(code).code
    is_whole = True

    async def read_page(request: GetReportRequest, timeout: float) -> GetReportResponse:
        nonlocal is_whole
        page: GetReportResponse = await staff.wallet.GetReport(request, timeout=timeout)
        is_whole = page.HasField("progress")
        return page

    async with open_patient_operator(room) as staff:
        whole = await report_in_parts(read_page, request, Progress("Reading the ledger"))
    return books_from(whole, period, wallet.currencies, is_whole=is_whole)


async def _add_names(room: RoomConnection, rows: list[Row]) -> None:
    """To all rows, unless the ids say it all."""
    async with open_directory(room) as directory:
        profiles = await directory.profiles(row["player_id"] for row in rows)
    if any(each.handle or each.name not in ("", each.id) for each in profiles.values()):
        for row in rows:
            player = profiles.get(row["player_id"])
            row |= {column: getattr(player, column, "") for column in CALLED}
