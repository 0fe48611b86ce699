"""The books on standard output: for people, as JSON and as CSV."""

import csv
import io
import sys
from collections.abc import Sequence
from typing import Any, Final

from google.protobuf.timestamp_pb2 import Timestamp

from dealerd_services.cli.common.amounts import format_amount
from dealerd_services.cli.common.datetimes import format_datetime
from dealerd_services.cli.common.output import print_json, print_table
from dealerd_services.cli.common.spreadsheets import text_cell
from dealerd_services.cli.operating.reports.books import (
    HOUSE,
    IN_PLAY,
    IN_TOURNAMENTS,
    PLAYERS,
    RAKE,
    RESULTS,
    STATEMENT,
    TRIAL_BALANCE,
    Books,
    Row,
    Table,
    heading,
)

# A terminal is narrow, so these are left out where they are 0 throughout.
_RARE_FOR_PLAYERS: Final = ("rakeback", "adjustments", "rake", *IN_PLAY, *IN_TOURNAMENTS)
_RARE_FOR_HOUSE: Final = ("guarantees_before", "unattributed_rake", *IN_TOURNAMENTS)
# Programs read the CSV by position, so its columns are fixed.
_CSV_LABELS: Final = ("player_id", "currency", "table_id", "tournament_id", "account")
_CSV_SUMS: Final = {
    PLAYERS: RESULTS,
    RAKE: RAKE.sums,
    TRIAL_BALANCE: TRIAL_BALANCE.sums,
}


def period_words(books: Books) -> str:
    """To the microsecond, so that the end can be the next report's --from."""
    start, end = books.period.start, books.end
    since = format_datetime(start, books.zone_for(start)) if start else "the beginning"
    return f"From {since} until {format_datetime(end, books.zone_for(end))}"


def print_text(books: Books) -> None:
    print(period_words(books))
    _print_house(books)
    _print_rows(books, PLAYERS, _shown(books, PLAYERS, _RARE_FOR_PLAYERS), books.called)
    for table in (RAKE, TRIAL_BALANCE):
        _print_rows(books, table, table.sums)


def print_as_json(books: Books) -> None:
    start, end = Timestamp(), Timestamp()
    start.FromDatetime(books.period.start or books.end)
    end.FromDatetime(books.end)
    print_json(
        {
            "start_time": start if books.period.start else None,
            "end_time": end,
            "currencies": list(books.currencies.values()),
            **{table.key: books.rows[table] for table in (PLAYERS, RAKE, TRIAL_BALANCE)},
            "house": _only_statement(books.rows[HOUSE]) if books.is_whole else None,
            "house_by_currency": books.rows[HOUSE],
        }
    )


def print_csv(books: Books) -> None:
    text = io.StringIO()
    sums = [name for names in _CSV_SUMS.values() for name in names]
    writer = csv.DictWriter(text, ["section", *_CSV_LABELS, *sums, *books.called])
    writer.writeheader()
    for table, names in _CSV_SUMS.items():
        labels = table.labels + (books.called if table is PLAYERS else ())
        for row in books.moved if table is PLAYERS else books.rows[table]:
            currency = books.currencies[row["currency"]]
            cells = {name: format_amount(row[name], currency, grouped=False) for name in names}
            cells |= {label: text_cell(row[label]) for label in labels}
            writer.writerow({"section": table.key, **cells})
    # Without a byte order mark, Excel reads names in other scripts as Latin-1.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))


def _only_statement(rows: list[Row]) -> dict[str, Any] | None:
    """Amounts of several currencies have no sum."""
    if sum(any(row[name] for name in STATEMENT) for row in rows) > 1:
        return None
    return {name: sum(row[name] for row in rows) for name in STATEMENT}


def _shown(books: Books, table: Table, rare: Sequence[str]) -> list[str]:
    rows = books.rows[table]
    return [
        name for name in books.sums(table) if name not in rare or any(row[name] for row in rows)
    ]


def _amount(books: Books, row: Row, column: str) -> str:
    return format_amount(row[column], books.currencies[row["currency"]])


def _print_house(books: Books) -> None:
    """As a statement is read: a line for each figure, and a column for each currency."""
    rows = books.rows[HOUSE]
    if not rows:
        return
    codes = [row["currency"] for row in rows]
    lines = [
        [heading(name), *(_amount(books, row, name) for row in rows)]
        for name in _shown(books, HOUSE, _RARE_FOR_HOUSE)
    ]
    print()
    print_table([HOUSE.title, *codes], lines, right=codes)


def _print_rows(books: Books, table: Table, sums: Sequence[str], after: Sequence[str] = ()) -> None:
    lines = [
        [
            *(row[label] for label in table.labels),
            *(_amount(books, row, name) for name in sums),
            *(row[label] for label in after),
        ]
        for row in books.rows[table]
    ]
    print(f"\n{table.title}")
    heads = list(map(heading, (*table.labels, *sums, *after)))
    print_table(heads, lines, right=list(map(heading, sums)))
