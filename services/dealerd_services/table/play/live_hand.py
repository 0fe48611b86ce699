"""The hand in play: the engine's state, its decks, its clocks, and who has seen which card."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from dealerd.api.v1 import events_pb2
from dealerd.fairness import Commitment, RevealedCut, cut_order
from dealerd.fairness.decks import SALT_BYTES
from dealerd.poker import Hand
from dealerd.poker.cards import Card
from dealerd_services.table.play.facts import CardsOpened, HandBegan, PreAction, Turn
from dealerd_services.table.play.views.view import View


class Place(Struct, frozen=True, gc=False):
    """Where a card was in a committed deck."""

    deck: int
    slot: int
    salt: bytes


class LiveDeck(Struct):
    commitment: Commitment
    sealed: bytes
    cards: bytes = b""
    """What the rules put into a further deck."""
    dealt: bytes = b""
    """What the dealer has opened, from the top down."""


class Reveal(Struct, frozen=True):
    cut: bytes
    next_sealed_cut: bytes


class LiveHand:
    def __init__(self, began: HandBegan, time: float, sequence: int) -> None:
        self.began = began
        self.number = began.statement.hand_number
        self.players = {stated.seat: stated.player_id for stated in began.statement.seats}
        self.engine = Hand(began.setup)
        self.start_time = time
        self.start_sequence = sequence
        self.start = events_pb2.HandStarted()
        self.views: list[View] = []
        self.asides: Counter[str] = Counter()
        """For each caller, the commands other than actions. Not journaled."""

        self.decks = [LiveDeck(began.commitment, began.sealed_deck)]
        self.cuts: tuple[RevealedCut, ...] | None = None
        self.cut_deadline = began.cut_deadline
        self.cutters = sum(bool(stated.sealed_cut) for stated in began.statement.seats)
        self.reveals: dict[int, Reveal] = {}
        """Not journaled until the deck is cut. After a crash, their players send them again."""
        self.order: tuple[int, ...] = ()

        self.turns: dict[int, Turn] = {}
        self.advance: dict[int, PreAction] = {}
        self.round_sequence = sequence
        """The update in which the last betting round ended."""
        self.showing: set[int] = set()

        self.places: dict[Card, Place] = {}
        self.held: dict[int, list[Card]] = {seat: [] for seat in self.players}
        self.face_up: list[Card] = []
        """In the order in which they were turned up."""
        self.shown: set[int] = set()
        self.veiled: set[Card] = set()
        """Passed, traded or exposed by choice: a place would show who was first dealt the card."""
        self.received: dict[int, list[Card]] = {}
        self.run_answers: list[bool] = []

        self.stacks = dict(began.setup.stacks)
        self.awarded = 0
        self.rake = 0
        self.showdown = False
        self.voided = False

    def __repr__(self) -> str:
        return f"LiveHand(number={self.number})"

    def cut(self, cuts: tuple[RevealedCut, ...]) -> None:
        self.cuts = cuts
        self.order = cut_order(self.began.statement, self.decks[-1].commitment, cuts)

    def turn_up(self, cards: Iterable[Card]) -> None:
        self.face_up += [card for card in cards if card not in self.face_up]

    def add_deck(self, commitment: Commitment, sealed: bytes) -> None:
        self.decks.append(LiveDeck(commitment, sealed))
        self.cut(self.cuts or ())

    def note_opened(self, opened: CardsOpened) -> None:
        deck = self.decks[-1]
        deck.dealt += opened.cards
        number = deck.commitment.deck
        for index, card in enumerate(opened.cards):
            salt = opened.salts[index * SALT_BYTES : (index + 1) * SALT_BYTES]
            self.places[card] = Place(number, self.order[opened.position + index], salt)
