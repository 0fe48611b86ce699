"""Players who are asked about new terms sit out until they agree (C8)."""

import pytest

from dealerd.api.v1.events_pb2 import LEAVE_CAUSE_ABSENT
from dealerd.api.v1.tables_pb2 import (
    SEAT_STATUS_LEAVING,
    SEAT_STATUS_PLAYING,
    SEAT_STATUS_SITTING_OUT,
    Preferences,
    Rake,
    TableConfig,
    Timing,
)
from dealerd.formats.game_messages import stakes_message
from dealerd.poker import Stakes
from dealerd_services.table import metrics
from dealerd_services.table.play import commands
from dealerd_services.table.play.config_messages import cash_config_from
from tests.support.club import FUNDS, refused

HIGHER = {"stakes": stakes_message(Stakes(small_blind=10, big_blind=20))}


def update(table, ask=True, **changes):
    """From the settings that the table was opened with."""
    config = TableConfig()
    config.CopyFrom(table.config)
    config.MergeFrom(TableConfig(**changes))
    table.manage(commands.Update, cash_config_from(table.id, config), *[True] * ask)


def asked(table, seat):
    return [(each.key, each.before, each.after) for each in table.seat(seat).new_terms.changes]


def agree(table, *players):
    for player in players:
        table.ask(player, commands.SitIn, table.snapshot().sequence)


def dealt_in(table):
    return [player.seat for player in table.start().players]


def statuses(table):
    return [seat.status for seat in table.snapshot().seats]


def test_without_asking_everyone_is_dealt_in_at_the_new_terms(memory_table):
    table = memory_table(players=3)
    table.start()
    update(table, ask=False, **HIGHER)
    table.finish(folding=True)
    assert (dealt_in(table), table.start().stakes.big_blind) == ([1, 2, 3], 20)
    assert not any(seat.HasField("new_terms") for seat in table.told("seat_changed"))


def test_e58_the_hand_in_play_goes_on_and_the_next_has_those_who_agreed(memory_table):
    table = memory_table(players=3)
    table.start()
    update(table, rake=Rake(basis_points=1000), **HIGHER)
    assert asked(table, 1) == [("stakes", "5/10 PLAY", "10/20 PLAY"), ("rake", "none", "10%")]
    hand = table.finish().summary
    assert (hand.showdown, hand.rake, table.told("timed_out")) == (True, 0, [])
    agree(table, "p1")
    table.let_pass(60)
    assert len(table.told("hand_started")) == 1
    agree(table, "p3")
    assert (dealt_in(table), table.start().stakes.big_blind) == ([1, 3], 20)
    assert [seat.HasField("new_terms") for seat in table.snapshot().seats] == [False, True, False]


def test_the_hand_in_play_gives_no_less_time_to_a_player_who_has_not_agreed(memory_table):
    table = memory_table(action_seconds=20, time_bank_seconds=0, disconnect_grace_seconds=15)
    table.start()
    update(table, timing=Timing(action_seconds=1, disconnect_grace_seconds=0))
    table.play("call")
    slow = table.turn()
    table.disconnected.add(f"p{slow}")
    table.let_pass(34)
    assert (table.turn(), table.told("timed_out")) == (slow, [])
    agree(table, f"p{slow}")
    table.play("check")
    assert table.turn() == slow
    table.let_pass(2)
    assert [each.seat for each in table.told("timed_out")] == [slow]


def test_a_player_who_agrees_during_the_hand_misses_none(memory_table):
    table = memory_table(players=3)
    table.start()
    update(table, **HIGHER)
    agree(table, "p1", "p2", "p3")
    table.finish()
    assert dealt_in(table) == [1, 2, 3]


def test_a_sit_in_from_before_the_change_agrees_to_nothing(memory_table):
    table = memory_table()
    table.ask("p1", commands.SitOut)
    on_its_way = commands.SitIn("p1", "late", table.snapshot().sequence)
    answered = commands.SitIn("p2", "answered")
    table.send(answered)
    update(table, **HIGHER)
    with refused("TERMS_CHANGED"):
        table.send(on_its_way)
    table.send(answered)
    assert statuses(table) == [SEAT_STATUS_SITTING_OUT] * 2
    assert asked(table, 1) == asked(table, 2) != []


def test_a_sit_in_of_a_released_client_agrees(memory_table):
    table = memory_table()
    update(table, **HIGHER)
    table.ask("p1", commands.SitIn)
    assert (table.seat(1).status, asked(table, 1)) == (SEAT_STATUS_PLAYING, [])


def test_a_repeat_through_an_older_replica_is_the_same_sit_in(memory_table):
    table = memory_table()
    first = table.send(commands.SitIn("p1", "once", 5))
    assert table.send(commands.SitIn("p1", "once")) == first


@pytest.mark.parametrize("ask", [True, False])
def test_a_second_change_is_asked_about_from_the_terms_last_agreed(memory_table, ask):
    table = memory_table()
    update(table, **HIGHER)
    seen = table.snapshot().sequence
    agree(table, "p2")
    update(table, ask, rake=Rake(basis_points=500), **HIGHER)
    with refused("TERMS_CHANGED"):
        table.ask("p1", commands.SitIn, seen)
    assert [key for key, *_ in asked(table, 1)] == ["stakes", "rake"]
    assert [key for key, *_ in asked(table, 2)] == ["rake"] * ask


