"""Dates, times and zones as people write them."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.datetimes import (
    format_datetime,
    is_bare_date,
    parse_datetime,
    parse_zone,
)

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-08T20:30",
        "2027/1/8 20:30",
        "08.01.2027 20:30",
        "8. 1. 2027 20.30",
        "2027-01-08 20.30",
        "2027-01-08 8:30 p.m.",
        "8 Jan 2027 14:30 -05:00",
        "8-Jan-2027 14:30 UTC-5",
        "2027-01-08 14:30-05:00",
        "Friday, 8 January 2027, 8:30 pm",
        "Jan 8 2027 19:30 UTC",
        "8 Jan 2027 21:30 UTC+2",
        "2027-01-08 14:30 America/New_York",
    ],
)
def test_a_time_with_one_meaning_is_read(text):
    assert parse_datetime(text, "start", BERLIN) == datetime(2027, 1, 8, 19, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("zone", "hour"), [("-05:00", 5), ("UTC-5", 5), ("UTC", 0), ("+0000", 0), ("America/Lima", 5)]
)
def test_a_bare_date_with_a_zone_is_midnight_there(zone, hour):
    for text in (f"2027-01-08 {zone}", f"8 Jan 2027 {zone}"):
        assert parse_datetime(text, "start", BERLIN) == datetime(2027, 1, 8, hour, tzinfo=UTC)
        assert is_bare_date(text)


def test_slashes_are_read_where_only_one_order_makes_a_date():
    days = {parse_datetime(text, "start", UTC) for text in ("13/01/2027", "01/13/2027")}
    assert days == {datetime(2027, 1, 13, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("08/01/2027 20:00", "ambiguous.*year first: 2027-01-08 for 8 January, or 2027-08-01"),
        ("08 01 2027", "ambiguous"),
        ("2027-03-28 02:30", "does not exist"),
        ("2026-10-25 02:30", "ambiguous, as the clocks change"),
        ("Monday 8 January 2027", "is a Friday"),
        ("2027-01-08 20:00 IST", "not the name of one zone"),
        ("8 Jan 2027 20:00 CET+1", "not the name of one zone"),
        ("2027-01-08 20:00+01:00 America/New_York", "two zones.* is at -05:00"),
        *(
            (f"08.01.2027 {span}", "may be a span")
            for span in ("20:00-02:00", "20.00 - 22.00", "8pm-11", "20:00 02:00")
        ),
        ("2027-01-08 20:00 Europe/Berlim", "did you mean Europe/Berlin"),
        *(
            (text, "not a whole date.*year first")
            for text in (
                *("20260304", "2026-02-30", "tonight", "20:00", "2027-01", "8 January", "9" * 999),
                *("08.01.27", "08.01.27 2000", "8 Jan 27", "08.01.2027 20:00+22:00"),
            )
        ),
    ],
    ids=lambda value: value[:24],
)
def test_any_other_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidArgument, match=f"^start: .*{cause}"):
        parse_datetime(text, "start", BERLIN)


def test_what_is_echoed_names_its_zone_and_reads_back():
    assert format_datetime(datetime(2027, 7, 1, tzinfo=UTC), BERLIN) == (
        "2027-07-01 02:00+02:00 Europe/Berlin"
    )
    rng = random.Random(3)
    for zone in (None, UTC, BERLIN, parse_zone("america/new york", "--zone")) * 3:
        moment = datetime(2026, 10, 25, tzinfo=UTC) + timedelta(hours=rng.uniform(0, 2))
        assert parse_datetime(format_datetime(moment, zone), "x") == moment
