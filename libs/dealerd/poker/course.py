"""The course of a hand: which phase comes next, and how each begins (B5, S4, C3, V3)."""

from collections.abc import Iterator, Sequence
from typing import Final

from dealerd.poker.betting import Betting, anyone_can_act
from dealerd.poker.choosing import Choosing
from dealerd.poker.dealing import Dealing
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
from dealerd.poker.felt import Felt
from dealerd.poker.hand_setup import Post
from dealerd.poker.openers import opener_of
from dealerd.poker.phases import Bet, Deal, Discard, Draw, Expose, Pass, Phase, Trade
from dealerd.poker.pots import end_by_folds, gather, post
from dealerd.poker.runs import AgreeingRuns, can_run_twice
from dealerd.poker.showdown import AwaitingRanks
from dealerd.poker.stage import Events, Stage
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


def opening(felt: Felt) -> Iterator[Event]:
    """The events before the first phase."""
    yield HandStarted()
    yield from post(felt, felt.setup.posts)


def reshuffle(felt: Felt, wanted: ReshuffleWanted) -> Iterator[Event]:
    """A further deck, and the antes if it is for a redeal that costs them (V3)."""
    yield Reshuffled(wanted.cause, wanted.deck, wanted.cards)
    if wanted.cause is ReshuffleCause.REDEAL:
        max_antes = max(bet.jacks_to_open for bet in felt.rules.phases if isinstance(bet, Bet))
        if felt.redeals < max_antes:
            antes = [Post(player.seat, PostKind.ANTE, felt.rules.ante) for player in felt.live]
            yield from post(felt, antes)


def after_phase(felt: Felt) -> Events:
    """The events that lead on from a finished phase."""
    if len(felt.live) == 1:
        return end_by_folds(felt)

    phases, index = felt.rules.phases, felt.next_phase
    if index < len(phases) and anyone_can_act(felt) and _bets_again(phases, index):
        return (_start_of(felt, index),)

    if index and not felt.gathered:  # The first round is left out, but its blinds are in.
        return gather(felt)
    remaining = [number for number in range(index, len(phases)) if type(phases[number]) is not Bet]
    to_come = [phases[number] for number in remaining]
    if index and _time_to_turn_up(felt, to_come):
        order = felt.live_from(felt.first_to_show or felt.live[0].seat)
        return [HandShown(player.seat, tuple(player.cards)) for player in order]
    if can_run_twice(felt, to_come):
        return (PhaseStarted(remaining[0], PhaseKind.RUN_IT_TWICE),)
    if remaining:
        return (_start_of(felt, remaining[0], felt.run),)
    if felt.runs_part_at is not None and felt.run + 1 < len(felt.boards):
        return (_start_of(felt, felt.runs_part_at, run=1),)
    return (PhaseStarted(len(phases), PhaseKind.SHOWDOWN),)


def _bets_again(phases: Sequence[Phase], index: int) -> bool:
    return type(phases[-1]) is Bet or any(type(phase) is Bet for phase in phases[index:])


def _time_to_turn_up(felt: Felt, to_come: Sequence[Phase]) -> bool:
    """S4, once the betting is over."""
    if felt.live[0].shown or all(player.stack for player in felt.live):
        return False
    if felt.rules.expose_all_in:
        return all(isinstance(phase, Deal) for phase in to_come)
    return not to_come and felt.run + 1 == len(felt.boards)


def _start_of(felt: Felt, index: int, run: int = 0) -> PhaseStarted:
    phase = felt.rules.phases[index]
    street = phase.street if type(phase) is Deal else ""
    opener = opener_of(felt, phase) if type(phase) is Bet else 0
    return PhaseStarted(index, _KINDS[type(phase)], street, opener, run)


def begin(felt: Felt, event: PhaseStarted) -> Stage:
    """Apply the start of a phase, and return the phase in progress."""
    if event.kind is PhaseKind.SHOWDOWN:
        felt.first_to_show = felt.first_to_show or felt.live[0].seat
        return AwaitingRanks(felt)
    if event.kind is PhaseKind.RUN_IT_TWICE:
        felt.runs_part_at = event.index
        return AgreeingRuns(felt)

    phase = felt.rules.phases[event.index]
    if isinstance(phase, Bet) and felt.next_phase <= event.index:
        felt.rounds += 1  # Not when a hand history restates who opens the round.
    felt.next_phase = event.index + 1
    felt.run = event.run
    if isinstance(phase, Bet):
        felt.first_to_show = event.opener
        return Betting(felt, phase, event.opener)
    if isinstance(phase, Deal):
        return Dealing(felt, phase, first=event.index == 0)
    if isinstance(phase, Draw):
        return Drawing(felt, phase)
    if isinstance(phase, Trade):
        return Trading(felt, phase)
    return Choosing(felt, phase)
