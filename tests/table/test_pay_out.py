"""Paying out a table from each state that it can be stuck in, in memory."""

import pytest
from msgspec.structs import replace

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TABLE_STATUS_FROZEN
from dealerd.runtime.errors import Unavailable
from dealerd_services.table.play import commands, settlement
from dealerd_services.wallet.refusals import TransactionIdReused
from tests.house.conftest import javascript, judge
from tests.house.script import script_of
from tests.support.club import FUNDS, refused

__all__ = ["javascript", "judge"]

PAY_OUT = commands.PayOut("boss", "stuck")


def call_ids_reused(table, kind):
    """The next transaction of this kind has an id that the ledger has had for other content."""
    post, doubtful = table.ledger.post, []

    def post_in_doubt(table_id, currency, intent):
        if intent.kind == kind and intent.id in (doubtful or [intent.id]):
            doubtful.append(intent.id)
            return [TransactionIdReused("other content")]
        return post(table_id, currency, intent)

    table.ledger.post = post_in_doubt


def take_from_seat(table, number, amount):
    """As if the ledger had been restored to a time at which the seat held less."""
    table.ledger.balances["seat", table.id, table.loaded.table.seats[number].sitting] -= amount
    table.ledger.balances["player", f"p{number}"] += amount


def status(table):
    return table.snapshot().table.status


def gains(table, *players):
    """Of a table that is closed and empty, and stays so through a repeat and a failover."""
    sequence = table.snapshot().sequence
    table.fail_over()
    table.send(PAY_OUT)
    snapshot = table.snapshot()
    assert (snapshot.table.status, snapshot.sequence) == (TABLE_STATUS_CLOSED, sequence)
    assert (list(snapshot.seats), list(snapshot.waitlist), table.problems()) == ([], [], [])
    assert table.told("table_changed")[-1].status == TABLE_STATUS_CLOSED
    assert not table.database.tables[table.id].listing.busy
    return [table.balance(player) - FUNDS for player in players or ("p1", "p2")]


def lose_a_blind(table):
    """Gives what each of the two players has gained."""
    results = {each.seat: each for each in table.finish(folding=True).summary.players}
    return [results[n].finishing_stack - results[n].starting_stack for n in (1, 2)]


def verdicts(judge, table):
    return {hand.verdict for player in ("p1", "p2") for hand in judge(script_of(table, player))}


def test_a_refused_settlement_does_not_count_and_no_client_catches_the_room(memory_table, judge):
    table = memory_table(seats=2)
    table.ask("p3", commands.JoinWaitlist, "p3")
    first = lose_a_blind(table)
    table.turn()
    for number in (1, 2):
        take_from_seat(table, number, 1000 + first[number - 1] - 1)
    lose_a_blind(table)
    assert status(table) == TABLE_STATUS_FROZEN
    table.send(PAY_OUT)
    assert gains(table) == first
    assert verdicts(judge, table) == {"verified"}


def test_a_live_hand_is_void_at_an_open_table_that_differs_from_the_ledger(memory_table, judge):
    table = memory_table()
    table.play("raise 300, call")
    table.ask("p1", commands.AddChips, 50)
    take_from_seat(table, 2, 400)
    table.send(PAY_OUT)
    assert gains(table) == [0, 0]
    assert table.hand(1).summary.voided
    assert table.hand(1).summary.HasField("receipt")
    assert verdicts(judge, table) == {"unchecked"}


def test_the_hands_behind_one_whose_id_is_reused_are_still_posted(memory_table):
    table = memory_table()
    post = table.ledger.post

    def wallet_is_down(*_):
        raise Unavailable("down")

    table.ledger.post = wallet_is_down
    _, second = lose_a_blind(table), lose_a_blind(table)
    table.ledger.post = post
    call_ids_reused(table, "hand")
    table.wait_until(lambda: status(table) == TABLE_STATUS_FROZEN)
    table.send(PAY_OUT)
    assert gains(table) == second


