"""The course of a hand: which phase comes next, and how each begins (B5, S4, C3, V3)."""

from collections.abc import Iterator, Sequence
from typing import Final

from dealerd.poker.betting import Betting, anyone_can_act
from dealerd.poker.choosing import Choosing
from dealerd.poker.dealing import DealingCards
from dealerd.poker.drawing import Drawing
from dealerd.poker.events import (
    Event,
    HandShown,
    HandStarted,
    PhaseKind,
    PhaseStarted,
    PostKind,
    ReshuffleCause,
    Reshuffled,
)
from dealerd.poker.hand_setup import Post
from dealerd.poker.hand_state import HandState
from dealerd.poker.openers import opener_of
from dealerd.poker.phases import Bet, Deal, Discard, Draw, Expose, Pass, Phase, Trade
from dealerd.poker.pots import end_uncontested, gather, post
from dealerd.poker.running_phase import Events, RunningPhase
from dealerd.poker.runs import AgreeingRuns, can_run_twice
from dealerd.poker.showdown import AwaitingRanks
from dealerd.poker.showing import ShowingInTurn, shows_in_turn
from dealerd.poker.trading import Trading
from dealerd.poker.waits import ReshuffleWanted

_KINDS: Final[dict[type[Phase], PhaseKind]] = {
    Deal: PhaseKind.DEAL,
    Bet: PhaseKind.BET,
    Draw: PhaseKind.DRAW,
    Discard: PhaseKind.DISCARD,
    Pass: PhaseKind.PASS,
    Expose: PhaseKind.EXPOSE,
    Trade: PhaseKind.TRADE,
}


def opening(state: HandState) -> Iterator[Event]:
    """The events before the first phase."""
    yield HandStarted()
    yield from post(state, state.setup.posts)


def reshuffle(state: HandState, wanted: ReshuffleWanted) -> Iterator[Event]:
    """A further deck, and the antes if it is for a redeal that costs them (V3)."""
    yield Reshuffled(wanted.cause, wanted.deck, wanted.cards)
    if wanted.cause is ReshuffleCause.REDEAL:
        max_antes = max(bet.jacks_to_open for bet in state.rules.phases if isinstance(bet, Bet))
        if state.redeals < max_antes and not state.rules.big_blind_ante:  # V10
            antes = [Post(player.seat, PostKind.ANTE, state.rules.ante) for player in state.live]
            yield from post(state, antes)


def after_phase(state: HandState) -> Events:
    """The events that lead on from a finished phase."""
    if len(state.live) == 1:
        return end_uncontested(state)

    phases, index = state.rules.phases, state.next_phase
    if index < len(phases) and anyone_can_act(state) and _bets_again(phases, index):
        return (_start_of(state, index),)

    if index and not state.gathered:  # The first round is left out, but its blinds are in.
        return gather(state)
    remaining = [number for number in range(index, len(phases)) if type(phases[number]) is not Bet]
    to_come = [phases[number] for number in remaining]
    if index and _time_to_turn_up(state, to_come):
        order = state.live_from(state.first_to_show or state.live[0].seat)
        return [HandShown(player.seat, tuple(player.cards)) for player in order]
    if can_run_twice(state, to_come):
        return (PhaseStarted(remaining[0], PhaseKind.RUN_IT_TWICE),)
    if remaining:
        return (_start_of(state, remaining[0], state.run),)
    if state.runs_part_at is not None and state.run + 1 < state.runs:
        return (_start_of(state, state.runs_part_at, run=1),)
    return (PhaseStarted(len(phases), PhaseKind.SHOWDOWN),)


def _bets_again(phases: Sequence[Phase], index: int) -> bool:
    return type(phases[-1]) is Bet or any(type(phase) is Bet for phase in phases[index:])


def _time_to_turn_up(state: HandState, to_come: Sequence[Phase]) -> bool:
    """S4, once the betting is over."""
    if state.live[0].shown or all(player.stack for player in state.live):
        return False
    if state.rules.expose_all_in:
        return all(isinstance(phase, Deal) for phase in to_come)
    return not to_come and state.run + 1 == state.runs


def _start_of(state: HandState, index: int, run: int = 0) -> PhaseStarted:
    phase = state.rules.phases[index]
    street = phase.street if type(phase) is Deal else ""
    opener = opener_of(state, phase) if type(phase) is Bet else 0
    return PhaseStarted(index, _KINDS[type(phase)], street, opener, run)


def begin(state: HandState, event: PhaseStarted) -> RunningPhase:
    """Apply the start of a phase, and return the phase in progress."""
    if event.kind is PhaseKind.SHOWDOWN:
        state.first_to_show = state.first_to_show or state.live[0].seat
        return ShowingInTurn(state) if shows_in_turn(state) else AwaitingRanks(state)
    if event.kind is PhaseKind.RUN_IT_TWICE:
        state.runs_part_at = event.index
        return AgreeingRuns(state)

    phase = state.rules.phases[event.index]
    if isinstance(phase, Bet) and state.next_phase <= event.index:
        state.rounds += 1  # Not when a hand history restates who opens the round.
    state.next_phase = event.index + 1
    state.run = event.run
    if isinstance(phase, Bet):
        state.first_to_show = event.opener
        return Betting(state, phase, event.opener)
    if isinstance(phase, Deal):
        return DealingCards(state, phase, first=event.index == 0)
    if isinstance(phase, Draw):
        return Drawing(state, phase)
    if isinstance(phase, Trade):
        return Trading(state, phase)
    return Choosing(state, phase)
