"""What a hand can be waiting for. Its caller supplies that."""

from enum import StrEnum
from typing import Final, TypeAlias

from msgspec import Struct

from dealerd.poker.cards import Cards
from dealerd.poker.events import Half, ReshuffleCause
from dealerd.poker.ranking import Ranking

TO_BURN: Final = 0
TO_BOARD: Final = -1


class PromptKind(StrEnum):
    """What a seat is being asked."""

    BET = "bet"
    BRING_IN = "bring_in"
    DRAW = "draw"
    DISCARD = "discard"
    PASS = "pass"
    EXPOSE = "expose"
    TRADE_OFFER = "trade_offer"
    TRADE_REPLY = "trade_reply"
    RUN_IT_TWICE = "run_it_twice"
    SHOW = "show"


class RaiseRange(Struct, frozen=True, gc=False):
    """The totals that `RaiseTo` may name. For a short all-in, both ends are the same."""

    smallest: int
    largest: int
    opens: bool
    """Nobody has wagered yet, so this is a bet."""
    fixed: bool
    """Fixed limit: nothing between the two ends is legal. They differ only under U4."""


class CardChoice(Struct, frozen=True, gc=False):
    """The cards that `ChooseCards` may name: from `fewest` to `most` of those in `among`."""

    among: Cards
    fewest: int
    most: int
    keep_one_of: Cards = ()
    """If not empty, choosing `most` cards is legal only when one of these stays (D4)."""


class Prompt(Struct, frozen=True, gc=False):
    """Every legal action of one seat.

    `seat`, `kind` and `offered_by` are public. The rest is for that seat alone, since it would
    betray openers (V3) and kept cards (D4).
    """

    seat: int
    kind: PromptKind
    fold: bool = False
    check: bool = False
    call: int = 0
    """The chips that `Call` adds; 0 if it is not legal."""
    raise_to: RaiseRange | None = None
    bring_in: int = 0
    """The chips that `BringIn` posts; 0 if it is not legal."""
    cards: CardChoice | None = None
    agree: bool = False
    decline: bool = False
    offered_by: int = 0
    """For `TRADE_REPLY`, the seat whose offer this is."""
    muck: bool = False


class ActionsWanted(Struct, frozen=True, gc=False):
    """Answer with `Hand.act`. Several seats are prompted at once only under D6 and C3."""

    prompts: tuple[Prompt, ...]


class CardsWanted(Struct, frozen=True, gc=False):
    """Answer with `Hand.supply_cards`: the `count` cards of deck `deck` from `position` on."""

    deck: int
    position: int
    destinations: tuple[int, ...]
    """Where each card goes: a seat, `TO_BURN` or `TO_BOARD`."""

    @property
    def count(self) -> int:
        """How many cards are wanted."""
        return len(self.destinations)


class ReshuffleWanted(Struct, frozen=True, gc=False):
    """Shuffle `cards` (secret, ascending) into deck `deck`, then call `Hand.supply_reshuffle`."""

    cause: ReshuffleCause
    deck: int
    cards: Cards


class HandToRank(Struct, frozen=True, gc=False):
    """One live hand on one board under one ranking. `hole` is secret."""

    seat: int
    run: int
    half: Half
    ranking: Ranking
    hole: Cards
    board: Cards
    board_number: int = 0


class RanksWanted(Struct, frozen=True, gc=False):
    """Answer with `Hand.supply_ranks`: the best hand of each of these, in the same order."""

    hands: tuple[HandToRank, ...]


Wait: TypeAlias = ActionsWanted | CardsWanted | ReshuffleWanted | RanksWanted