@pytest.mark.parametrize(
    "purchase",
    [commands.Sit("p3", "mine", "p3", 500), commands.AddChips("p1", "mine", 500)],
    ids=["sit", "add chips"],
)
def test_a_purchase_in_doubt_is_answered_and_costs_nothing(memory_table, purchase):
    table, answers = memory_table(), []
    table.ledger.balances["player", "p3"] = FUNDS
    call_ids_reused(table, "buy-in")
    table.send(commands.Look(()))
    table.post(purchase, answers.append)
    table.let_pass()
    assert (status(table), answers) == (TABLE_STATUS_FROZEN, [])
    table.send(PAY_OUT)
    assert [answer.reason for answer in answers] == ["TABLE_CLOSED"]
    assert gains(table, "p1", "p2", "p3") == [0, 0, 0]
    with refused("TABLE_CLOSED", "cost you nothing"):
        table.send(purchase)


@pytest.mark.parametrize("how", ["refused", "reused"])
def test_a_cash_out_that_fails_is_made_at_the_ledgers_figure(memory_table, how):
    table = memory_table(players=1)
    take_from_seat(table, 1, 1) if how == "refused" else call_ids_reused(table, "cash-out")
    table.manage(commands.Close)
    assert status(table) == TABLE_STATUS_FROZEN
    table.send(PAY_OUT)
    assert gains(table, "p1") == [0]


def test_a_closed_table_gives_up_what_its_accounts_still_hold(memory_table):
    table = memory_table(players=1)
    take_from_seat(table, 1, -70)
    table.manage(commands.Close)
    assert (status(table), len(table.problems())) == (TABLE_STATUS_CLOSED, 1)
    table.send(PAY_OUT)
    assert gains(table, "p1") == [0]


@pytest.mark.parametrize("booked", [False, True])
def test_one_that_is_cut_short_leaves_the_table_frozen_until_it_is_repeated(memory_table, booked):
    table = memory_table()
    first, pay_out = lose_a_blind(table), table.ledger.pay_out
    table.turn()

    def no_answer(*arguments):
        if booked:
            pay_out(*arguments)
        raise Unavailable("down")

    table.ledger.pay_out = no_answer
    table.fail_over()
    with refused("UNAVAILABLE"):
        table.send(PAY_OUT)
    table.ledger.pay_out = pay_out
    table.fail_over()
    table.let_pass(3600)
    assert status(table) == TABLE_STATUS_FROZEN
    table.send(PAY_OUT)
    assert gains(table) == first


def test_a_table_that_cannot_be_loaded_is_closed_and_its_waiters_answered(memory_table, judge):
    table = memory_table()
    first = lose_a_blind(table)
    table.play("call")
    call_ids_reused(table, "buy-in")
    purchase = commands.AddChips("p1", "mine", 500)
    table.post(purchase)
    table.let_pass()
    stored = table.database.tables[table.id]
    stored.checkpoint = (stored.checkpoint[0], b"damaged")
    table.fail_over()
    with refused("TABLE_FROZEN", "cannot be loaded"):
        table.snapshot()
    table.send(PAY_OUT)
    with refused("TABLE_CLOSED", "cost you nothing"):
        table.send(purchase)
    assert gains(table) == first
    assert "caught" not in verdicts(judge, table)


def test_a_hand_that_cannot_even_be_voided_is_dropped(memory_table, judge, monkeypatch):
    table = memory_table()
    first = lose_a_blind(table)
    table.play("raise 100")
    monkeypatch.setattr(settlement, "void_hand", None)
    with refused("TABLE_MOVING"):
        table.send(PAY_OUT)
    table.send(PAY_OUT)
    assert gains(table) == first
    assert "caught" not in verdicts(judge, table)


def test_a_repeat_that_is_waiting_when_the_close_fails_closes_the_table(memory_table, monkeypatch):
    table = memory_table()
    table.turn()
    monkeypatch.setattr(settlement, "void_hand", None)
    table.post(PAY_OUT)
    table.post(PAY_OUT)
    table.let_pass()
    assert status(table) == TABLE_STATUS_CLOSED
    assert gains(table) == [0, 0]


def test_a_table_of_which_nothing_can_be_read_says_so_and_does_not_spin(memory_table):
    table = memory_table()
    stored = table.database.tables[table.id]
    stored.checkpoint = (stored.checkpoint[0], b"damaged")
    stored.listing = replace(stored.listing, info=b"damaged")
    table.fail_over()
    with refused("TABLE_FROZEN", "cannot be loaded"):
        table.send(PAY_OUT)
