"""One change to a tournament, with what is stored beside it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dealerd.poker.tournament import Draw
from dealerd_services.tournament.director.state import Order, Receipt, Tournament, Verb


class Deed(NamedTuple):
    """What an admin did, for the record."""

    actor: str
    action: str
    reason: str


@dataclass(slots=True)
class Turn:
    tournament: Tournament
    now: float
    draw: Draw
    receipts: list[Receipt] = field(default_factory=list)
    deeds: list[Deed] = field(default_factory=list)
    successor: Tournament | None = None

    def order(self, table: int, verb: Verb, **particulars: Any) -> None:
        self.tournament.last_order += 1
        self.tournament.orders.append(Order(self.tournament.last_order, table, verb, **particulars))

    def fault(self, note: str) -> None:
        """No hand is dealt until an admin resumes the tournament."""
        self.tournament.faulted = True
        self.tournament.note = note
