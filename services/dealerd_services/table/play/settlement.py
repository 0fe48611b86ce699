"""The end of a hand: its stacks go back to the seats, and its net result to the ledger."""

from typing import Final

from dealerd_services.table import formats
from dealerd_services.table.play import cuts, facts
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.rake_shares import rake_by_player
from dealerd_services.table.play.state import (
    HostedTable,
    Intent,
    IntentKind,
    SeatGain,
)
from dealerd_services.table.play.step import Step

MOST_UNSETTLED_HANDS: Final = 3


def settle_hand(step: Step) -> None:
    """Close a hand that the engine has ended. The wallet hears of it once this is journaled."""
    hand = step.hand
    transaction_id = ""
    if not hand.voided:
        for seat in sorted(hand.showing - hand.shown):
            if hand.held[seat]:
                step.record_play(hand.engine.show(seat))
        if step.table.config.currency:
            transaction_id = _open_transaction(step, hand)
    step.record(facts.HandClosed(transaction_id))


def void_hand(step: Step) -> None:
    if step.hand.cuts is None:
        cuts.file_next_cuts(step)
    step.record_play(step.hand.engine.void())
    settle_hand(step)


def unsettled_hands(table: HostedTable) -> int:
    return sum(intent.kind is IntentKind.HAND for intent in table.intents)


def _open_transaction(step: Step, hand: LiveHand) -> str:
    """Journal the hand's net result, and give its transaction's id."""
    table = step.table
    stakes = []
    for number, stack in hand.stacks.items():
        seat = table.seats[number]
        if stack != seat.stack:
            stakes.append(SeatGain(seat.player_id, seat.sitting, stack - seat.stack))
    name = f"hand/{table.id}/{hand.number}"
    shares = rake_by_player(hand) if hand.rake and step.format >= formats.RAKE_SHARES else None
    intent = Intent(
        name, IntentKind.HAND, tuple(stakes), step.now, rake=hand.rake, rake_shares=shares
    )
    step.record(facts.IntentOpened(intent))
    return name
