"""Cheats that fold a player unasked, as if they were away or had chosen it in advance (G6)."""

from msgspec.structs import replace

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd_services.table.play import commands
from tests.house.cheats.plays import cheat, to_the_river
from tests.house.script import script_of
from tests.support.memory_table import MemoryTable


@cheat("unchecked", "without asking")
def folds_the_player_as_absent():
    with MemoryTable() as table:
        table.turn()
        table.ask("p1", commands.Leave, False)
        if not table.has_ended(1):
            table.finish()
        return script_of(table)


@cheat("unchecked", "without asking")
def plays_a_choice_in_advance_that_was_withdrawn():
    with MemoryTable() as table:
        table.play_until_turn_of(2)
        table.act_in_advance("p1", AdvanceAction(check_or_fold=True))
        table.note_sent("p1", api.ActInAdvanceRequest(seen_sequence=table.views[-1].sequence))
        table.play("raise 500")
        return script_of(table)


def fold_on_the_river(table, bettor=2, before_the_bet=lambda: None):
    table.turn()
    while len(table.told("board_dealt")) < 3 * table.loaded.hand.number:
        table.play("check" if table.prompt().can_check else "call")
    table.play_until_turn_of(bettor)
    before_the_bet()
    seats = table.loaded.table.seats
    seats[1] = replace(seats[1], absent=True)
    table.play("raise 500")


@cheat("unchecked", "without asking")
def folds_a_player_who_sits_out_from_the_next_hand():
    with MemoryTable() as table:
        fold_on_the_river(table, 2, lambda: table.note_sent("p1", api.SitOutRequest()))
        return script_of(table)


@cheat("unchecked", "without asking")
def folds_a_player_who_then_leaves():
    with MemoryTable(players=3) as table:
        fold_on_the_river(table, bettor=3)
        table.note_sent("p1", api.LeaveRequest())
        table.ask("p1", commands.Leave, False)
        table.finish()
        return script_of(table)


@cheat("unchecked", "without asking")
def folds_a_player_who_sits_out_and_hides_it_until_the_next_hand():
    with MemoryTable(players=3) as table:
        fold_on_the_river(table, 3, lambda: table.note_sent("p1", api.SitOutRequest()))
        table.finish()
        table.turn()
        script = script_of(table)
        script.hands[1] = table.hand_updates(1, "p1")
        script.steps[script.steps.index(api.SitOutRequest()) + 1 :] = [table.snapshot("p1")]
        return script


def go_away(table):
    while not table.loaded.table.seats[1].absent:
        table.play_until_turn_of(1)
        table.let_time_out(1)


def come_back(table):
    table.note_sent("p1", api.SitInRequest())
    table.ask("p1", commands.SitIn)


@cheat("unchecked", "without asking")
def folds_a_player_who_has_come_back():
    with MemoryTable() as table:
        table.play("call, check")
        go_away(table)
        come_back(table)
        table.play_until_turn_of(1)
        table.play("raise 400")
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], absent=True)
        table.play("raise 800")
        return script_of(table)


def time_out_on_the_flop(table):
    table.play("call, check")
    table.play_until_turn_of(1)
    table.let_time_out(1)


@cheat("unchecked", "without asking")
def counts_two_timeouts_as_in_a_row():
    with MemoryTable() as table:
        for _ in range(2):
            time_out_on_the_flop(table)
            table.finish()
        fold_on_the_river(table)
        script = script_of(table)
    for update in script.updates:
        del update.answered_prompt_ids[:]
    return script


@cheat("caught", "out of order")
def tells_one_timeout_twice():
    with MemoryTable() as table:
        time_out_on_the_flop(table)
        table.finish()
        script = script_of(table)
    place = script.place_of("timed_out")
    timeout = {"timed_out": {"seat": 1}}
    again = TableUpdate(table_id=script.table_id, time=script.steps[place].time, events=[timeout])
    script.steps.insert(place, again)
    return script.renumbered().signed_again()


@cheat("unchecked", "without asking")
def makes_a_withdrawal_look_late_by_a_snapshots_number():
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        table.act_in_advance("p1", AdvanceAction(check_or_fold=True))
        true, ahead = table.snapshot("p1"), table.snapshot("p1")
        ahead.sequence += 100
        for step in (ahead, api.ActInAdvanceRequest(seen_sequence=ahead.sequence), true):
            table.note_sent("p1", step)
        table.play("raise 500")
        return script_of(table)


@cheat("unchecked", "without asking")
def makes_a_withdrawal_look_late_by_the_hand_on_record():
    script = makes_a_withdrawal_look_late_by_a_snapshots_number()
    start, end = script.place_of("hand_started"), script.place_of("hand_ended")
    script.hands[1] = [s for s in script.steps[start : end + 1] if isinstance(s, TableUpdate)]
    after = script.copy().steps[end - 1]
    after.ClearField("hand")
    after.ClearField("private")
    after.sequence += 200
    script.steps[end - 1 :] = [after]
    return script
