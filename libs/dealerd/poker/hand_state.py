"""The chips and cards of a hand in play, and what each event does to them."""

from collections.abc import Callable, Iterable
from typing import Any, Final

from msgspec import Struct

from dealerd.poker import events as ev
from dealerd.poker.cards import UNKNOWN, Card
from dealerd.poker.events import Move, PostKind, ReshuffleCause
from dealerd.poker.hand_setup import HandSetup

LIVE_POSTS: Final = frozenset(
    {PostKind.SMALL_BLIND, PostKind.BIG_BLIND, PostKind.STRADDLE, PostKind.LIVE_POST}
)
"""The forced bets that are part of the wager (F7)."""


class PlayerState(Struct):
    """One seat's part in a hand."""

    seat: int
    stack: int
    """The chips that it can still put in. With none it is all-in."""
    cards: list[Card]
    """Oldest first. A folded player's are in the muck too, and stay here to be shown."""
    up: list[bool]
    """For each card, whether it lies face up."""
    wager: int = 0
    paid: int = 0
    """Antes and the wagers of finished rounds (P2)."""
    folded: bool = False
    shown: bool = False
    mucked: bool = False
    kept: int = 0
    """The chips above the hand's cap (C5). They rejoin `stack` when the hand is over."""

    @property
    def chips(self) -> int:
        """All that is in front of the player. This is the `stack` of an event."""
        return self.stack + self.kept

    @property
    def upcards(self) -> list[Card]:
        """The cards that everyone can see."""
        return [card for card, up in zip(self.cards, self.up, strict=True) if up]

    def take(self, cards: Iterable[Card]) -> None:
        """Add cards face down."""
        for card in cards:
            self.cards.append(card)
            self.up.append(False)

    def give_up(self, cards: Iterable[Card]) -> None:
        """Remove cards."""
        for card in cards:
            index = self.cards.index(card)
            del self.cards[index], self.up[index]


class HandState:
    """All of a hand's state that outlasts a phase."""

    def __init__(self, setup: HandSetup) -> None:
        self.setup = setup
        self.rules = setup.rules
        stacks = dict(setup.stacks)
        self.players = {seat: PlayerState(seat, stacks[seat], [], []) for seat in setup.seat_order}
        self.live = list(self.players.values())
        if self.rules.hand_cap:
            for player in self.live:
                player.kept = self.rules.kept_of(player.stack)
                player.stack -= player.kept
        self.started = self.over = self.voided = False

        self.pot = 0
        """Every chip in the middle, without this round's wagers."""
        self.dead_money = 0
        self.gathered = True
        """False from a forced bet to the end of its round."""
        self.rake = 0

        self.deck = 0
        self.position = 0
        self.deck_size = len(self.rules.deck)
        self.undealt = set(self.rules.deck)
        """The stub. Where cards are unknown, every card that may be in it."""
        self.burns: list[Card] = []
        self.muck: list[Card] = []
        self.board_count = self.rules.board_count or 1
        self.boards: list[list[Card]] = [[] for _ in range(self.board_count)]
        """A row for each board of each run."""

        self.next_phase = 0
        self.rounds = 0
        """The betting rounds begun since the cards were dealt."""
        self.redeals = 0
        self.first_bettor = 0
        self.first_to_show = 0
        self.run = 0
        self.runs_part_at: int | None = None
        """The phase before which the players were asked to run it twice."""

    @property
    def stub_size(self) -> int:
        return self.deck_size - self.position

    @property
    def runs(self) -> int:
        """How often the rest of the board is dealt (C3)."""
        return len(self.boards) // self.board_count

    def live_from(self, seat: int) -> list[PlayerState]:
        """The live players clockwise, starting with `seat` or else the next on its left."""
        live = self.live
        for index, player in enumerate(live):
            if player.seat == seat:
                return live[index:] + live[:index]
        return sorted(live, key=lambda player: (player.seat < seat, player.seat))


def row_of(event: ev.BoardDealt | ev.HandRanked | ev.PotAwarded) -> int:
    """The place of the event's board in `Hand.boards`. Only a lone board is run twice (P6)."""
    return event.run + event.board_number


def _started(state: HandState, event: ev.HandStarted) -> None:
    state.started = True


def _posted(state: HandState, event: ev.Posted) -> None:
    player = state.players[event.seat]
    player.stack = event.stack - player.kept
    player.wager = event.wager
    state.pot = event.pot
    state.gathered = False
    if event.kind is PostKind.ANTE:
        player.paid += event.amount
    elif event.kind not in LIVE_POSTS:
        state.dead_money += event.amount


def _acted(state: HandState, event: ev.Acted) -> None:
    player = state.players[event.seat]
    player.stack = event.stack - player.kept
    player.wager = event.wager
    if event.move is Move.FOLD:
        player.folded = True
        state.live.remove(player)
        state.muck += player.cards


