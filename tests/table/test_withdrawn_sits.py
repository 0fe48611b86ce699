"""A `Sit` that waits for the wallet is withdrawn by `Leave` or a kick. On a table in memory."""

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.runtime.errors import Unavailable
from dealerd_services.table.play import commands
from tests.support.club import FUNDS, refused

SIT = commands.Sit("ann", "sit", "Ann", 700)


class WalletOutage:
    """With `books`, the ledger books each transaction, and only its answers are lost."""

    def __init__(self, table, books=False):
        self._down = True
        self._table = table
        post = table.ledger.post

        def post_or_fail(*arguments):
            answer = post(*arguments) if books or not self._down else None
            if self._down:
                raise Unavailable("the wallet is down")
            return answer

        table.ledger.post = post_or_fail

    def end(self):
        self._down = False
        self._table.let_pass(1)


def start_sitting(table, funds=FUNDS):
    """Gives a list, which gets the answer."""
    table.ledger.balances["player", "ann"] = funds
    answers = []
    table.post(SIT, answers.append)
    table.let_pass(1)
    assert not answers
    return answers


def assert_gone_unplayed(table, funds=FUNDS):
    table.finish(folding=True)
    table.finish(folding=True)
    assert not [each for each in table.snapshot().seats if each.player_id == "ann"]
    starts = table.told("hand_started")
    assert "ann" not in {seat.player_id for each in starts for seat in each.statement.seats}
    assert (table.balance("ann"), table.problems()) == (funds, [])


@pytest.mark.parametrize("books", [False, True])
@pytest.mark.parametrize("kicked", [False, True])
def test_the_sit_is_refused_at_once_and_the_money_comes_back(memory_table, books, kicked):
    table = memory_table()
    outage = WalletOutage(table, books)
    answers = start_sitting(table)
    if kicked:
        table.manage(commands.Kick, "ann")
    else:
        table.ask("ann", commands.Leave, True)
    assert [answer.reason for answer in answers] == ["SIT_WITHDRAWN"]
    with refused("ALREADY_LEAVING"):
        table.ask("ann", commands.Sit, "Ann", 700)
    table.fail_over()
    outage.end()
    [left] = table.told("player_left")
    cause = events.LEAVE_CAUSE_KICKED if kicked else events.LEAVE_CAUSE_LEFT
    assert (left.chips, left.cause) == (700, cause)
    with refused("SIT_WITHDRAWN"):
        table.send(SIT)
    assert_gone_unplayed(table)


def test_a_player_without_the_money_leaves_too_and_never_passes_the_delay(memory_table):
    table = memory_table(spectator_delay_seconds=30)
    outage = WalletOutage(table)
    start_sitting(table, funds=5)
    table.ask("ann", commands.Leave)
    outage.end()
    # A client that leaves waits for this, and takes no notice of a refused buy-in.
    assert [(each.chips, each.cause) for each in table.told("player_left")] == [
        (0, events.LEAVE_CAUSE_LEFT)
    ]
    assert not any("ann" in view.seated for view in table.views)
    with refused("SIT_WITHDRAWN"):
        table.send(SIT)
    assert_gone_unplayed(table, funds=5)


def test_c1_a_withdrawn_sit_neither_sets_nor_clears_what_must_be_brought_back(memory_table):
    table = memory_table(players=0, return_window_seconds=3600)
    table.sit("ann", 300)
    table.ask("ann", commands.Leave)
    outage = WalletOutage(table)
    start_sitting(table)
    table.ask("ann", commands.Leave)
    outage.end()
    with refused("BAD_BUY_IN", "at least 300"):
        table.sit("ann", 299)
    table.sit("ann", 300)


@pytest.mark.parametrize("funds", [5, FUNDS])
def test_in_an_upgrade_the_seat_is_one_that_the_release_can_pay_out(memory_table, funds):
    table = memory_table()
    table.format = 1
    outage = WalletOutage(table)
    answers = start_sitting(table, funds)
    table.ask("ann", commands.Leave)
    assert not table.loaded.table.seat_of("ann").withdrawn
    outage.end()
    [answer] = answers
    assert answer.seat == 3 if funds == FUNDS else answer.reason == "INSUFFICIENT_FUNDS"
    assert_gone_unplayed(table, funds)
