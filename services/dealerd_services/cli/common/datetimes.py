"""Dates and times as operators write them."""

import re
from datetime import UTC, datetime

from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.ids import trimmed

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def parse_datetime(text: str, field: str) -> datetime:
    """An ISO date, with or without a time and a zone. Without a zone it is this machine's."""
    written = trimmed(text).upper()
    try:
        if not _ISO_DATE.match(written):
            raise ValueError
        parsed = datetime.fromisoformat(written)
        if parsed.tzinfo is None and parsed.astimezone() != parsed.replace(fold=1).astimezone():
            raise InvalidArgument(
                f"{field}: {text!r} is ambiguous, as the clocks change then; add a zone like +01:00"
            )
        return parsed.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"{field}: {text!r} is not a date with the year first;"
            " write it like 2026-03-14, 2026-03-14T20:00 or 2026-03-14T20:00+01:00"
        ) from None
