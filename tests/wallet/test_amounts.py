"""Amounts and times as people write them."""

import random
from datetime import UTC, datetime

import pytest

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.amounts import PLAY, BadAmount, format_amount, parse_amount
from dealerd_services.cli.common.datetimes import parse_datetime

EUR = Currency(code="EUR", decimal_places=2)


@pytest.mark.parametrize(
    ("text", "currency", "units"),
    [
        ("1,000", PLAY, 1000),
        ("1 000 000", PLAY, 10**6),
        ("1\N{NO-BREAK SPACE}000", PLAY, 1000),
        ("\N{FULLWIDTH DIGIT FIVE}0", PLAY, 50),
        ("5.00", PLAY, 5),
        ("2.50", EUR, 250),
        (".5", EUR, 50),
        ("\ufeff+1,234.5 eur\r\n", EUR, 123450),
        ("9223372036854775807", PLAY, 2**63 - 1),
    ],
)
def test_reads(text, currency, units):
    assert parse_amount(text, currency) == units


@pytest.mark.parametrize(
    ("text", "currency", "cause"),
    [
        ("2,50", EUR, "ambiguous"),
        ("1.000", EUR, "ambiguous"),
        ("1.000,50", EUR, "ambiguous"),
        ("0,100", PLAY, "ambiguous"),
        ("2.5", PLAY, "finer than PLAY"),
        ("0.001", EUR, "finer than EUR"),
        ("-5", PLAY, "negative"),
        ("9223372036854775808", PLAY, "too large"),
        ("9" * 5000, PLAY, "too many"),
        *((text, EUR, "not an amount") for text in ("", "1e3", "NaN", "5 USD", "10²", ".")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refuses_with_the_field_and_the_cause(text, currency, cause):
    with pytest.raises(BadAmount, match=f"^buy_in: .*{cause}"):
        parse_amount(text, currency, "buy_in")


def test_what_is_printed_reads_back():
    rng = random.Random(7)
    for _ in range(2000):
        currency = Currency(code="X1", decimal_places=rng.randint(0, 8))
        units = rng.getrandbits(rng.randint(1, 63))
        assert parse_amount(format_amount(units, currency), currency) == units


def test_times_put_the_year_first():
    assert parse_datetime("2026-03-14 20:00+01:00", "x") == datetime(2026, 3, 14, 19, tzinfo=UTC)
    for text in ("03/04/2026", "20260304", "2026-02-30", "tonight"):
        with pytest.raises(InvalidArgument, match=r"^--from: .*year first"):
            parse_datetime(text, "--from")
