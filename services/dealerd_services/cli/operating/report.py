"""`dealerd report`: closing the books for a period."""

import csv
import io
import sys
from typing import Annotated, Any

import typer

from dealerd.api.v1.wallet_pb2 import GetReportRequest
from dealerd_services.cli.common.amounts import format_amount
from dealerd_services.cli.common.clients import open_patient_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.datetimes import parse_datetime
from dealerd_services.cli.common.options import CurrencyCode, Json
from dealerd_services.cli.common.output import plain, print_json, print_table
from dealerd_services.cli.common.players import open_directory
from dealerd_services.cli.common.progress import Progress
from dealerd_services.cli.common.spreadsheets import text_cell
from dealerd_services.cli.operating.wallet_calls import WalletCalls, open_wallet
from dealerd_services.ledger_parts import report_in_parts

app = typer.Typer()

# Each part of a report: its title, the columns that name a row, and those that hold money.
_PARTS = {
    "players": (
        "Players",
        ("player_id", "currency"),
        ("deposits", "withdrawals", "cash_games", "tournaments", "net"),
    ),
    "rake": ("Rake and fees", ("table_id", "tournament_id", "currency"), ("amount",)),
    "trial_balance": (
        "Trial balance",
        ("account", "currency"),
        ("opening", "credits", "debits", "closing"),
    ),
}
# They come after a player's figures, so that no column of 0.1.0 moves.
_CALLED = ("handle", "name")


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
    code: CurrencyCode = "",
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
) -> None:
    """Show each player's result, each table's rake and a trial balance for a period."""
    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
    request = GetReportRequest()
    if start:
        request.start_time.FromDatetime(parse_datetime(start, "--from"))
    if end:
        request.end_time.FromDatetime(parse_datetime(end, "--until"))
    async with open_wallet(room) as wallet:
        request.currency = code and wallet.currency(code).code
    async with open_patient_operator(room) as staff:
        whole = await report_in_parts(
            staff.wallet.GetReport, request, Progress("Reading the ledger")
        )

    parts = {name: [plain(row) for row in getattr(whole, name)] for name in _PARTS}
    await _add_names(room, parts["players"])
    if as_json:
        period = {"start_time": request.start_time if start else None, "end_time": whole.end_time}
        print_json({**period, "currencies": wallet.currencies, **parts})
    elif as_csv:
        _print_csv(parts, wallet)
    else:
        # To the microsecond, so that the end can be the next report's --from.
        since = plain(request.start_time) if start else "the beginning"
        print(f"From {since} until {plain(whole.end_time)}")
        _print_tables(parts, wallet)


async def _add_names(room: RoomConnection, rows: list[dict[str, Any]]) -> None:
    """To all rows, unless the ids say it all."""
    async with open_directory(room) as directory:
        profiles = await directory.profiles(row["player_id"] for row in rows)
    if any(each.handle or each.name not in ("", each.id) for each in profiles.values()):
        for row in rows:
            player = profiles.get(row["player_id"])
            row |= {column: getattr(player, column, "") for column in _CALLED}


def _called_in(rows: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(column for column in _CALLED if rows and column in rows[0])


def _print_tables(parts: dict[str, list[dict[str, Any]]], wallet: WalletCalls) -> None:
    for name, (title, labels, sums) in _PARTS.items():
        print(f"\n{title}")
        called = _called_in(parts[name])
        heads = [
            column.removesuffix("_id").replace("_", " ").capitalize()
            for column in labels + sums + called
        ]
        rows = [
            [row[label] for label in labels]
            + [wallet.amount(row[s], row["currency"]) for s in sums]
            + [row[column] for column in called]
            for row in parts[name]
        ]
        print_table(heads, rows, right=heads[len(labels) : len(labels + sums)])


def _print_csv(parts: dict[str, list[dict[str, Any]]], wallet: WalletCalls) -> None:
    labels = dict.fromkeys(label for _, some, _ in _PARTS.values() for label in some)
    sums = [name for _, _, some in _PARTS.values() for name in some]
    text = io.StringIO()
    writer = csv.DictWriter(text, ["section", *labels, *sums, *_called_in(parts["players"])])
    writer.writeheader()
    for section, rows in parts.items():
        for row in rows:
            currency = wallet.currency(row["currency"])
            cells = {
                name: format_amount(value, currency, grouped=False)
                if name in sums
                else text_cell(value)
                for name, value in row.items()
                if name in writer.fieldnames
            }
            writer.writerow({"section": section, **cells})
    # Without a byte order mark, Excel reads names in other scripts as Latin-1.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))