def _returned(state: HandState, event: ev.UncalledReturned) -> None:
    player = state.players[event.seat]
    from_ante = event.amount - (player.wager - event.wager)
    player.paid -= from_ante
    state.pot -= from_ante
    player.stack = event.stack - player.kept
    player.wager = event.wager


def _round_ended(state: HandState, event: ev.RoundEnded) -> None:
    for player in state.players.values():
        if player.wager:
            player.paid += player.wager
            state.pot += player.wager
            player.wager = 0
    state.gathered = True


def _burned(state: HandState, event: ev.Burned) -> None:
    state.position += 1
    state.undealt.discard(event.card)
    state.burns.append(event.card)
    state.muck.append(event.card)


def _dealt(state: HandState, event: ev.CardsDealt) -> None:
    state.position += len(event.cards)
    state.undealt.difference_update(event.cards)
    player = state.players[event.seat]
    player.cards += event.cards
    player.up += event.up


def _board_dealt(state: HandState, event: ev.BoardDealt) -> None:
    state.position += len(event.cards)
    state.undealt.difference_update(event.cards)
    state.boards[row_of(event)] += event.cards


def _discarded(state: HandState, event: ev.Drew | ev.CardsDiscarded) -> None:
    state.players[event.seat].give_up(event.cards)
    state.muck += event.cards


def _passed(state: HandState, event: ev.CardsPassed) -> None:
    state.players[event.seat].give_up(event.cards)
    state.players[event.to_seat].take(event.cards)


def _exposed(state: HandState, event: ev.CardsExposed) -> None:
    player = state.players[event.seat]
    for card in event.cards:
        index = list(zip(player.cards, player.up, strict=True)).index((card, False))
        player.up[index] = True


def _swapped(state: HandState, event: ev.CardsSwapped) -> None:
    taker, offerer = state.players[event.seat], state.players[event.offered_by]
    taker.give_up(event.given)
    offerer.give_up(event.taken)
    taker.take(event.taken)
    offerer.take(event.given)


def _reshuffled(state: HandState, event: ev.Reshuffled) -> None:
    if event.cause is ReshuffleCause.DRAW:
        del state.muck[: len(event.cards)]  # The drawer's own discards came last, and stay (D5).
    elif event.cause is ReshuffleCause.STUD:
        for card in state.burns:
            state.muck.remove(card)
    else:
        state.muck.clear()
        for player in state.players.values():
            player.cards.clear()
            player.up.clear()
        state.redeals += 1
        state.next_phase = state.rounds = 0

    state.deck = event.deck
    state.deck_size = len(event.cards)
    state.position = 0
    state.burns.clear()
    state.undealt = set(event.cards)
    if UNKNOWN in state.undealt:
        held = [player.cards for player in state.live]
        state.undealt = set(state.rules.deck).difference(state.muck, *held, *state.boards)


def _shown(state: HandState, event: ev.HandShown) -> None:
    player = state.players[event.seat]
    player.cards = list(event.cards)
    player.up = [True] * len(event.cards)
    player.shown = True


def _mucked(state: HandState, event: ev.HandMucked) -> None:
    state.players[event.seat].mucked = True


def _raked(state: HandState, event: ev.RakeTaken) -> None:
    state.pot -= event.amount
    state.rake += event.amount


def _awarded(state: HandState, event: ev.PotAwarded) -> None:
    state.pot -= event.amount
    player = state.players[event.seat]
    player.stack = event.stack - player.kept


def _ended(state: HandState, event: ev.HandEnded) -> None:
    if state.rules.hand_cap:
        for player in state.players.values():
            player.stack, player.kept = player.chips, 0
    state.over = True


def _voided(state: HandState, event: ev.HandVoided) -> None:
    for seat, stack in event.stacks:
        player = state.players[seat]
        player.stack = stack
        player.wager = player.paid = player.kept = 0
    state.pot = state.dead_money = 0
    state.over = state.voided = True


EFFECTS: Final[dict[type[ev.Event], Callable[[HandState, Any], None]]] = {
    ev.HandStarted: _started,
    ev.Posted: _posted,
    ev.Acted: _acted,
    ev.UncalledReturned: _returned,
    ev.RoundEnded: _round_ended,
    ev.Burned: _burned,
    ev.CardsDealt: _dealt,
    ev.BoardDealt: _board_dealt,
    ev.Drew: _discarded,
    ev.CardsDiscarded: _discarded,
    ev.CardsPassed: _passed,
    ev.CardsExposed: _exposed,
    ev.CardsSwapped: _swapped,
    ev.Reshuffled: _reshuffled,
    ev.HandShown: _shown,
    ev.HandMucked: _mucked,
    ev.RakeTaken: _raked,
    ev.PotAwarded: _awarded,
    ev.HandEnded: _ended,
    ev.HandVoided: _voided,
}
"""The events that are missing here only move a phase along."""
