"""A player with no money cannot fill the ledger, the journal or the stored answers."""

import pytest

from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.limits import RefusedPurchases
from dealerd_services.table.play import commands
from dealerd_services.table.play.state import Preferences
from tests.support.club import refused

BURST = 20
PURCHASES = {
    "sit": lambda n: commands.Sit("poor", f"try-{n}", "poor", 500),
    "add chips": lambda n: commands.AddChips("p1", f"try-{n}", 500),
    "top up": lambda n: commands.SetPreferences("p1", f"try-{n}", Preferences(top_up_to=5000)),
}


def reason_of(table, command):
    try:
        table.send(command)
    except Refused as refusal:
        return refusal.reason
    return ""


def rows(table):
    stored = table.database.tables[table.id]
    return len(table.ledger.answers), len(stored.entries), len(stored.requests), len(stored.notices)


@pytest.mark.parametrize("purchase", PURCHASES.values(), ids=PURCHASES)
def test_refusals_are_rationed_and_the_rest_is_stored_nowhere(memory_table, purchase):
    table = memory_table(players=1)
    table.manage(commands.Pause)
    table.ledger.balances["player", "p1"] = 0
    [first] = {reason_of(table, purchase(n)) for n in range(BURST)}
    before = rows(table)
    assert {reason_of(table, purchase(n)) for n in range(BURST, 100)} == {"RATE_LIMITED"}
    assert rows(table) == before
    assert reason_of(table, purchase(0)) == first != "RATE_LIMITED"
    table.ask("p1", commands.SetPreferences, Preferences(always_show=True))
    table.sit("other", 500)

    player = purchase(0).caller
    table.ledger.balances["player", player] = 5000
    table.let_pass(10)
    assert (reason_of(table, purchase(0)), table.balance(player)) == (first, 5000)
    assert reason_of(table, purchase(BURST)) == ""
    assert table.balance(player) < 5000


def test_refusals_that_were_under_way_together_are_all_waited_off():
    now = 0
    limit = RefusedPurchases(50, lambda: now)
    for _ in range(BURST + 9):
        limit.count("ann")
    with refused("RATE_LIMITED") as raised:
        limit.check("ann")
    assert raised.value.metadata["retry_after_ms"] == "100000"
    now = 100
    limit.check("ann")


@pytest.mark.parametrize("calls_per_second", [1, 10, 50])
def test_a_low_rate_of_calls_does_not_make_the_ration_smaller(calls_per_second):
    limit = RefusedPurchases(calls_per_second, lambda: 0)
    for _ in range(BURST):
        limit.check("ann")
        limit.count("ann")
    with refused("RATE_LIMITED", "wait 10 s"):
        limit.check("ann")


def test_a_refusal_that_the_journal_is_slow_to_take_counts_once(memory_table):
    table = memory_table(players=1)
    append = table.database.append

    def fail_once_refused(entry):
        if table.ledger.answers.keys() - booked:
            raise Unavailable("the disk is full")
        return append(entry)

    booked = set(table.ledger.answers)
    table.database.append = fail_once_refused
    table.post(PURCHASES["sit"](0))
    table.let_pass(10)
    table.database.append = append
    table.let_pass(1)
    assert reason_of(table, PURCHASES["sit"](0)) == "INSUFFICIENT_FUNDS"
    table.ledger.balances["player", "poor"] = 500
    assert reason_of(table, PURCHASES["sit"](1)) == ""
