"""A player with no money cannot fill the ledger, the journal or the stored answers."""

import pytest

from dealerd.runtime.errors import Refused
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
