import math
from datetime import UTC, datetime, timedelta
from itertools import pairwise, permutations
from zoneinfo import ZoneInfo

import pytest

from dealerd.runtime.errors import InvalidArgument
from dealerd.runtime.weekly import Hours, Period, find_zone, parse_period


def hours(*periods, zone="Europe/Berlin"):
    return Hours(tuple(parse_period(each, "hours") for each in periods), ZoneInfo(zone))


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Fri 19:00-02:00", "Fri 19:00-02:00"),
        (" fridays  7 PM to 2am", "Fri 19:00-02:00"),
        ("Fri: 19.00 \N{EN DASH} 2.00", "Fri 19:00-02:00"),
        ("Friday 19-2", "Fri 19:00-02:00"),
        ("Mon - Thurs 18:00-23:00", "Mon-Thu 18:00-23:00"),
        ("Tues, Weds and Sun 9:30-11:00", "Tue-Wed,Sun 09:30-11:00"),
        ("Sat-Mon 12am-12pm", "Mon,Sat-Sun 00:00-12:00"),
        ("weekdays 20:00-00:00", "Mon-Fri 20:00-24:00"),
        ("every day 08-11", "Mon-Sun 08:00-11:00"),
        ("18:00-24:00", "Mon-Sun 18:00-24:00"),
        ("weekends", "Sat-Sun 00:00-24:00"),
        ("every Friday from 7 p.m. till midnight", "Fri 19:00-24:00"),
        ("Mon through Fri noon-6pm", "Mon-Fri 12:00-18:00"),
        ("every weekday 19h-2h30", "Mon-Fri 19:00-02:30"),
        ("Sat all day", "Sat 00:00-24:00"),
        ("Fri 08:00-2:00", "Fri 08:00-02:00"),
    ],
)
def test_a_period_is_kept_in_one_spelling(written, kept):
    period = parse_period(written, "hours")
    assert (str(period), parse_period(kept, "hours")) == (kept, period)


def test_whatever_is_kept_is_read_again():
    """A table reads its stored hours at each opening, and would freeze on a refusal."""
    day = 24 * 60
    for start, end in permutations(range(0, day, 50), 2):
        period = Period(frozenset({4}), start, end + day * (end < start))
        assert parse_period(str(period), "hours") == period


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("Fri 7-11", "'7' may be am or pm"),
        ("Fri 7:30-11pm", "'7:30' may be am or pm"),
        ("Fri 7pm-11", "'11' may be am or pm"),
        ("Fri 7-midnight", "'7' may be am or pm"),
        ("Fri 9:00-5:00", "'9:00' may be am or pm"),
        ("Fri midnight-6am", "start at 00:00 on the next"),
        ("Fri 12:00-14:00, 18:00-23:00", "one start and one end"),
        ("Fri 19:00-19:00", "all day or not at all"),
        ("Fri 24:00-02:00", "start at 00:00 on the next"),
        ("Fri 19:00", "one start and one end"),
        ("Fri 19:00-24:01", "not a time of day"),
        ("Fri 19:60-23:00", "not a time of day"),
        ("Fri 13pm-11pm", "not a time of day"),
        ("Fri 18:00-Sun 23:00", "not a time of day"),
        ("Freitag 19:00-23:00", "not a day of the week"),
        ("S 19:00-23:00", "not a day of the week"),
        ("", "names no day"),
    ],
)
def test_a_period_that_is_unclear_is_refused_with_its_cause(written, cause):
    with pytest.raises(InvalidArgument, match=cause):
        parse_period(written, "hours")


@pytest.mark.parametrize("name", ["", "Berlin", "Europe", "localtime", "../UTC", "Europe/Berlin\0"])
def test_only_a_zones_name_is_a_zone(name):
    with pytest.raises(InvalidArgument, match="not the name of a time zone"):
        find_zone(name, "zone")


@pytest.mark.parametrize(
    ("period", "now", "start", "end"),
    [
        ("Fri 19:00-02:00", "2027-01-16 00:59Z", "2027-01-16 00:59Z", "2027-01-16 01:00Z"),
        ("Fri 19:00-02:00", "2027-01-16 01:00Z", "2027-01-22 18:00Z", "2027-01-23 01:00Z"),
        ("Sun 22:00-01:00", "2027-01-17 23:30Z", "2027-01-17 23:30Z", "2027-01-18 00:00Z"),
        # E56: the clocks skip 02:30 on 28 March, and repeat it on 31 October.
        ("Sat 19:00-02:30", "2027-03-27 00:00Z", "2027-03-27 18:00Z", "2027-03-28 01:00Z"),
        ("Sat 19:00-02:30", "2027-10-30 00:00Z", "2027-10-30 17:00Z", "2027-10-31 00:30Z"),
        ("Sat 19:00-02:30", "2027-10-31 01:15Z", "2027-11-06 18:00Z", "2027-11-07 01:30Z"),
        ("Sun 02:10-02:50", "2027-03-22 00:00Z", "2027-04-04 00:10Z", "2027-04-04 00:50Z"),
    ],
)
def test_the_next_opening(period, now, start, end):
    assert hours(period).next_opening(at(now)) == (at(start), at(end))


def test_periods_that_touch_are_one_opening():
    weekend = hours("Fri 18:00-24:00", "Sat", "Sat 22:00-04:00")
    now = at("2027-01-15 12:00Z")
    assert weekend.next_opening(now) == (at("2027-01-15 17:00Z"), at("2027-01-17 03:00Z"))
    assert hours("06:00-18:00", "18:00-06:00").next_opening(now) == (now, math.inf)


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("America/New_York", "2027-03-14"),
        ("America/New_York", "2027-11-07"),
        ("Australia/Lord_Howe", "2027-10-03"),
        ("America/Santiago", "2027-04-04"),
        ("Pacific/Apia", "2011-12-30"),
    ],
)
def test_the_hours_agree_with_a_walk_along_the_clock(zone, day):
    """The walk keeps the latest time that the clock has shown, and looks at nothing else."""
    opening = hours("01:30-02:15", "02:30-05:00", "23:30-00:30", zone=zone)
    first = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=1)
    latest, walk = datetime.min, []
    for quarter in range(4 * 24 * 3):
        moment = first + timedelta(minutes=15 * quarter)
        latest = max(latest, moment.astimezone(opening.zone).replace(tzinfo=None))
        shown = f"{latest:%H:%M}"
        is_open = "01:30" <= shown < "02:15" or "02:30" <= shown < "05:00"
        walk.append((moment.timestamp(), is_open or not "00:30" <= shown < "23:30"))
    changes = [moment for (_, was), (moment, is_open) in pairwise(walk) if was != is_open]
    for moment, is_open in walk[:-96:3]:
        start, end = opening.next_opening(moment)
        assert (start == moment) == is_open
        assert (end if is_open else start) == next(each for each in changes if each > moment)
