"""Numbers and currency signs in the conventions of different countries, from Babel's data."""

import re
from contextlib import suppress
from decimal import localcontext
from functools import cache
from typing import Final, NamedTuple

_LOCALES: Final = {".": ("en", ","), ",": ("de", ".")}
"""For each decimal mark, a locale that uses it, and its mark for thousands."""
_OTHER_GROUPING: Final = " _'’"
_UNIT: Final = r"[^\d\s.,'’()+\-\u2212]+"
_WRITTEN: Final = re.compile(
    rf"\+?(?:(?P<before>{_UNIT})(?:\.(?=\s)|(?<=[^\W\d])\.)?\s*\+?)?"
    rf"(?P<number>[.,]?\d(?:[\d.,{_OTHER_GROUPING}]*\d)?)(?:[.,]--?)?\s*(?:(?P<after>{_UNIT})\.?)?"
)
_SIGNS_IN_USE: Final = {"CHF": "FR", "CAD": "C$", "AUD": "AU$"}
"""People write these, and Babel's data has others."""


class Written(NamedTuple):
    """An amount, taken apart."""

    number: str
    unit: str = ""
    """A currency's code or sign."""


def split_amount(text: str) -> Written | None:
    match = _WRITTEN.fullmatch(text)
    if match is None or (match["before"] and match["after"]):
        return None
    return Written(match["number"], match["before"] or match["after"] or "")


def readings(number: str) -> dict[str, tuple[int, str]]:
    """The whole part and the fraction, for each decimal mark with which it is a number."""
    from babel.numbers import NumberFormatError, parse_decimal  # Slow to import.

    number = re.sub(r"\d", lambda digit: str(int(digit[0])), number)
    found = {}
    for mark, (locale, thousands) in _LOCALES.items():
        if len(set(number) & {thousands, *_OTHER_GROUPING}) > 1:
            continue
        whole, _, fraction = re.sub(f"[{_OTHER_GROUPING}]", thousands, number).partition(mark)
        if fraction and not fraction.isdecimal():
            continue
        with suppress(NumberFormatError), localcontext(prec=len(number) + 9):
            found[mark] = (int(parse_decimal(whole or "0", locale, strict=True)), fraction)
    return found


@cache
def signs_of(code: str) -> frozenset[str]:
    """How a currency is written, in capitals: its code, and its signs at home and abroad."""
    from babel import UnknownLocaleError
    from babel.numbers import get_currency_symbol, is_currency

    signs = {code, _SIGNS_IN_USE.get(code, code)}
    # The code of a country's money begins with that of the country.
    for locale in ("en", "en_001", f"und_{code[:2]}") if is_currency(code) else ():
        with suppress(UnknownLocaleError):
            signs.add(get_currency_symbol(code, locale).upper().rstrip("."))
    return frozenset(signs)
