"""Amounts as people write them."""

import random

import pytest

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd_services.cli.common.amounts import PLAY, BadAmount, format_amount, parse_amount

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
        ("0,50", EUR, 50),
        ("\N{ARABIC-INDIC DIGIT THREE},000", PLAY, 3000),
        ("1.000,5", EUR, 100050),
        ("1 000,50 €", EUR, 100050),
        ("1.000.000", PLAY, 10**6),
        ("€20", EUR, 2000),
        ("€.50", EUR, 50),
        ("20,- EUR", EUR, 2000),
        ("kr. 20", Currency(code="DKK"), 20),
        ("Fr.20", Currency(code="CHF"), 20),
        ("$20", Currency(code="CAD"), 20),
        ("1,000", Currency(code="KWD", decimal_places=3), 10**6),
        ("\ufeff+1,234.5 eur\r\n", EUR, 123450),
        ("9223372036854775807", PLAY, 2**63 - 1),
    ],
)
def test_reads(text, currency, units):
    assert parse_amount(text, currency) == units


@pytest.mark.parametrize(
    ("text", "currency", "cause"),
    [
        ("1.000", EUR, "ambiguous"),
        ("0,100", PLAY, "finer than PLAY"),
        ("$20", EUR, "not an amount of EUR, which is not written [$]"),
        ("€-20", EUR, "negative"),
        ("2.5", PLAY, "finer than PLAY"),
        ("0.001", EUR, "finer than EUR"),
        ("-5", PLAY, "negative"),
        ("9223372036854775808", PLAY, "too large"),
        ("9" * 5000, PLAY, "too many"),
        *((text, EUR, "not an amount") for text in ("", "1e3", "NaN", "5 USD", "10²", ".")),
        *((text, EUR, "not an amount") for text in ("1,2,3", "1.00,5", "1 000,000.5", "€5€")),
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
