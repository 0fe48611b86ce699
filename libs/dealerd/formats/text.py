"""A file's bytes as text."""

from typing import Literal

import webencodings


def decode_text(data: bytes, errors: Literal["strict", "replace"] = "strict") -> str:
    """UTF-8, unless a byte order mark says UTF-16. With `strict`, raises `UnicodeError`."""
    text, _ = webencodings.decode(data, webencodings.UTF8, errors)
    return text
