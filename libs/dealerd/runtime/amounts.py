"""Amounts in refusals: with the currency's decimals in a message, and in smallest units as data."""

from typing import Final, NamedTuple

from dealerd.formats.story import format_chips
from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.errors import InvalidArgument


class Units(NamedTuple):
    """What some amounts count. Without a currency they are tournament chips."""

    currency: str = ""
    decimal_places: int = 0

    def number(self, amount: int) -> str:
        """Such as `1,234.50`."""
        return format_chips(amount, self.decimal_places)

    def money(self, amount: int) -> str:
        """Such as `1,234.50 EUR`."""
        return f"{self.number(amount)} {self.currency}".rstrip()

    def figure(self, amount: int) -> str:
        """For an audit's problem: as `money`, or the bare number where there are no decimals."""
        return self.money(amount) if self.decimal_places else str(amount)

    @property
    def metadata(self) -> dict[str, object]:
        """What a program needs, beside a refusal's amounts, to write them itself."""
        return self._asdict() if self.currency else {}


CHIPS: Final = Units()


def check_money(
    amount: int,
    field: str,
    units: Units | None = None,
    *,
    may_be_zero: bool = False,
    largest: int = MAX_AMOUNT,
) -> int:
    """Where a request is checked before its `units` are known, the message names no amount."""
    smallest = 0 if may_be_zero else 1
    if smallest <= amount <= largest:
        return amount
    if amount < smallest:
        fault = "must not be negative" if may_be_zero else "must be more than 0"
    else:
        fault = "is too large" if units is None else f"must be at most {units.money(largest)}"
    raise InvalidArgument(
        f"{field} {fault}",
        field=field,
        amount=amount,
        smallest=smallest,
        largest=largest,
        **(units or CHIPS).metadata,
    )
