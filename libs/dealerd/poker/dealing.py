"""Cards from the stub to the players and the board (D1, D2, U5)."""

from collections.abc import Sequence

from dealerd.poker.cards import UNKNOWN, Card, Cards
from dealerd.poker.events import BoardDealt, Burned, CardsDealt, Event, ReshuffleCause, Reshuffled
from dealerd.poker.hand_state import HandState
from dealerd.poker.phases import Deal
from dealerd.poker.refusals import WrongCards
from dealerd.poker.running_phase import Progress, RunningPhase
from dealerd.poker.waits import TO_BOARD, TO_BURN, CardsWanted, ReshuffleWanted


class DealingCards(RunningPhase):
    def __init__(self, state: HandState, phase: Deal, first: bool) -> None:
        self._state = state
        self._phase = phase
        self._burns = not first
        self._done = False

    def proceed(self) -> Progress:
        if self._done:
            return None
        state, phase = self._state, self._phase
        each = phase.down + phase.up
        takers = (TO_BOARD,) * phase.board or tuple([player.seat for player in state.live]) * each
        if self._burns:
            if state.stub_size <= len(takers):
                return ReshuffleWanted(ReshuffleCause.STUD, state.deck + 1, _stub_and_burns(state))
            takers = (TO_BURN, *takers)
        elif state.stub_size < len(takers):
            takers = (TO_BOARD,) * each  # U5
        return CardsWanted(state.deck, state.position, takers)

    def note(self, event: Event) -> None:
        if type(event) is Reshuffled:
            self._burns = False
        else:
            self._done = True


def _stub_and_burns(state: HandState) -> Cards:
    stub = state.undealt if len(state.undealt) == state.stub_size else [UNKNOWN] * state.stub_size
    return tuple(sorted([*stub, *state.burns]))


def hand_out(state: HandState, wanted: CardsWanted, cards: Cards) -> list[Event]:
    """The events that take these cards from the top of the stub to where they are wanted."""
    takers, position = wanted.destinations, wanted.position
    _check_supply(state, cards, len(takers))
    events: list[Event] = []
    if takers[0] == TO_BURN:
        events.append(Burned(cards[0], position))
        takers, cards, position = takers[1:], cards[1:], position + 1
    if not takers:
        return events

    positions = tuple(range(position, position + len(cards)))
    if takers[0] == TO_BOARD:
        phase = state.rules.phases[state.next_phase - 1]
        number = phase.board_number if isinstance(phase, Deal) else 0
        board = (*state.boards[state.run + number], *cards)
        events.append(BoardDealt(cards, positions, board, state.run, number))
        return events

    seats = len(set(takers))
    faces = _faces(state, len(cards) // seats)
    for index in range(seats):
        events.append(
            CardsDealt(takers[index], cards[index::seats], faces, positions[index::seats])
        )
    return events


def _faces(state: HandState, count: int) -> tuple[bool, ...]:
    if state.live[0].shown:  # S4
        return (True,) * count
    phase = state.rules.phases[state.next_phase - 1]
    up = phase.up if isinstance(phase, Deal) else 0
    return (False,) * (count - up) + (True,) * up


def _check_supply(state: HandState, cards: Sequence[Card], count: int) -> None:
    if len(cards) != count:
        raise WrongCards("D1", f"{count} cards are wanted, not {len(cards)}")
    known = [card for card in cards if card != UNKNOWN]
    if len(state.undealt.intersection(known)) < len(known):
        raise WrongCards("D1", "a card is dealt twice, or is not in the stub")
