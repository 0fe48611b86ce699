"""Proofs of the deal. One is built only from what its viewer was sent, so it cannot leak."""

from collections.abc import Iterable, Sequence

from dealerd.api.v1 import events_pb2, updates_pb2
from dealerd.fairness import BadProof, Commitment, Proof, RevealedCut, Statement
from dealerd.fairness.steps import (
    BOARD,
    Dealt,
    Discarded,
    Folded,
    Given,
    OpenedCard,
    Redealt,
    RunTwice,
    SeenCards,
    Shown,
    Step,
)
from dealerd.formats.deal_messages import (
    commitment_from_proto,
    commitment_to_proto,
    cut_from_proto,
    cut_to_proto,
    opening_from_proto,
    opening_to_proto,
    statement_from_proto,
    statement_to_proto,
)
from dealerd.formats.proof_files import MAX_PROOF_BYTES, proof_from_json, proof_to_json
from dealerd.poker.cards import FULL_DECK, card_name

__all__ = [
    "MAX_PROOF_BYTES",
    "build_proof",
    "commitment_from_proto",
    "commitment_to_proto",
    "cut_from_proto",
    "cut_to_proto",
    "opening_from_proto",
    "opening_to_proto",
    "proof_from_json",
    "proof_to_json",
    "statement_from_proto",
    "statement_to_proto",
]

_CARDS = {card_name(card): card for card in FULL_DECK}
_Cards = Sequence[events_pb2.Card]


def build_proof(updates: Sequence[updates_pb2.TableUpdate], player_id: str | None = None) -> Proof:
    """One player's proof of a hand that has ended, or without a player a spectator's.

    `updates` run from the hand's start to its end. Other players' private parts are ignored.
    Raises `BadProof` if the updates are not one whole hand, or leave a seen card unopened.
    """
    viewer = _Viewer(player_id)
    # The openings that were held back are needed before the events that lack them.
    for update in reversed(updates):
        if viewer.read_ending(update):
            break
    else:
        raise BadProof("format", "the updates do not reach the end of the hand")

    for update in updates:
        viewer.read(update)
    return viewer.proof()


