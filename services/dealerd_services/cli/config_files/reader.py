"""Settings as an operator writes them, in a TOML file or as flags. No key is ever ignored."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Final

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.tables_pb2 import Timing
from dealerd.formats.text import decode_text
from dealerd.poker import Limit
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.amounts import PLAY, find_currency, implied_currency, parse_amount
from dealerd_services.cli.common.game_names import ContraryLimit, read_game

_LARGEST_FILE: Final = 1024 * 1024
_LARGEST_COUNT: Final = 2**31 - 1
_UNQUOTED_COMMA: Final = re.compile(r"=[ \t]*[\d./]+,\d")
_SWITCHES: Final = {
    "true": True,
    "on": True,
    "yes": True,
    "false": False,
    "off": False,
    "no": False,
}
_SECONDS: Final = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_LIMITS: Final = {
    **{str(limit): limit for limit in Limit},
    **{limit.name.lower(): limit for limit in Limit},
    "limit": Limit.FIXED_LIMIT,
}
CLOCKS: Final = tuple(field.name for field in Timing.DESCRIPTOR.fields)


def read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InvalidArgument(f"{path}: a file of settings may have at most 1 MiB")
    try:
        text = decode_text(data)
    except UnicodeError:
        raise InvalidArgument(f"{path}: save it as UTF-8") from None
    try:
        return tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        hint = ""
        if _UNQUOTED_COMMA.search(text):
            hint = '; an amount with commas needs quotes, as in "1,000"'
        raise InvalidArgument(f"{path}: this is not TOML: {error}{hint}") from None


def _plain(word: str) -> str:
    return re.sub(r"[\s-]", "_", word.strip().lower())


class ConfigReader:
    """Reads one table of TOML, or a command's flags. `place` starts every message about it.

    `refused` has the cause for each key that people try, and that cannot work here.
    """

    def __init__(
        self,
        values: object,
        keys: Collection[str] | None,
        place: str = "",
        refused: Mapping[str, str] | None = None,
    ) -> None:
        self.place = f"{place}: " if place else ""
        if not isinstance(values, Mapping):
            raise InvalidArgument(f"{self.place}this must be a table of keys and values")
        self._values: dict[str, Any] = {}
        for written, value in values.items():
            key = _plain(written)
            if refused and key in refused:
                raise self.fault(key, refused[key])
            if keys is not None and key not in keys:
                likely = get_close_matches(key, keys, n=1)
                hint = f"did you mean {likely[0]}?" if likely else f"use {', '.join(keys)}"
                raise InvalidArgument(f"{self.place}there is no key {written!r}: {hint}")
            if key in self._values:
                raise self.fault(key, "is given twice")
            if value is not None:
                self._values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def override(self, flags: Mapping[str, object]) -> None:
        self._values |= {key: value for key, value in flags.items() if value is not None}

    def fault(self, key: str, cause: str) -> InvalidArgument:
        return InvalidArgument(f"{self.place}{key} {cause}")

    def text(self, key: str, default: str | None = "") -> str:
        """With no default, the key is required."""
        value = self._values.get(key, default)
        if value is None:
            raise self.fault(key, "is required")
        if isinstance(value, list | dict):
            raise self.fault(key, "takes a single value")
        return str(value).lower() if isinstance(value, bool) else str(value).strip()

    def items(self, key: str) -> list[Any]:
        value = self._values.get(key, [])
        return value if isinstance(value, list) else [value]

    def part(self, key: str, keys: Collection[str] | None) -> "ConfigReader":
        return ConfigReader(self._values.get(key, {}), keys, f"{self.place}{key}")

    def texts(self) -> dict[str, str]:
        return {key: self.text(key) for key in self._values}

    def currency(self, currencies: Sequence[Currency], *amounts: str) -> Currency:
        """The one that is named, or else the one in which the keys `amounts` are written."""
        if "currency" in self:
            return find_currency(self.text("currency"), currencies)
        parts = (part for key in amounts for part in self.text(key).split("/"))
        return implied_currency(parts, currencies)

    def amount(self, key: str, currency: Currency = PLAY) -> int | None:
        return parse_amount(self.text(key), currency, self.place + key) if key in self else None

    def count(self, key: str) -> int:
        count = self.amount(key) or 0
        if count > _LARGEST_COUNT:
            raise self.fault(key, "is too large")
        return count

    def switch(self, key: str, default: bool = False) -> bool:
        word = self.text(key, str(default)).lower()
        if word not in _SWITCHES:
            raise self.fault(key, f"must be true or false, not {word!r}")
        return _SWITCHES[word]

    def seconds(self, key: str) -> float:
        match = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]+)?) ?([a-z]*)", self.text(key, "0").lower())
        if match is None or match[2] not in _SECONDS:
            raise self.fault(key, "must be a time like 30, 30s, 5m or 1h")
        return float(match[1]) * _SECONDS[match[2]]

    def limit(self) -> Limit | None:
        word = _plain(self.text("limit"))
        if word and word not in _LIMITS:
            raise self.fault("limit", f"must be nl, pl or fl, not {word!r}")
        return _LIMITS.get(word)

    def game(self) -> tuple[str, Limit | None]:
        """The game's id and its limit, which a name such as `PLO` gives too."""
        try:
            return read_game(self.text("game", "holdem"), self.limit())
        except ContraryLimit as cause:
            raise self.fault("game", cause.message) from None

    def timing(self) -> Timing:
        clocks = self.part("timing", CLOCKS)
        return Timing(**{name: clocks.seconds(name) for name in CLOCKS if name in clocks})

    def basis_points(self, key: str, written: str) -> int:
        """`5%` or `5`. A bare `0.05` could mean either, and is refused."""
        match = re.fullmatch(r"([0-9]{1,3}(?:[.,][0-9]{1,2})?) ?(%?)", written.strip())
        if match is None:
            raise self.fault(key, f"must be in percent, like 5% or 2.25%, not {written!r}")
        percent = Decimal(match[1].replace(",", "."))
        if 0 < percent < 1 and not match[2]:
            raise self.fault(key, f"is ambiguous: write {percent}% or {int(percent * 100)}%")
        return int(percent * 100)
