"""Asking players to agree to new terms, and sitting them out until they do (C8)."""

from msgspec import UNSET
from msgspec.structs import replace

from dealerd.poker.positions import Debt, Lineup
from dealerd_services.table.play import facts
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.state import HostedTable, Question, Seat, SeatStatus
from dealerd_services.table.play.step import Step
from dealerd_services.table.play.terms import changed_terms
from dealerd_services.table.refusals import TermsChanged


def ask_about_change(step: Step, before: Config, *, ask_players: bool) -> int:
    """The settings have just changed from `before`. Gives how many seats are asked.

    Whoever has yet to answer an earlier question is asked again, even without `ask_players`.
    """
    table = step.table
    if not changed_terms(before, table.config, table.units):
        return 0

    def question_after(earlier: Question | None) -> Question | None:
        agreed = earlier.agreed if earlier else before
        if (earlier or ask_players) and changed_terms(agreed, table.config, table.units):
            return Question(step.sequence, agreed)
        return None

    asked = 0
    for seat in list(table.seats.values()):
        if seat.status is SeatStatus.LEAVING:
            continue
        question = question_after(seat.question)
        sits_out = question is not None and seat.status is SeatStatus.PLAYING
        status = SeatStatus.SITTING_OUT if sits_out else seat.status
        step.change_seat(seat, question=question, status=status)
        asked += question is not None
    waitlist = tuple(
        replace(each, question=question_after(each.question or None) or UNSET)
        for each in table.waitlist
    )
    if waitlist != table.waitlist:
        step.record(facts.WaitlistSet(waitlist))
    step.terms_events += ("asked",) * asked
    return asked


def take_agreement(step: Step, seat: Seat, seen_sequence: int | None) -> None:
    """A `SitIn` that does not say what its sender had seen agrees to whatever the terms are."""
    if seat.question is None:
        return
    if seen_sequence is not None and seen_sequence < seat.question.sequence:
        raise TermsChanged(
            "the table's terms have changed since: look at them, and sit in again to agree"
            " (rule C8)",
            sequence=seat.question.sequence,
        )
    step.terms_events += ("agreed",)


def excuse_blinds(table: HostedTable, lineup: Lineup) -> Lineup:
    """A blind that passes a seat while it is asked was not dodged, so it leaves no dead money."""
    excused = {
        number: _excused(seat.debt, lineup.debts[number])
        for number, seat in table.seats.items()
        if seat.question is not None and number in lineup.debts
    }
    return replace(lineup, debts=lineup.debts | excused) if excused else lineup


def _excused(owed: Debt, would_owe: Debt) -> Debt:
    if would_owe is Debt.SMALL_BLIND:
        return owed
    if would_owe is Debt.BOTH_BLINDS and owed in (Debt.NONE, Debt.NEWCOMER):
        return Debt.NEWCOMER
    return would_owe
