"""What a player can answer to a prompt."""

from typing import TypeAlias

from msgspec import Struct

from dealerd.poker.cards import Cards


class _Action(Struct, frozen=True, tag=True):
    pass


class Fold(_Action, frozen=True):
    """Give up the hand."""


class Check(_Action, frozen=True):
    """Stay in without adding chips."""


class Call(_Action, frozen=True):
    """Match the wager, all-in if short."""


class BringIn(_Action, frozen=True):
    """Post the minimum bring-in (U1)."""


class RaiseTo(_Action, frozen=True):
    """Bet, complete or raise, naming the player's total for the round (G4)."""

    raise_to: int


class ChooseCards(_Action, frozen=True):
    """The cards to discard, pass, expose, offer or swap. In a draw, none is standing pat."""

    cards: Cards = ()


class Agree(_Action, frozen=True):
    """Agree to run it twice (C3)."""


class Decline(_Action, frozen=True):
    """Make no trade offer, turn one down (V5), or refuse to run it twice (C3)."""


Action: TypeAlias = Fold | Check | Call | BringIn | RaiseTo | ChooseCards | Agree | Decline
