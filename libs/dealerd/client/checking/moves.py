"""Reads from the events to come what the engine is waiting for: an action, cards, or ranks."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Final

from dealerd.api.v1 import events_pb2 as events
from dealerd.client.checking.told import Told
from dealerd.poker import actions
from dealerd.poker.cards import UNKNOWN, Cards
from dealerd.poker.ranking import RankedHand, best_hand
from dealerd.poker.waits import (
    TO_BOARD,
    TO_BURN,
    CardsWanted,
    HandToRank,
    Prompt,
    PromptKind,
)

# Weaker than any hand, so the engine mucks it unless no other could win one of its pots.
_MUCKED: Final = RankedHand(0, (), "")
_BETS: Final[dict[int, actions.Action]] = {
    events.ACTION_KIND_FOLD: actions.Fold(),
    events.ACTION_KIND_CHECK: actions.Check(),
    events.ACTION_KIND_CALL: actions.Call(),
    events.ACTION_KIND_BRING_IN: actions.BringIn(),
}
_SEAT_NEWS: Final = ("seat_changed", "player_left", "table_changed", "timed_out")


def actor_of(told: Told) -> int:
    """The seat whose decision an event tells of, or 0."""
    if told.kind == "cards_passed":  # The offerer's half of a trade comes first.
        return int(told.fact.to_seat)
    return int(getattr(told.fact, "seat", 0))


def action_in(coming: Sequence[Told], prompt: Prompt) -> actions.Action:
    """The answer that the next event tells of. Its cards may show only in a later one."""
    told, later = coming[0], (each for each in coming[1:] if each.kind not in _SEAT_NEWS)
    match told.kind:
        case "acted":
            return _BETS.get(told.fact.kind) or actions.RaiseTo(told.fact.wager)
        case "hand_shown" if prompt.kind is PromptKind.SHOW:
            return actions.Agree()
        case "hand_mucked":
            return actions.Muck()
        case "cards_discarded":
            return actions.ChooseCards(told.cards)
        case "cards_passed":
            answer = next(later, told)
            return actions.ChooseCards(answer.cards if answer.kind == told.kind else ())
        case "trade_offered":
            taken = next((each for each in later if each.kind != "trade_declined"), told)
            return actions.ChooseCards((taken if taken.kind == "cards_passed" else told).cards)
        case "choice_made" if prompt.kind is PromptKind.RUN_IT_TWICE:
            after = next(later, told)
            refused = after.kind == "runs_agreed" and after.fact.runs == 1
            return actions.Decline() if refused else actions.Agree()
        case "choice_made" if prompt.cards:
            return actions.ChooseCards(_chosen(later, prompt.seat, prompt.cards.fewest))
    return actions.Decline()


def _chosen(later: Iterator[Told], seat: int, count: int) -> Cards:
    """D6. In a hand that is voided first, a choice never shows."""
    for told in later:
        if told.kind == "cards_passed" and told.fact.from_seat == seat:
            return told.cards
        if told.kind in ("cards_discarded", "cards_exposed") and told.fact.seat == seat:
            return told.cards
    return (UNKNOWN,) * count


def cards_in(coming: Sequence[Told], wanted: CardsWanted) -> Cards:
    """The top of the stub, as far as the viewer saw it dealt."""
    takers = set(wanted.destinations) - {TO_BURN}
    dealt: dict[int, deque[int]] = {}
    for told in coming[: len(takers) + 1]:
        if told.kind == "cards_dealt":
            dealt.setdefault(told.fact.seat, deque(told.cards))
        elif told.kind == "board_dealt":
            dealt.setdefault(TO_BOARD, deque(told.cards))
    return tuple(
        [
            dealt[to].popleft() if to in takers and dealt.get(to) else UNKNOWN
            for to in wanted.destinations
        ]
    )


def rank_of_seen(hand: HandToRank, first: HandToRank) -> RankedHand | None:
    """`first` is of the half in which every hand ranks."""
    if UNKNOWN in hand.hole:
        return _MUCKED if hand.half is first.half else None
    return best_hand(hand.ranking, hand.hole, hand.board)
