"""Months and days in a time zone."""

from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
import typer

from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.periods import parse_period


@pytest.mark.parametrize("month", ["2026-03", "2026/3", "03.2026", "March 2026", " mar 2026 "])
def test_a_month_runs_from_midnight_to_midnight_in_its_zone(month):
    start, end, _ = parse_period(month=month, zone="europe/berlin")
    assert start == datetime(2026, 2, 28, 23, tzinfo=UTC)
    assert end == datetime(2026, 3, 31, 22, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["America/Santiago", "America/Havana", "Australia/Lord_Howe"])
def test_days_meet_also_where_the_clocks_skip_or_repeat_midnight(zone):
    days = [date(2026, month, 1) + timedelta(n) for month in (3, 4, 9, 10, 11) for n in range(8)]
    periods = {day: parse_period(day=str(day), zone=zone) for day in days}
    for day, (start, end, place) in periods.items():
        tick = timedelta(microseconds=1)
        assert start.astimezone(place).date() == (end - tick).astimezone(place).date() == day
        assert (start - tick).astimezone(place).date() < day < end.astimezone(place).date()
    assert len({end - start for start, end, _ in periods.values()}) == 3


def test_words_name_the_periods_around_now():
    for named in ([{"month": "last"}, {"month": "this"}], [{"day": "yesterday"}, {"day": "Today"}]):
        before = datetime.now(UTC)
        [(earlier, later)] = pairwise(parse_period(**each, zone="Asia/Tokyo") for each in named)
        assert earlier.start < earlier.end <= later.start <= datetime.now(UTC)
        assert before < later.end


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"month": "2026-13"}, "--month: '2026-13' is not a month"),
        ({"month": "26-03"}, "is not a month"),
        ({"month": "March"}, "is not a month"),
        ({"month": "monday 2026"}, "is not a month"),
        ({"month": "9999-12"}, "is not a month"),
        ({"day": "2026-03-14 20:00"}, "is not a day"),
        ({"day": "01/02/2026"}, "ambiguous"),
        ({"day": "today", "zone": "Berlin"}, "did you mean Europe/Berlin"),
        ({"month": "last", "end": "2026-03-14"}, "only one of"),
    ],
)
def test_what_names_no_one_period_is_refused_with_its_cause(options, cause):
    with pytest.raises((InvalidArgument, typer.BadParameter), match=cause):
        parse_period(**options)
