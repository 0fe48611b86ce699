"""The players' cuts: sealed before a deck is committed, and revealed after."""

import math
from typing import Final

from dealerd.fairness import RevealedCut
from dealerd_services.table import formats
from dealerd_services.table.play import facts
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.step import Step

# Cuts that come together are stored with the deal, in one write. A caller that waits for each
# answer before it sends the next cut needs this long for each of up to ten seats.
_GATHER_SECONDS: Final = 0.05


def store_time(hand: LiveHand) -> float:
    """When the reveals so far stop waiting for the others."""
    return min(hand.unstored_reveals.values(), default=math.inf) + _GATHER_SECONDS


def store_reveals(step: Step) -> None:
    """While the deal waits for other cuts, store those that are due an answer."""
    hand = step.hand
    if step.now < store_time(hand):
        return
    for seat in list(hand.unstored_reveals):
        if step.format >= formats.RECEIPTS:
            step.record_quietly(hand.reveals[seat])
        else:
            hand.unstored_reveals[seat] = math.inf


def seals_time(loaded: LoadedTable) -> float:
    """Until when the next hand waits for seals."""
    return max(loaded.seals_due.values(), default=0)


def cut_deck(step: Step) -> None:
    reveals = sorted(step.hand.reveals.items())
    cuts = tuple([RevealedCut(seat, reveal.cut) for seat, reveal in reveals])
    step.record(facts.DeckCut(cuts))
    file_next_cuts(step)


def file_next_cuts(step: Step) -> None:
    for seat, reveal in sorted(step.hand.reveals.items()):
        file_cut(step, seat, reveal.next_sealed_cut)


def file_cut(step: Step, seat: int, sealed_cut: bytes) -> None:
    """Keep a seal for the seat's next hand, unless the hand in play uses it."""
    if not sealed_cut or step.table.sealed_cuts.get(seat) == sealed_cut:
        return
    hand = step.loaded.hand
    in_use = hand.began.statement.seats if hand else ()
    if all(stated.sealed_cut != sealed_cut for stated in in_use):
        step.record(facts.CutFiled(seat, sealed_cut))
