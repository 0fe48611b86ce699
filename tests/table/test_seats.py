"""Taking, holding and giving up seats, on a table in memory."""

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.prompts_pb2 import Action
from dealerd.api.v1.tables_pb2 import Preferences
from dealerd_services.table.play import commands
from dealerd_services.table.play.commands.judge import MOST_OTHER_COMMANDS
from tests.support.club import FUNDS, refused


def test_c1_the_return_window_survives_a_sit_that_fails_and_then_ends(memory_table):
    table = memory_table(stacks=[200, 200], max_buy_in=200, return_window_seconds=3600)
    winner = f"p{table.start().big_blind_seat}"
    table.manage(commands.Pause)
    table.play("fold")

    def leave():
        table.ask(winner, commands.Leave)
        return table.told("player_left")[-1].chips

    assert leave() == 205
    for _ in range(2):
        with refused("BAD_BUY_IN", "205 to 205"):
            table.sit(winner, 200)
        table.sit(winner, 205)
        assert leave() == 205
    table.let_pass(3601)
    table.sit(winner, 200)
    assert table.balance(winner) == FUNDS + 5 - 200


def test_c1_a_stack_is_topped_up_between_hands(memory_table):
    table = memory_table(stacks=[500, 500], preferences=Preferences(top_up_to=500))
    table.finish(folding=True)
    table.finish(folding=True)
    table.turn()
    table.manage(commands.Pause)
    table.finish(folding=True)
    assert min(seat.stack for seat in table.snapshot().seats) == 500
    assert table.problems() == []


def test_a_held_seat_runs_out(memory_table):
    table = memory_table(players=0, seats=2, seat_hold_seconds=60)
    table.manage(commands.Pause)
    for player in ("p1", "p2"):
        table.sit(player, 500)
    table.ask("sleeper", commands.JoinWaitlist, "Sleeper")
    table.manage(commands.Kick, "p1")
    table.let_pass(59)
    with refused("TABLE_FULL"):
        table.sit("next", 500)
    table.let_pass(2)
    assert [each.cause for each in table.told("player_left")] == [
        events.LEAVE_CAUSE_KICKED,
        events.LEAVE_CAUSE_ABSENT,
    ]
    assert table.sit("next", 500).seat == 1


def test_g5_nobody_acts_for_another(memory_table):
    table = memory_table()
    other = f"p{table.start().big_blind_seat}"
    with refused("OUT_OF_TURN"):
        table.act(Action(fold=True), player=other)
    assert not table.snapshot(other).private[0].HasField("prompt")


def test_one_player_cannot_swell_a_hand_with_other_commands(memory_table):
    table = memory_table()
    table.turn()
    table.sit("pest", 1000)
    with refused("TABLE_BUSY", "in this hand"):
        for _ in range(MOST_OTHER_COMMANDS):
            table.ask("pest", commands.SitOut)
            table.ask("pest", commands.SitIn)
    assert len(table.snapshot().hand.updates) < MOST_OTHER_COMMANDS + 10
    table.ask("p1", commands.SitOut)


@pytest.mark.parametrize("game", ["holdem", "anaconda"])
def test_a_seed_gives_the_same_table_again(memory_table, game):
    def played(seed):
        table = memory_table(game, players=3, seed=seed)
        for _ in range(20):
            table.play_randomly()
        return table.updates("p1")

    assert played(1) == played(1) != played(2)
