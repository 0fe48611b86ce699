"""A player's command to reveal a cut, and to seal the next."""

from dealerd.fairness import RevealedCut, cut_matches
from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.cuts import file_cut
from dealerd_services.table.play.facts import CutRevealed
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import NotSeated, WrongCut


def cut(step: Step, command: commands.Cut) -> Answer | None:
    """None for a reveal that is in time: it is answered once it is stored."""
    table, hand = step.table, step.loaded.hand
    seat = table.seat_of(command.caller)
    if seat is None:
        raise NotSeated(f"{command.caller} has no seat at {table.id}")
    if hand is not None and hand.cuts is None and command.hand_number == hand.number:
        if not cut_matches(hand.began.statement, RevealedCut(seat.number, command.cut)):
            raise WrongCut(f"that is not the cut that you sealed for hand {hand.number}")
        hand.reveals[seat.number] = CutRevealed(seat.number, command.cut, command.next_sealed_cut)
        hand.unstored_reveals.setdefault(seat.number, step.now)
        return None
    # A late repeat must not put back on file a cut that has been revealed since.
    if command.hand_number in (0, table.last_hand):
        file_cut(step, seat.number, command.next_sealed_cut)
    return step.done()
