"""How a check of a deal fails."""

from typing import Literal, TypeAlias

Check: TypeAlias = Literal[
    "format",
    "statement",
    "key",
    "signature",
    "root",
    "cut",
    "opening",
    "position",
    "deck",
    "play",
    "receipt",
]


class BadProof(ValueError):
    """A deal that does not check out. `check` names the part that failed."""

    def __init__(self, check: Check, detail: str) -> None:
        super().__init__(check, detail)
        self.check = check
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.check}: {self.detail}"
