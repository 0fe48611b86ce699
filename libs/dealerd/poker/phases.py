"""The parts that a game is made of."""

from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from dealerd.poker.ranking import Ranking


class Opener(StrEnum):
    """Who acts first in a betting round."""

    LEFT = "left"
    """Left of the big blind in the first round, otherwise first in seat order (B1)."""
    UPCARDS = "upcards"
    """The bring-in in the first round, if there is one (U1), otherwise the best upcards (U3)."""
    FIRST_BETTOR = "opener"
    """Whoever first bet or raised in the first round (V2)."""
    ACROSS = "across"
    """The player across from the dealer (V2)."""


class BigBet(StrEnum):
    """When the big bet may be chosen in a small-bet round (U4)."""

    OFF = "off"
    PAIR = "pair"
    ALWAYS = "always"


class DrawLimit(StrEnum):
    """How many cards a drawer may discard (D4)."""

    ANY = "any"
    THREE = "3"
    FOUR = "4"
    THREE_OR_ACE = "3A"
    THREE_OR_ACE_OR_WILD = "3AW"


class _Phase(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Deal(_Phase, frozen=True, tag="Deal"):
    """Cards for each live player, or for the board. Every deal but the first burns a card (D2)."""

    down: int = 0
    up: int = 0
    board: int = 0
    street: str = ""
    board_number: int = 0
    """Which of the game's boards gets the `board` cards, from 0 (P6)."""


class Bet(_Phase, frozen=True, tag="Bet"):
    """A betting round. `big` and `big_option` matter only at fixed limit."""

    big: bool = False
    opener: Opener = Opener.LEFT
    big_option: BigBet | None = None
    """None where the game has no such option."""
    jacks_to_open: int = 0
    """For how many deals the first bet needs a pair of jacks or better (V3)."""


class Draw(_Phase, frozen=True, tag="Draw"):
    """Each live player in turn discards and then receives (D3)."""

    limit: DrawLimit = DrawLimit.ANY
    forfeit: int = 0
    """How many fewer cards come back than were discarded (V4)."""


class Discard(_Phase, frozen=True, tag="Discard"):
    """Everyone throws away `count` cards at once (D6)."""

    count: int


class Pass(_Phase, frozen=True, tag="Pass"):
    """Everyone passes `count` cards to the next live player at once (D6, V6)."""

    count: int


class Expose(_Phase, frozen=True, tag="Expose"):
    """Everyone turns up `count` cards at once (D6, V6)."""

    count: int


class Trade(_Phase, frozen=True, tag="Trade"):
    """Players swap unseen cards, for at most `laps` times round the table (V5)."""

    laps: int = 3


Phase: TypeAlias = Deal | Bet | Draw | Discard | Pass | Expose | Trade


class Showdown(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What wins. With both rankings the pot is split (P4); a lowball game has only `low`."""

    high: Ranking | None = None
    low: Ranking | None = None
