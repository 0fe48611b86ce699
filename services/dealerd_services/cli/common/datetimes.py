"""Dates and times as operators write them."""

import re
from datetime import UTC, datetime

from dealerd.runtime.errors import InvalidArgument

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def parse_datetime(text: str, field: str) -> datetime:
    """An ISO date, with or without a time and a zone. Without a zone it is this machine's."""
    written = text.removeprefix("\ufeff").strip().upper()
    try:
        if not _ISO_DATE.match(written):
            raise ValueError
        moment = datetime.fromisoformat(written)
        if moment.tzinfo is None and moment.astimezone() != moment.replace(fold=1).astimezone():
            raise InvalidArgument(
                f"{field}: {text!r} is ambiguous, as the clocks change then; add a zone like +01:00"
            )
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"{field}: {text!r} is not a date with the year first;"
            " write it like 2026-03-14, 2026-03-14T20:00 or 2026-03-14T20:00+01:00"
        ) from None
