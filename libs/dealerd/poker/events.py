"""What happens in a hand. Tags and fields are a stored format.

Everything is public unless its docstring says **Secret**. Where cards are secret, their number is
public. A `position` counts from 0 at the top of the current deck, and starts again after
`Reshuffled`. Cards for players go out singly in seat order (D1), so one player's positions step by
the number of live players. A `board_number` says which of the game's boards is meant (P6), and a
`run` which time it is dealt (C3). Both count from 0.
"""

from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from dealerd.poker.cards import Card, Cards


class PostKind(StrEnum):
    """A forced bet. Antes and dead posts are not part of the wager (F7)."""

    ANTE = "ante"
    BIG_BLIND_ANTE = "big_blind_ante"
    """Dead money (P3). A hand history's untrimmed antes are of this kind too, whoever pays them."""
    SMALL_BLIND = "small_blind"
    BIG_BLIND = "big_blind"
    """Also the button's blind in short deck (V1)."""
    STRADDLE = "straddle"
    LIVE_POST = "live_post"
    DEAD_POST = "dead_post"


class PhaseKind(StrEnum):
    """What kind of phase has begun."""

    DEAL = "deal"
    BET = "bet"
    DRAW = "draw"
    DISCARD = "discard"
    PASS = "pass"
    EXPOSE = "expose"
    TRADE = "trade"
    RUN_IT_TWICE = "run_it_twice"
    SHOWDOWN = "showdown"


class Move(StrEnum):
    """A betting action."""

    FOLD = "fold"
    CHECK = "check"
    CALL = "call"
    BRING_IN = "bring_in"
    BET = "bet"
    RAISE = "raise"


class ReshuffleCause(StrEnum):
    """Why a hand needs a further deck."""

    DRAW = "draw"
    """The stub ran out in a draw: the muck, less the drawer's discards, is the new stub (D5)."""
    STUD = "stud"
    """The stub cannot cover a street: the burns are shuffled back into it (U5)."""
    REDEAL = "redeal"
    """Nobody opened: all cards are taken back and dealt again from a full deck (V3)."""


class Half(StrEnum):
    """Which ranking decides. A lowball game has only `LOW`."""

    HIGH = "high"
    LOW = "low"