class _Viewer:
    """Gathers what one viewer was told about the cards."""

    def __init__(self, player_id: str | None) -> None:
        self._player_id = player_id
        self._statement: Statement | None = None
        self._commitments: list[Commitment] = []
        self._decks_dealt_from = 1
        self._cuts: tuple[RevealedCut, ...] = ()
        self._steps: list[Step] = []
        self._opened: dict[str, OpenedCard] = {}

    def proof(self) -> Proof:
        if self._statement is None:
            raise BadProof("format", "the updates do not include the start of the hand")
        seats = {stated.player_id: stated.seat for stated in self._statement.seats}
        seat = 0 if self._player_id is None else seats.get(self._player_id, 0)
        # A hand can be voided between a reshuffle and its first card.
        commitments = tuple(self._commitments[: self._decks_dealt_from])
        return Proof(self._statement, seat, commitments, self._cuts, tuple(self._steps))

    def read_ending(self, update: updates_pb2.TableUpdate) -> bool:
        for event in update.events:
            if event.HasField("hand_ended"):
                self._seen(event.hand_ended.late_openings)
                for private in self._private_parts(update):
                    self._seen(private.late_openings)
                return True
        return False

    def read(self, update: updates_pb2.TableUpdate) -> None:
        privates = self._private_parts(update)
        secrets: dict[int, _Cards] = {}
        for private in privates:
            secrets |= {secret.event_index: secret.cards for secret in private.secrets}
        for index, event in enumerate(update.events):
            self._read_event(update.table_id, event, secrets.get(index))
        # A client shows `holding` to its player, so a card there must not escape the proof.
        for private in privates:
            if not all(name in self._opened for name in private.holding.names):
                raise BadProof("opening", "the player is said to hold a card that was never opened")

    def _read_event(self, table_id: str, event: events_pb2.Event, secret: _Cards | None) -> None:
        steps = self._steps
        match event.WhichOneof("kind"):
            case "acted":
                if event.acted.kind == events_pb2.ACTION_KIND_FOLD:
                    steps.append(Folded(event.acted.seat))
            case "cards_dealt":
                dealt = event.cards_dealt
                self._deal(dealt.seat, self._with_secret(dealt.cards, secret))
            case "board_dealt":
                self._deal(BOARD, self._seen(event.board_dealt.cards))
            case "hand_shown":
                steps.append(Shown(event.hand_shown.seat, self._seen(event.hand_shown.cards)))
            case "cards_exposed":
                steps.append(Shown(event.cards_exposed.seat, self._seen(event.cards_exposed.cards)))
            case "cards_discarded":
                discarded = event.cards_discarded
                steps.append(Discarded(discarded.seat, self._hidden(discarded.count, secret)))
            case "cards_passed":
                passed = event.cards_passed
                cards = self._hidden(passed.count, secret)
                steps.append(Given(passed.from_seat, passed.to_seat, cards))
            case "runs_agreed":
                if event.runs_agreed.runs == 2:
                    steps.append(RunTwice())
            case "reshuffled":
                self._commitments.append(commitment_from_proto(event.reshuffled.commitment))
                if event.reshuffled.cause == events_pb2.RESHUFFLE_CAUSE_REDEAL:
                    steps.append(Redealt())
            case "deck_cut":
                self._cuts = tuple(map(cut_from_proto, event.deck_cut.cuts))
            case "hand_started":
                self._start(table_id, event.hand_started)

    def _start(self, table_id: str, started: events_pb2.HandStarted) -> None:
        if self._statement is not None:
            raise BadProof("deck", "the hand was started twice")
        statement = self._statement = statement_from_proto(started.statement)
        self._commitments.append(commitment_from_proto(started.commitment))
        if (
            (statement.table_id, statement.hand_number) != (table_id, started.number)
            or (statement.game_id, statement.button) != (started.game_id, started.button)
            or [(stated.seat, stated.player_id) for stated in statement.seats]
            != [(player.seat, player.player_id) for player in started.players]
        ):
            raise BadProof("statement", "the dealer signed for another hand than the one played")

    def _deal(self, seat: int, cards: SeenCards) -> None:
        self._decks_dealt_from = len(self._commitments)
        self._steps.append(Dealt(seat, cards))

    def _private_parts(self, update: updates_pb2.TableUpdate) -> list[updates_pb2.PrivateUpdate]:
        parts = update.private
        return [part for part in parts if part.player_id == self._player_id] if parts else []

    def _with_secret(self, public: _Cards, secret: _Cards | None) -> SeenCards:
        if secret is None:
            return self._seen(public)
        if len(secret) != len(public) or any(
            told.name not in ("", own.name) for told, own in zip(public, secret, strict=True)
        ):
            raise BadProof("opening", "the player and the table were told of different cards")
        return self._seen(secret)

    def _hidden(self, count: int, secret: _Cards | None) -> SeenCards:
        if count > len(FULL_DECK) or (secret is not None and len(secret) != count):
            raise BadProof("opening", f"{count} is not the number of cards that moved")
        return (None,) * count if secret is None else self._seen(secret)

    def _seen(self, cards: Iterable[events_pb2.Card]) -> SeenCards:
        return tuple([self._open(card) if card.name else None for card in cards])

    def _open(self, card: events_pb2.Card) -> OpenedCard:
        """A card that comes without an opening has the one that the viewer last got for it."""
        name = card.name
        if name not in _CARDS:
            raise BadProof("format", f"{name[:20]!r} is not a card")
        if card.HasField("opening"):
            self._opened[name] = OpenedCard(_CARDS[name], opening_from_proto(card.opening))
        elif name not in self._opened:
            raise BadProof("opening", f"{name} was seen but never opened")
        return self._opened[name]
