"""Page sizes and opaque page tokens. A token holds a list's last key, and grants nothing."""

import base64
from typing import Any

import msgspec

from dealerd.runtime.checks import MAX_AMOUNT
from dealerd.runtime.errors import InvalidArgument

_LONGEST_TOKEN = 2048


def page_size(requested: int, *, default: int = 50, largest: int = 500) -> int:
    if requested < 0:
        raise InvalidArgument("page_size may not be negative", field="page_size")
    return min(requested or default, largest)


def encode_page_token(*key: int | str) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(key)).decode()


def decode_page_token(token: str, *kinds: type[int] | type[str]) -> tuple[Any, ...] | None:
    """The key in a token, safe to hand to PostgreSQL, or None for the first page."""
    if not token:
        return None
    try:
        packed = base64.b64decode(token[:_LONGEST_TOKEN], altchars=b"-_", validate=True)
        key = msgspec.msgpack.decode(packed, type=tuple[int | str, ...])
    except (ValueError, msgspec.DecodeError):
        key = ()
    if tuple(map(type, key)) != kinds or not all(map(_storable, key)):
        raise InvalidArgument(
            "page_token must be empty, or the next_page_token of the same list", field="page_token"
        )
    return key


def _storable(part: int | str) -> bool:
    return "\0" not in part if isinstance(part, str) else abs(part) <= MAX_AMOUNT