def test_a_change_that_is_taken_back_leaves_nothing_to_agree_to(memory_table):
    table = memory_table()
    update(table, **HIGHER)
    update(table)
    assert not table.seat(1).HasField("new_terms")
    assert table.seat(1).status == SEAT_STATUS_SITTING_OUT


@pytest.mark.parametrize(
    "change",
    [
        {"name": "Another"},
        {"invitation_only": True},
        {"timing": Timing(pause_seconds=1, seat_hold_seconds=5)},
        {"options": {"run_it_twice": "No"}},
    ],
)
def test_what_is_no_term_sits_nobody_out(memory_table, change):
    table = memory_table()
    before = table.snapshot().table.config
    update(table, **change)
    assert table.snapshot().table.config != before
    assert statuses(table) == [SEAT_STATUS_PLAYING] * 2


def test_the_question_outlasts_a_failover_in_a_hand_and_after_it(memory_table):
    table = memory_table()
    seen = table.start() and table.snapshot().sequence
    update(table, **HIGHER)
    table.fail_over()
    table.finish()
    table.fail_over()
    with refused("TERMS_CHANGED"):
        table.ask("p1", commands.SitIn, seen)
    agree(table, "p1", "p2")
    assert dealt_in(table) == [1, 2]


def test_no_top_up_is_bought_until_its_player_agrees(memory_table):
    table = memory_table(preferences=Preferences(top_up_to=5000), max_buy_in=1000)
    table.start()
    update(table, max_buy_in=5000)
    table.finish(folding=True)
    table.let_pass(10)
    assert table.balance("p1") == table.balance("p2") == FUNDS - 1000
    table.ask("p1", commands.AddChips, 10)
    assert table.seat(1).status == SEAT_STATUS_SITTING_OUT
    agree(table, "p1")
    table.wait_until(lambda: table.seat(1).stack == 5000)


def test_a_seat_whose_buy_in_is_on_its_way_is_asked(memory_table):
    table = memory_table(players=1)
    table.ledger.balances["player", "p2"] = FUNDS
    table.config.stakes.CopyFrom(HIGHER["stakes"])
    table.post(commands.Sit("p2", "sit", "p2", 500))
    table.post(commands.Update("boss", "up", "", cash_config_from(table.id, table.config), True))
    table.let_pass(1)
    seats = [seat for seat in table.told("seat_changed") if seat.player_id == "p2"]
    assert SEAT_STATUS_PLAYING not in [seat.status for seat in seats]
    assert (table.seat(2).stack, table.seat(2).status) == (500, SEAT_STATUS_SITTING_OUT)
    assert asked(table, 2)


def test_those_who_wait_or_have_a_seat_held_are_asked_when_they_sit(memory_table):
    table = memory_table(seats=2)
    table.manage(commands.Pause)
    for player in ("p3", "p4"):
        table.ask(player, commands.JoinWaitlist, player)
    table.ask("p1", commands.Leave)
    table.wait_until(lambda: table.seat(1).player_id == "p3")
    update(table, **HIGHER)
    table.fail_over()
    table.ask("p2", commands.Leave)
    table.wait_until(lambda: table.seat(2).player_id == "p4")
    for player in ("p3", "p4"):
        table.sit(player, 500)
    assert statuses(table) == [SEAT_STATUS_SITTING_OUT] * 2
    assert asked(table, 1) == asked(table, 2) == [("stakes", "5/10 PLAY", "10/20 PLAY")]


def test_a_player_who_leaves_or_comes_later_is_not_asked(memory_table):
    table = memory_table()
    table.start()
    table.ask("p1", commands.Leave, True)
    update(table, **HIGHER)
    table.ask("p2", commands.Leave, True)
    table.sit("p3", 500)
    assert statuses(table) == [SEAT_STATUS_LEAVING, SEAT_STATUS_LEAVING, SEAT_STATUS_PLAYING]
    assert not any(seat.HasField("new_terms") for seat in table.snapshot().seats)


def test_a_player_who_never_answers_is_cashed_out_and_no_clock_starts_again(memory_table):
    table = memory_table(absence_seconds=100)
    table.start()
    table.ask("p1", commands.SitOut)
    table.finish(folding=True)
    table.let_pass(60)
    update(table, **HIGHER)
    table.let_pass(60)
    assert [seat.player_id for seat in table.snapshot().seats] == ["p2"]
    table.let_pass(60)
    assert [left.cause for left in table.told("player_left")] == [LEAVE_CAUSE_ABSENT] * 2
    assert table.balance("p1") + table.balance("p2") == 2 * FUNDS


@pytest.mark.parametrize("is_asked", [True, False])
def test_blinds_that_pass_a_seat_while_it_is_asked_leave_no_dead_money(memory_table, is_asked):
    table = memory_table(players=4)
    late = table.start().big_blind_seat
    update(table, is_asked, **HIGHER)
    table.ask(f"p{late}", commands.SitOut)
    agree(table, *(f"p{seat}" for seat in range(1, 5) if seat != late))
    table.finish(folding=True)
    for _ in range(5):
        table.finish(folding=True)
        owes_dead_blind = table.loaded.table.seats[late].debt in ("small_blind", "both_blinds")
        assert owes_dead_blind != is_asked


def test_asking_and_agreeing_are_counted(memory_table):
    def counts():
        events = (metrics.NEW_TERMS.labels(event).collect() for event in ("asked", "agreed"))
        return [metric.samples[0].value for [metric] in events]

    table, before = memory_table(players=3), counts()
    update(table, **HIGHER)
    agree(table, "p1", "p1")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [3, 1]
