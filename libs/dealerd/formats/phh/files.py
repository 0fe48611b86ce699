"""From a file's bytes to the fields of its hands. A bad hand does not spoil the others."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any, Final

from dealerd.formats.phh.errors import BadHistory
from dealerd.formats.text import decode_text

MAX_FILE_BYTES: Final = 32 * 1024 * 1024
MAX_HAND_CHARACTERS: Final = 256 * 1024
MAX_DEPTH: Final = 16

_HEADER: Final = re.compile(
    r"""^[ \t]*\[[ \t]*(?:([\w-]+)|"([^"\n]*)"|'([^'\n]*)')[ \t]*\][ \t]*(?:\#.*)?$""", re.MULTILINE
)
_TEXT: Final = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|\#.*""")
_DEEP_KEY: Final = re.compile(rf"(?:\.[\w \t-]*+){{{MAX_DEPTH}}}")
_BRACKET: Final = re.compile(r"[\[\]{}]")
_ASSIGNMENT: Final = re.compile(r"^[ \t]*variant[ \t]*=", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Section:
    """One hand's text. `key` is its table header in a `.phhs` file."""

    key: str | None
    text: str
    first_line: int = 1

    def fields(self) -> dict[str, Any]:
        """Raises `BadHistory`. Numbers with a point are `Decimal`."""
        if len(self.text) > MAX_HAND_CHARACTERS:
            raise BadHistory(f"a hand may have at most {MAX_HAND_CHARACTERS:,} characters")
        bare = _TEXT.sub("", self.text)
        depths = accumulate(1 if each in "[{" else -1 for each in _BRACKET.findall(bare))
        if max(depths, default=0) > MAX_DEPTH or _DEEP_KEY.search(bare):
            raise BadHistory(f"arrays and tables may be nested at most {MAX_DEPTH} deep")
        try:
            document = tomllib.loads(self.text, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError) as error:
            place = re.sub(
                r"(?<=line )\d+", lambda line: str(int(line[0]) + self.first_line - 1), str(error)
            )
            raise BadHistory(f"this is not TOML: {place[:200]}") from None
        return document if self.key is None else next(iter(document.values()))


def read_sections(data: bytes) -> Iterator[Section]:
    """The one hand of a `.phh` file, or each of a `.phhs` file. Raises `BadHistory`."""
    if len(data) > MAX_FILE_BYTES:
        raise BadHistory(f"a file may have at most {MAX_FILE_BYTES // 2**20} MiB: split it")
    text = decode_text(data, errors="replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    headers = list(_HEADER.finditer(text))
    if not headers or _ASSIGNMENT.search(text, 0, headers[0].start()):
        yield Section(None, text)
        return
    line = 1 + text.count("\n", 0, headers[0].start())
    starts = [*(header.start() for header in headers), len(text)]
    for header, (start, end) in zip(headers, pairwise(starts), strict=True):
        yield Section(header[header.lastindex or 0], text[start:end], line)
        line += text.count("\n", start, end)
