"""The allow-list for facts. One that is not in `_PROJECTIONS` tells nobody anything."""

from collections.abc import Callable
from typing import Any, Final

from dealerd.api.v1 import events_pb2
from dealerd.formats.pledge_messages import receipt_to_proto
from dealerd.poker.positions import Debt
from dealerd_services.table.play import facts
from dealerd_services.table.play.apply.effects import Effects
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import LeaveCause, Seat
from dealerd_services.table.play.views import cards, hand_messages, messages
from dealerd_services.table.play.views.update import UpdateBuilder

_LEAVE_CAUSES: Final = {
    cause: getattr(events_pb2, f"LEAVE_CAUSE_{cause.name}") for cause in LeaveCause
}


def project_fact(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.Fact, effects: Effects
) -> None:
    """Add a fact that has just been applied to the update."""
    projection = _PROJECTIONS.get(type(fact))
    if projection is not None:
        projection(update, loaded, fact, effects)


def _table_changed(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.Fact, _: Effects
) -> None:
    update.table_changed = True


def _seat_set(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.SeatSet, effects: Effects
) -> None:
    seat = fact.seat
    before = effects.seats_before.get(seat.number)
    if before is None or _public_part(before) != _public_part(seat):
        messages.fill_seat(update.add_change().seat_changed, loaded, seat)
    if before is None or before.preferences != seat.preferences:
        messages.fill_preferences(update.private(seat.number), seat.preferences)


def _public_part(seat: Seat) -> tuple[object, ...]:
    owes = seat.debt is not Debt.NONE
    return (
        seat.status,
        seat.stack,
        seat.pending,
        seat.held_until,
        owes,
        seat.question,
        seat.chosen_game,
    )


def _seat_freed(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.SeatFreed, effects: Effects
) -> None:
    seat = effects.seats_before[fact.seat]
    # One whose buy-in was refused is a spectator still, and must not be let past the delay.
    if seat.is_seated:
        update.left += (seat.player_id,)
    left = update.add_change().player_left
    left.seat = seat.number
    left.player_id = seat.player_id
    left.chips = seat.stack
    left.cause = _LEAVE_CAUSES[fact.cause]


def _hand_began(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.HandBegan, _: Effects
) -> None:
    hand_messages.fill_start(update.add_event().hand_started, loaded.live_hand)


def _deck_cut(update: UpdateBuilder, loaded: LoadedTable, fact: facts.DeckCut, _: Effects) -> None:
    cut = update.add_event().deck_cut
    cut.SetInParent()
    for revealed in fact.cuts:
        cut.cuts.add(seat=revealed.seat, cut=revealed.cut)


def _turn_set(update: UpdateBuilder, loaded: LoadedTable, fact: facts.TurnSet, _: Effects) -> None:
    turn = fact.turn
    update.turns_changed = True
    hand = loaded.live_hand
    prompt = hand.engine.prompt_for(turn.seat)
    if prompt is not None and facts.issued_in(turn.prompt_id) == update.sequence:
        secret = prompt.cards is not None or hand.needs_openers
        messages.fill_prompt(update.private(turn.seat, secret=secret).prompt, prompt, turn)


def _turn_ended(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.TurnEnded, _: Effects
) -> None:
    update.turns_changed = True
    if fact.request is not None:
        update.public.answered_prompt_ids.append(fact.prompt_id)
    elif fact.timed_out:
        update.add_event().timed_out.seat = fact.seat


def _pre_action_set(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.PreActionSet, _: Effects
) -> None:
    messages.fill_pre_action(update.private(fact.seat), fact.pre_action)


def _hand_closed(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.HandClosed, effects: Effects
) -> None:
    table, hand = loaded.table, effects.ended
    assert hand is not None
    update.turns_changed = True
    ended = update.add_event().hand_ended
    update.summary = ended.summary
    ended.summary.sequence = update.sequence
    ended.summary.transaction_id = fact.transaction_id
    hand_messages.fill_summary(ended.summary, table, hand)
    cards.late_openings(update, hand, ended)
    # The summary has the new stacks, so a seat is sent only if more than that has changed.
    owing_changed = effects.owing_before ^ table.owing_blinds()
    for number, before in effects.seats_before.items():
        seat = table.seats[number]
        debt_changed = (before.debt is Debt.NONE) != (seat.debt is Debt.NONE)
        if before.pending or debt_changed or number in owing_changed:
            messages.fill_seat(update.add_change().seat_changed, loaded, seat)


def _receipt_signed(
    update: UpdateBuilder, loaded: LoadedTable, fact: facts.ReceiptSigned, _: Effects
) -> None:
    assert update.summary is not None
    update.summary.receipt.CopyFrom(receipt_to_proto(fact.receipt))


_PROJECTIONS: Final[dict[type, Callable[[UpdateBuilder, LoadedTable, Any, Effects], None]]] = {
    facts.Configured: _table_changed,
    facts.StatusSet: _table_changed,
    facts.ScheduleSet: _table_changed,
    facts.WaitlistSet: _table_changed,
    facts.InvitationSet: _table_changed,
    facts.GenerationBegan: _table_changed,
    facts.SeatSet: _seat_set,
    facts.SeatFreed: _seat_freed,
    facts.HandBegan: _hand_began,
    facts.DeckCut: _deck_cut,
    facts.TurnSet: _turn_set,
    facts.TurnEnded: _turn_ended,
    facts.PreActionSet: _pre_action_set,
    facts.HandClosed: _hand_closed,
    facts.ReceiptSigned: _receipt_signed,
}
