"""Cards from the stub to the players and the board (D1, D2, U5)."""

from collections.abc import Sequence

from dealerd.poker.cards import UNKNOWN, Card, Cards
from dealerd.poker.events import BoardDealt, Burned, CardsDealt, Event, ReshuffleCause, Reshuffled
from dealerd.poker.felt import Felt
from dealerd.poker.phases import Deal
from dealerd.poker.refusals import WrongCards
from dealerd.poker.stage import Stage, Step
from dealerd.poker.waits import TO_BOARD, TO_BURN, CardsWanted, ReshuffleWanted


class Dealing(Stage):
    def __init__(self, felt: Felt, phase: Deal, first: bool) -> None:
        self._felt = felt
        self._phase = phase
        self._burns = not first
        self._done = False

    def proceed(self) -> Step:
        if self._done:
            return None
        felt, phase = self._felt, self._phase
        each = phase.down + phase.up
        takers = (TO_BOARD,) * phase.board or tuple([player.seat for player in felt.live]) * each
        if self._burns:
            if felt.stub_size <= len(takers):
                return ReshuffleWanted(ReshuffleCause.STUD, felt.deck + 1, _stub_and_burns(felt))
            takers = (TO_BURN, *takers)
        elif felt.stub_size < len(takers):
            takers = (TO_BOARD,) * each  # U5
        return CardsWanted(felt.deck, felt.position, takers)

    def note(self, event: Event) -> None:
        if type(event) is Reshuffled:
            self._burns = False
        else:
            self._done = True


def _stub_and_burns(felt: Felt) -> Cards:
    stub = felt.undealt if len(felt.undealt) == felt.stub_size else [UNKNOWN] * felt.stub_size
    return tuple(sorted([*stub, *felt.burns]))


def hand_out(felt: Felt, wanted: CardsWanted, cards: Cards) -> list[Event]:
    """The events that take these cards from the top of the stub to where they are wanted."""
    takers, position = wanted.destinations, wanted.position
    _check_supply(felt, cards, len(takers))
    events: list[Event] = []
    if takers[0] == TO_BURN:
        events.append(Burned(cards[0], position))
        takers, cards, position = takers[1:], cards[1:], position + 1
    if not takers:
        return events

    positions = tuple(range(position, position + len(cards)))
    if takers[0] == TO_BOARD:
        board = (*felt.boards[felt.run], *cards)
        events.append(BoardDealt(cards, positions, board, felt.run))
        return events

    seats = len(set(takers))
    faces = _faces(felt, len(cards) // seats)
    for index in range(seats):
        events.append(
            CardsDealt(takers[index], cards[index::seats], faces, positions[index::seats])
        )
    return events


def _faces(felt: Felt, count: int) -> tuple[bool, ...]:
    if felt.live[0].shown:  # S4
        return (True,) * count
    phase = felt.rules.phases[felt.next_phase - 1]
    up = phase.up if isinstance(phase, Deal) else 0
    return (False,) * (count - up) + (True,) * up


def _check_supply(felt: Felt, cards: Sequence[Card], count: int) -> None:
    if len(cards) != count:
        raise WrongCards("D1", f"{count} cards are wanted, not {len(cards)}")
    known = [card for card in cards if card != UNKNOWN]
    if len(felt.undealt.intersection(known)) < len(known):
        raise WrongCards("D1", "a card is dealt twice, or is not in the stub")
