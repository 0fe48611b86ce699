"""A period of the books as operators name it: by its ends, or as a month or a day in a zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Final, NamedTuple

import typer

from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.datetimes import parse_datetime, parse_zone
from dealerd_services.cli.common.ids import trimmed

Month = Annotated[
    str, typer.Option("--month", metavar="MONTH", help="Such as 2026-03, or this or last.")
]
Day = Annotated[
    str, typer.Option("--day", metavar="DAY", help="Such as 2026-03-14, or today or yesterday.")
]
Zone = Annotated[
    str,
    typer.Option(
        "--zone", metavar="ZONE", help="Such as Europe/Berlin. By default this machine's."
    ),
]

_YEAR_FIRST: Final = re.compile(r"(?P<year>\d{4})[./-](?P<month>\d\d?)")
_YEAR_LAST: Final = re.compile(r"(?P<month>\d\d?)[./-](?P<year>\d{4})")
_NAMED_MONTH: Final = re.compile(r"[a-z]+ \d{4}")


class Period(NamedTuple):
    """An end that is None is open. A zone that is None is this machine's."""

    start: datetime | None
    end: datetime | None
    zone: tzinfo | None


def parse_period(
    *, start: str = "", end: str = "", month: str = "", day: str = "", zone: str = ""
) -> Period:
    """From the options `--from`, `--until`, `--month`, `--day` and `--zone`."""
    if sum(map(bool, (start or end, month, day))) > 1:
        raise typer.BadParameter("give only one of --month, --day, and --from with --until")
    place = parse_zone(zone, "--zone") if zone else None
    if not month and not day:
        return Period(
            parse_datetime(start, "--from", place) if start else None,
            parse_datetime(end, "--until", place) if end else None,
            place,
        )
    today = datetime.now(place).date()
    try:
        first = _first_of_month(month, today) if month else _day(day, today)
        following = (first + timedelta(days=31)).replace(day=1) if month else first + timedelta(1)
        return Period(_start_of(first, place), _start_of(following, place), place)
    except (ValueError, OverflowError):
        field, example = ("month", "2026-03") if month else ("day", "2026-03-14")
        raise InvalidArgument(
            f"--{field}: {(month or day)[:100]!r} is not a {field}; write it like {example}"
        ) from None


def _first_of_month(text: str, today: date) -> date:
    written = trimmed(text).lower()
    if written == "this":
        return today.replace(day=1)
    if written == "last":
        return (today.replace(day=1) - timedelta(days=1)).replace(day=1)
    if numbers := _YEAR_FIRST.fullmatch(written) or _YEAR_LAST.fullmatch(written):
        return date(int(numbers["year"]), int(numbers["month"]), 1)
    if not _NAMED_MONTH.fullmatch(written):
        raise ValueError
    try:
        return parse_datetime(f"1 {written}", "--month", UTC).date()
    except InvalidArgument:
        raise ValueError from None


def _day(text: str, today: date) -> date:
    written = trimmed(text).lower()
    if written in ("today", "yesterday"):
        return today if written == "today" else today - timedelta(days=1)
    moment = parse_datetime(text, "--day", UTC)
    if moment.time() != time():
        raise ValueError
    return moment.date()


def _start_of(day: date, zone: tzinfo | None) -> datetime:
    """Where the clocks skip or repeat midnight, this is still the day's first moment."""
    return datetime.combine(day, time(), zone).astimezone(UTC)
