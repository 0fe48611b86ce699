"""A proof: what one viewer saw of a hand's cards."""

from typing import Final, TypeAlias

from msgspec import Struct

from dealerd.fairness.cuts import RevealedCut
from dealerd.fairness.decks import Commitment, Opening
from dealerd.fairness.statements import Statement
from dealerd.poker.cards import Card

BOARD: Final = 0
"""The seat that board cards and the shared stud card are dealt to."""


class OpenedCard(Struct, frozen=True):
    """A card, and what shows that it was in a committed deck."""

    card: Card
    opening: Opening


SeenCards: TypeAlias = tuple[OpenedCard | None, ...]
"""`None` stands for a card that the viewer did not see."""


class Dealt(Struct, frozen=True):
    """Cards from the stub, in the order in which they reached the seat or the board."""

    seat: int
    cards: SeenCards


class Discarded(Struct, frozen=True):
    """Cards thrown away, in a draw or a discard phase. Standing pat throws none."""

    seat: int
    cards: SeenCards


class Given(Struct, frozen=True):
    """Cards passed to another seat, or one half of a trade."""

    seat: int
    to: int
    cards: SeenCards


class Shown(Struct, frozen=True):
    """Cards that a seat turned up, by exposing them or at the showdown."""

    seat: int
    cards: SeenCards


class Folded(Struct, frozen=True):
    """The seat is dealt no more cards."""

    seat: int


class Redealt(Struct, frozen=True):
    """Nobody opened, and the hand starts again from a full deck (V3)."""


class RunTwice(Struct, frozen=True):
    """The rest of the board is dealt twice (C3)."""


Step: TypeAlias = Dealt | Discarded | Given | Shown | Folded | Redealt | RunTwice


class Proof(Struct, frozen=True):
    """All that is needed to check one viewer's cards. `seat` is 0 for a spectator.

    It names no burn and no position: the verifier works those out from the steps.
    """

    statement: Statement
    seat: int
    commitments: tuple[Commitment, ...]
    cuts: tuple[RevealedCut, ...]
    steps: tuple[Step, ...]
