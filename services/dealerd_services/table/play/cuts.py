"""The players' cuts: sealed before a deck is committed, and revealed after."""

from dealerd.fairness import RevealedCut
from dealerd_services.table.play import facts
from dealerd_services.table.play.step import Step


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
