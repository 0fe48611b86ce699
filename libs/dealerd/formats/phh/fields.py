"""A hand's fields, checked, with amounts as whole chips."""

from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, Final, TypeVar

from dealerd.formats.phh.errors import BadHistory

_T = TypeVar("_T")

_CENT: Final = Decimal("0.01")
_FINEST_PLACES: Final = 8
_MOST_DIGITS: Final = 19
_LARGEST: Final = 2**62
_AMOUNTS: Final = ("antes", "blinds_or_straddles", "starting_stacks", "finishing_stacks")
_SIZES: Final = ("min_bet", "small_bet", "big_bet", "bring_in")
_KINDS: Final = {str: "text", list: "an array", bool: "true or false", int: "a whole number"}


class Fields:
    """The chip is the file's own `_chip`, or else `chip`, or else what its amounts need."""

    def __init__(self, fields: Mapping[str, Any], chip: Decimal | None) -> None:
        self._fields = fields
        self.actions = self.texts("actions")
        self.players = len(self.get("starting_stacks", list))
        if self.players < 2:
            raise BadHistory("starting_stacks must have two players or more")
        stated = fields.get("_chip", chip)
        self.chip = self._needed_chip() if stated is None else number(stated, "the chip")
        if self.chip <= 0:
            raise BadHistory("the chip must be above 0")

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def get(self, name: str, kind: type[_T], default: _T | None = None) -> _T:
        value = self._fields.get(name, default)
        if value is None:
            raise BadHistory(f"the field {name} is missing")
        if type(value) is not kind:
            raise BadHistory(f"{name} must be {_KINDS[kind]}")
        return value

    def texts(self, name: str, default: list[str] | None = None) -> list[str]:
        values = self.get(name, list, default)
        if not all(isinstance(value, str) for value in values):
            raise BadHistory(f"{name} must be an array of text")
        return values

    def size(self, name: str) -> int:
        if name not in self._fields:
            raise BadHistory(f"the field {name} is missing")
        return self.chips(self._fields[name], name)

    def numbers(self, name: str) -> list[Decimal]:
        values = self.get(name, list)
        if len(values) != self.players:
            raise BadHistory(f"{name} has {len(values)} items for {self.players} players")
        return [number(value, name) for value in values]

    def amounts(self, name: str, *, signed: bool = False) -> list[int]:
        return [self.chips(value, name, signed=signed) for value in self.numbers(name)]

    def chips(self, value: object, name: str, *, signed: bool = False) -> int:
        amount = number(value, name)
        chips = Fraction(amount) / Fraction(self.chip)
        if chips.denominator != 1:
            raise BadHistory(f"{name}: {amount} is not whole chips of {self.chip} (rule G1)")
        if abs(chips) > _LARGEST or (chips < 0 and not signed):
            raise BadHistory(f"{name}: {amount} is negative or too large (rule G1)")
        return int(chips)

    def _needed_chip(self) -> Decimal:
        places = max(map(_places, self._all_amounts()), default=0)
        return min(_CENT, Decimal(1).scaleb(-places)) if places else Decimal(1)

    def _all_amounts(self) -> Iterator[Decimal]:
        for name in _AMOUNTS:
            yield from self.numbers(name) if name in self else ()
        yield from (number(self._fields[name], name) for name in _SIZES if name in self)
        for action in self.actions:
            words = action.split()
            if words[1:2] == ["cbr"] and len(words) > 2 and "." in words[2]:
                yield number(words[2], repr(action[:60]), as_text=True)


def number(value: object, name: str, *, as_text: bool = False) -> Decimal:
    if type(value) not in (int, Decimal) and not as_text:
        raise BadHistory(f"{name} must hold numbers")
    try:
        amount = Decimal(value)  # type: ignore[arg-type]
    except InvalidOperation:
        raise BadHistory(f"{name}: the amount is not a number") from None
    if not amount.is_finite():
        raise BadHistory(f"{name}: an unknown amount cannot be replayed (rule G1)")
    if amount.adjusted() >= _MOST_DIGITS or _places(amount) > _FINEST_PLACES:
        raise BadHistory(f"{name}: an amount is too large or too fine (rule G1)")
    return amount


def _places(amount: Decimal) -> int:
    _, digits, exponent = amount.as_tuple()
    zeros = len(digits) - len("".join(map(str, digits)).rstrip("0"))
    return max(0, -int(exponent) - zeros) if amount else 0
