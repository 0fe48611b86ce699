"""A spreadsheet's column of money, with either decimal mark and with currency signs."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.amounts import PLAY, BadAmount, narrow, to_units
from dealerd_services.cli.common.numbers import Written, readings, signs_of, split_amount

_LONGEST: Final = 64
_NEGATIVE: Final = re.compile(r"\D*[-\u2212(]\D*\d[^-\u2212]*|.*\d[-\u2212]\D*")
_EXPONENT: Final = re.compile(r"[\d.,]+E[+-]?\d+")


class CurrencyNotStated(InvalidArgument):
    """It is no fault of one row, and one option mends them all."""


def split_cell(cell: str) -> Written:
    """An empty cell is 0, and so is the dash of an accounting format."""
    text = narrow(cell).strip().upper()
    if len(text) <= _LONGEST:
        if written := split_amount(text if re.search(r"\d", text) else _zero(text)):
            return written
        if _NEGATIVE.fullmatch(text):
            raise BadAmount("is negative, and an import only deposits")
    if _EXPONENT.fullmatch(text):
        raise BadAmount("may have been rounded: give the column a format with no exponent")
    raise BadAmount("is not an amount; write it like 1250 or 12.50")


def _zero(text: str) -> str:
    return text.replace("-", "0", 1) or "0"


def decimal_marks(numbers: Iterable[str]) -> set[str]:
    """The decimal marks that some of these numbers prove, as `12,50` and `1.000.000` do a comma."""
    fitting = (readings(number).keys() for number in numbers)
    return {mark for marks in fitting if len(marks) == 1 for mark in marks}


def read_number(number: str, currency: Currency, *, given: str, likely: str) -> int:
    """In the smallest unit. The decimal mark is `given` by the user, or `likely` from the sheet."""
    read = readings(number)
    if given and given not in read:
        raise BadAmount(f"is not a number with the decimal mark {given!r}")
    if not read:
        raise BadAmount("is not an amount; write it like 1250 or 12.50")
    if given or len(set(read.values())) == 1:
        return to_units(*read[given or next(iter(read))], currency)
    # Only thousands can be inferred: 1,000 beside 12,50 is a slip sooner than it is 1.000.
    if likely and likely not in number:
        return to_units(*read[likely], currency)
    thousands = re.sub(r"\D", "", number)
    raise BadAmount(
        f"is ambiguous, as its mark may set off thousands or decimals: write {thousands} if that"
        " is meant, or give --decimal-mark"
    )


def currency_for(units: Sequence[str], currencies: Sequence[Currency]) -> Currency:
    """The one currency of the room that fits every code and sign which is stated."""
    codes = {currency.code for currency in currencies}
    stated = [
        unit for unit in dict.fromkeys(narrow(each).strip().upper() for each in units) if unit
    ]
    if PLAY.code in stated:
        # Play money is often written with some sign.
        stated = [unit for unit in stated if not _is_sign(unit)]
    fitting = set(codes)
    for unit in stated:
        meant = {code for code in codes if unit in signs_of(code)}
        if not meant:
            raise BadAmount(
                f"is in {unit!r}, but the room has only {', '.join(sorted(codes))};"
                " `dealerd wallet currency` adds a currency"
            )
        fitting &= meant
    if not fitting:
        raise BadAmount(f"is said to be in both {' and '.join(stated)}")
    if len(fitting) > 1:
        raise CurrencyNotStated(
            f"the amounts may be in {' or '.join(sorted(fitting))}: give --currency"
        )
    return next(currency for currency in currencies if currency.code in fitting)


def _is_sign(unit: str) -> bool:
    """As against a code, which has three letters or digits at least."""
    return len(unit) < 3 or not unit.isalnum()
