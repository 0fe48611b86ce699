"""What a player can answer to a prompt."""

from typing import TypeAlias

from msgspec import Struct

from dealerd.poker.cards import Cards


class _Action(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Fold(_Action, frozen=True, tag="Fold"):
    """Give up the hand."""


class Check(_Action, frozen=True, tag="Check"):
    """Stay in without adding chips."""


class Call(_Action, frozen=True, tag="Call"):
    """Match the wager, all-in if short."""


class BringIn(_Action, frozen=True, tag="BringIn"):
    """Post the minimum bring-in (U1)."""


class RaiseTo(_Action, frozen=True, tag="RaiseTo"):
    """Bet, complete or raise, naming the player's total for the round (G4)."""

    raise_to: int


class ChooseCards(_Action, frozen=True, tag="ChooseCards"):
    """The cards to discard, pass, expose, offer or swap. In a draw, none is standing pat."""

    cards: Cards = ()


class Agree(_Action, frozen=True, tag="Agree"):
    """Agree to run it twice (C3), or to show (S6)."""


class Decline(_Action, frozen=True, tag="Decline"):
    """Make no trade offer, turn one down (V5), or refuse to run it twice (C3).

    At a showdown it leaves the hand to the dealer, who mucks it only if it is beaten (S6).
    """


class Muck(_Action, frozen=True, tag="Muck"):
    """Give up the hand unseen at the showdown, even if it would win (S6)."""


Action: TypeAlias = Fold | Check | Call | BringIn | RaiseTo | ChooseCards | Agree | Decline | Muck
