"""A table at which each player shows or mucks in turn (S6)."""

from unittest.mock import patch

import pytest

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.prompts_pb2 import PROMPT_KIND_SHOW, Action, Prompt
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_PLAYING, Preferences
from dealerd.runtime.errors import Unavailable
from dealerd_services.cli.playing.prompts import BadReply, describe_prompt, parse_reply
from dealerd_services.table.play import commands
from tests.support.club import told
from tests.support.home_tables import IN_TURN, to_the_showdown
from tests.support.memory_table import MemoryTable
from tests.support.paper_table import cards_named
from tests.table.test_bars import BAN


def shown(table):
    return [each.seat for each in table.told("hand_shown")]


@pytest.fixture(scope="module")
def by_the_dealer():
    """Who shows and who wins at a table without the option. Somebody mucks."""
    with MemoryTable(players=4) as table:
        table.finish()
        assert table.told("hand_mucked")
        return shown(table), table.told("pot_awarded")


@pytest.fixture
def table(memory_table):
    return to_the_showdown(
        memory_table(players=4, options=IN_TURN, action_seconds=20, time_bank_seconds=30)
    )


def test_everyone_is_offered_the_same_and_a_muck_shows_nothing(table):
    for _ in range(3):
        prompt = table.prompt()
        choices = {"can_accept": True, "can_decline": True, "can_muck": True}
        assert prompt == Prompt(
            id=prompt.id, kind=PROMPT_KIND_SHOW, deadline=prompt.deadline, **choices
        )
        table.play("muck")
    hand = table.hand(1, viewer="")
    assert hand.summary.showdown
    assert len(cards_named(hand.updates)) == 5
    assert [each.amount for each in told(hand.updates, "pot_awarded")] == [40]
    assert table.problems() == []


def test_a_timeout_loses_no_pot_and_no_time_bank_and_sits_nobody_out(table, by_the_dealer):
    started = table.now
    while not table.has_ended(1):
        table.let_time_out(table.turn())
    assert (shown(table), table.told("pot_awarded")) == by_the_dealer
    assert table.now - started == pytest.approx(4 * 20, abs=1)

    to_the_showdown(table)
    while not table.has_ended(2):
        table.let_time_out(table.turn())
    assert {seat.status for seat in table.snapshot().seats} == {SEAT_STATUS_PLAYING}
    assert {(seat.time_bank, seat.timeouts) for seat in table.loaded.table.seats.values()} == {
        (30, 0)
    }


def test_a_program_that_knows_only_how_to_bet_is_not_refused_and_loses_no_pot(table, by_the_dealer):
    table.play("call, fold, check, raise 20")
    assert (shown(table), table.told("pot_awarded")) == by_the_dealer


def test_an_answer_in_the_grace_after_a_disconnect_costs_no_time_bank(memory_table):
    timing = {"action_seconds": 20, "time_bank_seconds": 30, "disconnect_grace_seconds": 15}
    table = to_the_showdown(memory_table(options=IN_TURN, **timing))
    seat = table.turn()
    table.disconnected.add(f"p{seat}")
    table.let_pass(30)
    table.act(Action(accept=True), seat)
    assert table.loaded.table.seats[seat].time_bank == 30


def test_an_absent_player_is_not_waited_for_and_loses_no_pot(table, by_the_dealer):
    for seat in range(1, 5):
        if not table.has_ended(1):
            table.bar(f"p{seat}", BAN)
    assert (shown(table), table.told("pot_awarded")) == by_the_dealer


def test_the_choices_so_far_outlast_a_failover(table, by_the_dealer):
    while not table.has_ended(1):
        table.fail_over()
        table.play("decline")
    assert (shown(table), table.told("pot_awarded")) == by_the_dealer


def test_no_answer_waits_for_the_evaluator_and_it_ranks_no_mucked_hand(table, by_the_dealer):
    """If only a hand that is left to the dealer waited, an outage would tell it from a muck."""
    with patch.object(table.services, "rank", side_effect=Unavailable("down")) as rank:
        table.play("decline, decline, decline, decline")
        table.fail_over()
        table.let_pass(60)
        assert (shown(table), table.told("pot_awarded")) == (by_the_dealer[0], [])
    assert {hand.seat for call in rank.call_args_list for hand in call.args[0]} == {*shown(table)}
    table.wait_until(lambda: table.has_ended(1))
    assert table.told("pot_awarded") == by_the_dealer[1]


def test_a_wish_to_show_holds_unless_its_player_mucks(memory_table):
    always = Preferences(always_show=True)
    table = to_the_showdown(memory_table(players=4, options=IN_TURN, preferences=always))
    mucker = table.turn()
    table.ask(f"p{mucker}", commands.ShowCards, 1)
    table.play("muck, decline, decline")
    table.let_time_out(table.turn())
    assert sorted([mucker, *shown(table)]) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("typed", "choice"),
    [("s", "accept"), (" Show", "accept"), ("m", "muck"), ("", "decline"), ("c", "decline")],
)
def test_what_is_typed_at_the_terminal(typed, choice):
    prompt = Prompt(kind=PROMPT_KIND_SHOW, can_accept=True, can_decline=True, can_muck=True)
    assert "[m]uck" in describe_prompt(prompt, Currency())[0]
    assert parse_reply(typed, prompt, Currency()) == Action(**{choice: True})
    with pytest.raises(BadReply, match="m to muck"):
        parse_reply("f", prompt, Currency())