class Pot(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """The main pot or a side pot (P2), with the seats that can win it, in seat order."""

    amount: int
    contenders: tuple[int, ...]


class _Event(Struct, frozen=True, omit_defaults=True, gc=False, forbid_unknown_fields=True):
    pass


class HandStarted(_Event, frozen=True, tag="HandStarted"):
    """The first event of every hand."""


class Posted(_Event, frozen=True, tag="Posted"):
    """A forced bet of `amount`. `wager`, `stack` and `pot` (without wagers) are as it left them."""

    seat: int
    kind: PostKind
    amount: int
    wager: int
    stack: int
    pot: int


class PhaseStarted(_Event, frozen=True, tag="PhaseStarted"):
    """Phase `index` of the rules begins. A round that nobody can bet in is left out (B5)."""

    index: int
    kind: PhaseKind
    street: str = ""
    """For a deal, a name such as `flop` or `fourth street`, if it has one."""
    opener: int = 0
    """For a betting round, the seat from which the turns go left."""
    run: int = 0
    """1 while the second run is dealt (C3)."""


class Acted(_Event, frozen=True, tag="Acted"):
    """A betting action that put in `amount` and left `wager` and `stack`. A fold mucks the hand."""

    seat: int
    move: Move
    amount: int
    wager: int
    stack: int


class UncalledReturned(_Event, frozen=True, tag="UncalledReturned"):
    """Chips that nobody matched go back: from the wager (P1), or else from an ante (P2)."""

    seat: int
    amount: int
    wager: int
    stack: int


class RoundEnded(_Event, frozen=True, tag="RoundEnded"):
    """All wagers are gathered, and these are the pots, the main pot first."""

    pots: tuple[Pot, ...]


class Burned(_Event, frozen=True, tag="Burned"):
    """The top card goes to the muck (D2). **Secret** from everyone: `card`."""

    card: Card
    position: int


class CardsDealt(_Event, frozen=True, tag="CardsDealt"):
    """Cards for one player. **Secret** to `seat`: each card whose `up` is false."""

    seat: int
    cards: Cards
    up: tuple[bool, ...]
    positions: tuple[int, ...]


class BoardDealt(_Event, frozen=True, tag="BoardDealt"):
    """Cards for everyone, or a shared stud card (U5). `board` is all of that board so far."""

    cards: Cards
    positions: tuple[int, ...]
    board: Cards
    run: int = 0
    board_number: int = 0


class Drew(_Event, frozen=True, tag="Drew"):
    """A drawer's discards, none if pat. `CardsDealt` follows. **Secret** to `seat`: `cards`."""

    seat: int
    cards: Cards


class CardsChosen(_Event, frozen=True, tag="CardsChosen"):
    """A choice that takes effect once all have chosen (D6). **Secret** to `seat`: `cards`."""

    seat: int
    cards: Cards


class CardsDiscarded(_Event, frozen=True, tag="CardsDiscarded"):
    """A chosen discard goes to the muck. **Secret** to `seat`: `cards`."""

    seat: int
    cards: Cards


class CardsPassed(_Event, frozen=True, tag="CardsPassed"):
    """Chosen cards move from `seat` to `to_seat`. **Secret** to those two: `cards`."""

    seat: int
    to_seat: int
    cards: Cards


class CardsExposed(_Event, frozen=True, tag="CardsExposed"):
    """Chosen cards are turned face up."""

    seat: int
    cards: Cards


class TradeOffered(_Event, frozen=True, tag="TradeOffered"):
    """An offer to swap (V5). **Secret** to `seat`: `cards`."""

    seat: int
    cards: Cards


class TradeDeclined(_Event, frozen=True, tag="TradeDeclined"):
    """`seat` turns down the offer of `offered_by`, or, if that is 0, makes no offer."""

    seat: int
    offered_by: int = 0


class CardsSwapped(_Event, frozen=True, tag="CardsSwapped"):
    """`seat` accepts an offer. **Secret** to `seat` and `offered_by`: `given` and `taken`."""

    seat: int
    offered_by: int
    given: Cards
    taken: Cards


class Reshuffled(_Event, frozen=True, tag="Reshuffled"):
    """Deck number `deck` replaces the stub; a hand's first deck is 0.

    After a `REDEAL` nobody holds a card. **Secret** from everyone: `cards`, what the deck holds.
    """

    cause: ReshuffleCause
    deck: int
    cards: Cards


class RunItTwiceAnswered(_Event, frozen=True, tag="RunItTwiceAnswered"):
    """One live player's answer. If all agree, the rest of the board is dealt twice (C3)."""

    seat: int
    agreed: bool


class HandShown(_Event, frozen=True, tag="HandShown"):
    """All of a player's cards are turned up (S1, S3, S4)."""

    seat: int
    cards: Cards


class HandMucked(_Event, frozen=True, tag="HandMucked"):
    """A hand is given up unseen (S3, S6)."""

    seat: int


class HandRanked(_Event, frozen=True, tag="HandRanked"):
    """What a shown hand makes, with the cards that play. None is sent for a low that fails."""

    seat: int
    run: int
    half: Half
    cards: Cards
    description: str
    board_number: int = 0


class RakeTaken(_Event, frozen=True, tag="RakeTaken"):
    """The house's share of pot number `pot`; the main pot is 0 (C2)."""

    pot: int
    amount: int


class PotAwarded(_Event, frozen=True, tag="PotAwarded"):
    """One winner's share of one pot, and the `stack` that it leaves. No `half` if won by folds."""

    pot: int
    run: int
    half: Half | None
    seat: int
    amount: int
    stack: int
    board_number: int = 0


class HandEnded(_Event, frozen=True, tag="HandEnded"):
    """The hand is over. `stacks` are (seat, chips) pairs, by rising seat."""

    stacks: tuple[tuple[int, int], ...]
    rake: int = 0


class HandVoided(_Event, frozen=True, tag="HandVoided"):
    """The hand is called off, and `stacks` are as they were at its start (G7)."""

    stacks: tuple[tuple[int, int], ...]


Event: TypeAlias = (
    HandStarted
    | Posted
    | PhaseStarted
    | Acted
    | UncalledReturned
    | RoundEnded
    | Burned
    | CardsDealt
    | BoardDealt
    | Drew
    | CardsChosen
    | CardsDiscarded
    | CardsPassed
    | CardsExposed
    | TradeOffered
    | TradeDeclined
    | CardsSwapped
    | Reshuffled
    | RunItTwiceAnswered
    | HandShown
    | HandMucked
    | HandRanked
    | RakeTaken
    | PotAwarded
    | HandEnded
    | HandVoided
)
