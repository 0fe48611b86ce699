"""Amounts as people write them (`1,000`, `2,50`, `€20`), to and from a currency's smallest unit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.numbers import readings, signs_of, split_amount

__all__ = [
    "PLAY",
    "BadAmount",
    "find_currency",
    "format_amount",
    "implied_currency",
    "mixes_commas",
    "narrow",
    "parse_amount",
    "to_units",
]

PLAY = Currency(code="PLAY", decimal_places=0)

_LONGEST = 64


class BadAmount(InvalidArgument):
    """An amount or currency that cannot be read. The message names the field and the cause."""


def find_currency(code: str, currencies: Sequence[Currency]) -> Currency:
    """The room's currency of this code, in any letter case."""
    for currency in currencies:
        if currency.code == code.strip().upper():
            return currency
    known = ", ".join(currency.code for currency in currencies)
    raise BadAmount(
        f"currency: the room has no {code!r}; use one of {known}, "
        "or add it with `dealerd wallet currency`"
    )


def implied_currency(amounts: Iterable[str], currencies: Sequence[Currency]) -> Currency:
    """For amounts with no currency beside them: the one whose sign they have, or play money."""
    for text in amounts:
        _, unit = split_amount(narrow(text[:_LONGEST]).strip().upper()) or ("", "")
        meant = [each for each in currencies if unit and unit in signs_of(each.code)]
        if len(meant) > 1:
            codes = " or ".join(each.code for each in meant)
            raise BadAmount(f"currency: {text!r} may be in {codes}; name one")
        if meant:
            return meant[0]
    return find_currency(PLAY.code, currencies)


def parse_amount(text: str, currency: Currency, field: str = "amount") -> int:
    """The amount in the smallest unit. It is never rounded, and never guessed at."""
    if len(text) > _LONGEST:
        raise BadAmount(f"{field}: {len(text)} characters are too many for an amount")
    try:
        return _units(_bare(text, currency), currency)
    except BadAmount as cause:
        raise BadAmount(f"{field}: {text!r} {cause}") from None


def mixes_commas(amounts: Iterable[str]) -> bool:
    """Whether a comma would be read as decimal in one, and as thousands in another."""
    written = (split_amount(narrow(text).strip().upper()) for text in amounts)
    numbers = [each.number for each in written if each and "," in each.number]
    return len({"." in readings(number) for number in numbers}) > 1


def format_amount(
    units: int, currency: Currency, *, signed: bool = False, grouped: bool = True
) -> str:
    """The amount with the currency's decimal places, such as `1,234.50`."""
    places = currency.decimal_places
    whole, fraction = divmod(abs(units), 10**places)
    text = f"{whole:,}" if grouped else str(whole)
    if places:
        text += f".{fraction:0{places}}"
    if units < 0:
        return f"-{text}"
    return f"+{text}" if signed and units else text


def narrow(text: str) -> str:
    """With ordinary widths and spaces. Full NFKC would read 10² as 102."""
    return "".join(
        unicodedata.normalize("NFKC", character)
        if unicodedata.decomposition(character).startswith(("<wide>", "<noBreak>", "<compat> 0020"))
        else character
        for character in text.removeprefix("\ufeff")
    )


def to_units(whole: int, fraction: str, currency: Currency) -> int:
    """`fraction` is the digits after the decimal mark."""
    places = currency.decimal_places
    if int(fraction[places:] or "0"):
        raise BadAmount(f"is finer than {currency.code}, which has {places} decimal places")
    units = int(f"{whole}{fraction[:places].ljust(places, '0')}")
    if units > MAX_AMOUNT:
        raise BadAmount(f"is too large; the most is {format_amount(MAX_AMOUNT, currency)}")
    return units


def _bare(text: str, currency: Currency) -> str:
    """The number alone, without padding, a plus sign or the currency's own code or sign."""
    # The code goes first, since it may have digits in it.
    bare = narrow(text).strip().upper().removeprefix(f"{currency.code} ")
    bare = bare.removesuffix(currency.code).strip()
    if re.match(r"\D*[-\u2212]\D*\d", bare):
        raise BadAmount("is negative; write an amount of 0 or more")
    number, unit = split_amount(bare) or ("", "")
    if unit and unit not in signs_of(currency.code):
        raise BadAmount(f"is not an amount of {currency.code}, which is not written {unit}")
    return number


def _units(number: str, currency: Currency) -> int:
    places = currency.decimal_places
    read = readings(number) if number else {}
    if not read:
        example = format_amount(1250 * 10**places, currency)
        raise BadAmount(f"is not an amount of {currency.code}; write it like {example}")
    # Where both marks fit, a comma sets off thousands, as it does in all that is printed.
    whole, fraction = read.get(".") or read[","]
    if len(fraction) == 3 and places < 3 and 0 < whole < 1000:
        raise BadAmount(
            f"is ambiguous, as some write thousands that way; write {whole}{fraction}, "
            f"or an amount with at most {places} decimal places"
        )
    return to_units(whole, fraction, currency)
