"""Timeouts, the time bank and actions in advance, on a table in memory."""

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_PLAYING, SEAT_STATUS_SITTING_OUT
from dealerd_services.table.api.requests import pre_action_from
from dealerd_services.table.play import commands
from tests.simulation.room import Replica
from tests.support.club import FUNDS, refused

NO_EXTRAS = {"action_seconds": 20, "time_bank_seconds": 0, "disconnect_grace_seconds": 0}


def about(seconds):
    """The fake clock moves a few milliseconds with each command."""
    return pytest.approx(seconds, abs=0.1)


def bank(table):
    [turn] = table.snapshot().turns
    return (turn.deadline.ToDatetime() - turn.time_bank_starts.ToDatetime()).total_seconds()


@pytest.mark.parametrize(("connected", "clocks", "seconds"), [(True, 1, 20), (False, 2, 35)])
def test_g6_a_big_blind_checks_after_the_clock_and_any_grace(
    memory_table, connected, clocks, seconds
):
    table = memory_table(**NO_EXTRAS | {"disconnect_grace_seconds": 15})
    big = table.start().big_blind_seat
    if not connected:
        table.disconnected.add(f"p{big}")
    table.play("call")
    prompt_id, asked = table.prompt(big).id, table.now
    table.let_time_out(big)

    assert table.now - asked == about(seconds)
    turns = [turn for update in table.updates() for turn in update.turns.turns]
    deadlines = {turn.deadline.ToNanoseconds() for turn in turns if turn.prompt_id == prompt_id}
    assert (len(deadlines), table.told("acted")[1].kind) == (clocks, events.ACTION_KIND_CHECK)
    assert len(table.told("timed_out")) == 1


def test_g6_two_timeouts_sit_a_player_out_and_a_long_absence_cashes_them_out(memory_table):
    table = memory_table(absence_seconds=300, **NO_EXTRAS)
    for status in (SEAT_STATUS_PLAYING, SEAT_STATUS_SITTING_OUT):
        table.play_until_turn_of(seat=1)
        table.let_time_out(seat=1)
        assert table.seat(1).status == status
    assert SEAT_STATUS_SITTING_OUT in [seat.status for seat in table.told("seat_changed")]
    if table.snapshot().HasField("hand"):
        table.finish()

    table.let_pass(299)
    assert table.told("player_left") == []
    table.let_pass(2)
    [left] = table.told("player_left")
    assert (left.player_id, left.cause) == ("p1", events.LEAVE_CAUSE_ABSENT)
    assert table.balance("p1") == FUNDS - 1000 + left.chips


def test_the_time_bank_runs_after_the_clock_and_is_used_up(memory_table):
    table = memory_table(action_seconds=20, time_bank_seconds=600)
    seat = table.turn()
    assert bank(table) == about(600)
    table.let_pass(120)
    table.play("call, check, check")
    assert (table.turn(), bank(table)) == (seat, about(500))


def test_a_turn_that_meets_an_outage_uses_none_of_the_time_bank(memory_table, monkeypatch):
    table = memory_table(action_seconds=20, time_bank_seconds=600)
    seat, troubled_at = table.turn(), table.now + 30
    table.let_pass(120)
    monkeypatch.setattr(Replica, "outage_since", lambda _, time: troubled_at >= time)
    table.play("call, check, check")
    assert (table.turn(), bank(table)) == (seat, about(600))


def test_an_action_in_advance_is_used_or_dropped(memory_table):
    table = memory_table(players=3)
    start = table.start()
    small, big = f"p{start.small_blind_seat}", f"p{start.big_blind_seat}"
    table.act_in_advance(small, AdvanceAction(call=5))
    table.act_in_advance(big, AdvanceAction(check_or_fold=True))
    assert table.snapshot(small).private[0].advance_action == AdvanceAction(call=5)
    table.play("raise 30")
    assert table.turn() == start.small_blind_seat
    assert table.snapshot(small).private[0].advance_action == AdvanceAction()
    table.play("call")
    last = table.told("acted")[-1]
    assert (last.seat, last.kind) == (start.big_blind_seat, events.ACTION_KIND_FOLD)
    with refused("WRONG_HAND"):
        table.ask(small, commands.ActInAdvance, 1, pre_action_from(AdvanceAction(call=0)))
