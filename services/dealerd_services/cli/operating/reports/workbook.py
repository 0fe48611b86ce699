"""The books as a workbook: the period, and a sheet for each table, with its totals."""

import io
import os
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Final

import xlsxwriter

from dealerd.formats.story import printable
from dealerd_services.cli.common.amounts import format_amount
from dealerd_services.cli.common.datetimes import format_datetime
from dealerd_services.cli.operating.reports.books import (
    HOUSE,
    PLAYERS,
    TABLES,
    Books,
    Row,
    Table,
    heading,
)
from dealerd_services.local_room.keyfiles import write_privately

# A sheet has 1,048,576 rows, and drops what is written below them.
_ROWS_A_SHEET: Final = 1_000_000
# A spreadsheet keeps 15 digits of a number, and has no dates before 1900.
_MOST_DIGITS: Final = 15
_FIRST_YEAR: Final = 1901
_WIDEST_COLUMN: Final = 40
_TOO_LONG: Final = "Amounts of more than 15 digits are text, as a spreadsheet would round them."


def write_workbook(books: Books, path: Path) -> None:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        writer = _Writer(workbook, books)
        for table in TABLES:
            writer.add_table(table)
        writer.add_period()
    try:
        write_privately(Path(os.path.realpath(path)), file.getvalue())
    except OSError as error:
        # It names a draft, or no file at all if the disk is full.
        raise OSError(error.errno, error.strerror, str(path)) from None


class _Writer:
    def __init__(self, workbook: Any, books: Books) -> None:
        self._workbook = workbook
        self._books = books
        self._formats: dict[tuple[str, bool, str], Any] = {}
        self._has_long_amounts = False

    def add_table(self, table: Table) -> None:
        rows = self._books.rows[table]
        called = self._books.called if table is PLAYERS else ()
        columns = (*table.labels, *called, *self._books.sums(table))
        for number, start in enumerate(range(0, len(rows) or 1, _ROWS_A_SHEET), 1):
            name = table.title if number == 1 else f"{table.title} {number}"
            sheet = self._workbook.add_worksheet(name)
            some = rows[start : start + _ROWS_A_SHEET]
            for place, column in enumerate(columns):
                align = "right" if column in table.sums else "left"
                self._text(sheet, 0, place, heading(column), bold=True, align=align)
            for line, row in enumerate(some, 1):
                self._row(sheet, line, table, columns, row)
            sheet.freeze_panes(1, len(table.labels))
            sheet.autofilter(0, 0, len(some), len(columns) - 1)
            self._fit(sheet, table, columns, some)
        if table is not HOUSE:
            # The empty line keeps them out of what is sorted and filtered.
            for line, total in enumerate(self._books.totals(table), len(some) + 2):
                self._row(sheet, line, table, columns, {columns[0]: "Total", **total}, bold=True)

    def add_period(self) -> None:
        """After the tables, since it has a note on their amounts."""
        sheet = self._workbook.add_worksheet("Period")
        sheet.set_column(0, 1, 20)
        sheet.set_column(2, 2, 50)
        for place, head in enumerate(("Period", "Local time", "With its zone")):
            self._text(sheet, 0, place, head, bold=True)
        self._moment(sheet, 1, "From", self._books.period.start)
        self._moment(sheet, 2, "Until, not included", self._books.end)
        if self._has_long_amounts:
            self._text(sheet, 4, 0, _TOO_LONG)

    def _moment(self, sheet: Any, line: int, label: str, moment: datetime | None) -> None:
        zone = self._books.zone_for(moment) if moment else None
        self._text(sheet, line, 0, label)
        self._text(sheet, line, 2, format_datetime(moment, zone) if moment else "the beginning")
        if moment and moment.year >= _FIRST_YEAR:
            local = moment.astimezone(zone).replace(tzinfo=None)
            sheet.write_datetime(line, 1, local, self._format("yyyy-mm-dd hh:mm:ss", False, "left"))

    def _row(
        self,
        sheet: Any,
        line: int,
        table: Table,
        columns: tuple[str, ...],
        row: Row,
        *,
        bold: bool = False,
    ) -> None:
        currency = self._books.currencies[row["currency"]]
        places = currency.decimal_places
        style = self._format(f"#,##0.{'0' * places}".rstrip("."), bold, "right")
        for place, column in enumerate(columns):
            value = row.get(column, "")
            if column not in table.sums:
                self._text(sheet, line, place, value, bold=bold)
            elif abs(value) < 10**_MOST_DIGITS:
                sheet.write_number(line, place, Decimal(value).scaleb(-places), style)
            else:
                self._has_long_amounts = True
                exact = format_amount(value, currency, grouped=False)
                self._text(sheet, line, place, exact, bold=bold, align="right")

    def _text(
        self,
        sheet: Any,
        line: int,
        place: int,
        text: str,
        *,
        bold: bool = False,
        align: str = "left",
    ) -> None:
        """In the format for text, so that it is no formula even once its cell has been edited."""
        text, style = printable(text), self._format("@", bold, align)
        if text.startswith("<r>") and text.endswith("</r>"):
            # Some versions of XlsxWriter take it for their own markup, and do not escape it.
            sheet.write_rich_string(line, place, text[0], text[1], text[2:], style)
        elif text:
            sheet.write_string(line, place, text, style)

    def _fit(self, sheet: Any, table: Table, columns: tuple[str, ...], rows: list[Row]) -> None:
        """A number that is wider than its column shows as ####."""
        for place, column in enumerate(columns):
            if column in table.sums:
                # With a sign, and room for a currency's zeros and point.
                widest = max(len(f"-{sum(abs(row[column]) for row in rows):,}") + 1, 11)
            else:
                widest = max((len(row[column]) for row in rows), default=0)
            width = max(widest, len(heading(column)) + 2) + 2
            sheet.set_column(place, place, min(width, _WIDEST_COLUMN))

    def _format(self, pattern: str, bold: bool, align: str) -> Any:
        key = (pattern, bold, align)
        if key not in self._formats:
            properties = {"num_format": pattern, "bold": bold, "align": align}
            self._formats[key] = self._workbook.add_format(properties)
        return self._formats[key]
