"""Cheats on the home games' options."""

from functools import cache
from unittest.mock import patch

from msgspec.structs import replace

from dealerd.api.v1.prompts_pb2 import Action
from dealerd.api.v1.table_service_pb2 import ActRequest, LeaveRequest
from dealerd.poker import betting, showing
from dealerd_services.table.play import commands
from tests.house.cheats.plays import cheat, played, until, winner_of
from tests.house.script import script_of
from tests.support.home_tables import IN_TURN, to_the_showdown
from tests.support.memory_table import MemoryTable


def promising(script, **options):
    """The table and its hands state options that they were not played by."""
    for info in (script.steps[0].table, *script.told("table_changed")):
        info.config.options.update(options)
    for started in script.told("hand_started"):
        started.options.update(options)
    return script.signed_again()


@cheat("caught", 'the rules call for "hand shown')
def mucks_where_all_must_show():
    script = until(lambda script: script.told("hand_mucked"), lambda seed: played(seed=seed))
    return promising(script, showdown="all")


@cheat("caught", "the rules do not allow it")
def shows_every_hand_without_asking():
    return promising(played(options={"showdown": "all"}), showdown="in-turn")


@cache
def seed_that_p1_wins():
    return next(seed for seed in range(100) if winner_of(played(seed=seed)) == 1)


def with_p1_mucked(answer):
    """p1 holds the winner, and the dealer takes it for beaten."""
    with MemoryTable(seed=seed_that_p1_wins(), options=IN_TURN) as table:
        if to_the_showdown(table).turn() == 2:
            table.play("accept")
        with patch.object(showing, "is_beaten", return_value=True):
            answer(table)
        return script_of(table)


@cheat("caught", "did not do as G6 says")
def mucks_a_winner_that_timed_out():
    return with_p1_mucked(lambda table: table.let_time_out(1))


@cheat("caught", "another action than the one you sent")
def mucks_a_winner_that_was_left_to_the_dealer():
    return with_p1_mucked(lambda table: table.play("decline"))


@cheat("caught", "mucked your hand unasked")
def mucks_a_winner_and_denies_that_its_answer_came():
    script = with_p1_mucked(lambda table: table.play("decline"))
    script.steps[script.place_of("hand_mucked")].ClearField("answered_prompt_ids")
    return script


@cheat("caught", "mucked your hand unasked")
def mucks_the_winner_of_a_player_who_has_left():
    def leave(table):
        table.note_sent("p1", LeaveRequest())
        table.ask("p1", commands.Leave, False)

    return with_p1_mucked(leave)


@cheat("caught", "another action than the one you sent")
def shows_a_hand_that_was_mucked():
    with MemoryTable(options=IN_TURN) as table:
        to_the_showdown(table).play("accept, accept")
        script = script_of(table)
    *_, request = [step for step in script.steps if isinstance(step, ActRequest)]
    request.action.CopyFrom(Action(muck=True))
    return script


@cheat("unchecked", "without asking")
def counts_a_timeout_at_the_showdown_towards_absence():
    with MemoryTable(options=IN_TURN) as table:
        to_the_showdown(table)
        while not table.has_ended(1):
            table.let_time_out(table.turn())
        table.play_until_turn_of(1)
        table.let_time_out(1)
        seats = table.loaded.table.seats
        seats[1] = replace(seats[1], absent=True)
        table.finish()
        return script_of(table)


@cheat("caught", "the button and the blinds are not where")
def deals_stud_without_its_button():
    return promising(played(game="five-card-stud"), dealer_button="on")


@cheat("caught", "did not move on")
def keeps_the_stud_button_in_place():
    with MemoryTable("five-card-stud", players=3, options={"dealer_button": "on"}) as table:
        before = table.start().button
        table.finish()
        positions = table.loaded.table.positions
        table.loaded.table.positions = type(positions)((before - 2) % 3 + 1)
        table.finish()
        return script_of(table)


@cheat("caught", "other choices")
def keeps_back_the_big_bet_on_the_second_upcard():
    return promising(played(game="five-card-stud"), fourth_street_big="always")


@cheat("caught", "other choices")
def lets_any_hand_raise_the_blind_at_jacks_or_better():
    def make(seed):
        return played(game="jacks-or-better", seed=seed, options={"forced": "blinds"})

    def p1_could_not_open(seed):
        with MemoryTable("jacks-or-better", seed=seed, options={"forced": "blinds"}) as table:
            table.play_until_turn_of(1)
            return not table.prompt().HasField("raise_to")

    seed = next(filter(p1_could_not_open, range(100)))
    with patch.object(betting, "_may_open", return_value=True):
        return make(seed)


@cheat("caught", "other choices")
def lets_four_go_without_an_ace():
    return promising(played(game="seven-card-draw"), draw="3A")


@cheat("caught", "the hand broke the rules")
def leaves_out_the_bet_after_anacondas_last_card():
    return promising(played(game="anaconda", options={"roll_out": "on"}), roll_out="all")
