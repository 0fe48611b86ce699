"""The players' cuts: sealed before a deck is committed, and revealed after."""

from dealerd.fairness import RevealedCut, cut_matches
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.apply import record
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.live_hand import Reveal
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import NotSeated, WrongCut


def cut(step: Step, command: commands.Cut) -> Answer | None:
    """None for a reveal that is in time: it is answered when the deck has been cut."""
    table, hand = step.table, step.loaded.hand
    seat = table.seat_of(command.caller)
    if seat is None:
        raise NotSeated(f"{command.caller} has no seat at {table.id}")
    if hand is not None and hand.cuts is None and command.hand_number == hand.number:
        if not cut_matches(hand.began.statement, RevealedCut(seat.number, command.cut)):
            raise WrongCut(f"that is not the cut that you sealed for hand {hand.number}")
        hand.reveals[seat.number] = Reveal(command.cut, command.next_sealed_cut)
        return None
    # A late repeat must not put back on file a cut that has been revealed since.
    if command.hand_number in (0, table.last_hand):
        _file(step, seat.number, command.next_sealed_cut)
    return step.done()


def cut_deck(step: Step) -> None:
    reveals = sorted(step.hand.reveals.items())
    cuts = tuple([RevealedCut(seat, reveal.cut) for seat, reveal in reveals])
    record(step, facts.DeckCut(cuts))
    file_next_cuts(step)


def file_next_cuts(step: Step) -> None:
    for seat, reveal in sorted(step.hand.reveals.items()):
        _file(step, seat, reveal.next_sealed_cut)


def _file(step: Step, seat: int, sealed_cut: bytes) -> None:
    if not sealed_cut or step.table.sealed_cuts.get(seat) == sealed_cut:
        return
    hand = step.loaded.hand
    in_use = hand.began.statement.seats if hand else ()
    if all(stated.sealed_cut != sealed_cut for stated in in_use):
        record(step, facts.CutFiled(seat, sealed_cut))
