"""That the run's check of the outside wallet fails on one chip, wherever it is."""

from collections import Counter
from types import SimpleNamespace

import pytest

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.api.v1.tournaments_pb2 import TournamentView
from dealerd.api.v1.wallet_pb2 import StatementLine
from tests.chaos.crowd import Acknowledged
from tests.chaos.judge import Judge, revived_purchases
from tests.chaos.losses import Loss


def faults(balances, stacks):
    """Each began with 100. Ann has won 9 of Bob's 10 in a hand, and 15 for 11 in a tournament.
    The house has given Bob 2.
    """
    players = [
        {"player_id": "ann", "starting_stack": 20, "finishing_stack": 29},
        {"player_id": "bob", "starting_stack": 20, "finishing_stack": 10},
    ]
    hands = {name: HandSummary(currency=name, rake=1, players=players) for name in ("EUR", "PLAY")}
    tournament = TournamentView(
        tournament={"config": {"currency": "EUR", "buy_in": 10, "fee": 1}},
        standings=[{"player_id": "ann", "prize": 15}],
    )
    judge = Judge(
        SimpleNamespace(staff=None),
        [],
        SimpleNamespace(tournaments=[tournament]),
        None,
        SimpleNamespace(hands=lambda: hands),
        [],
        SimpleNamespace(guests=[]),
        SimpleNamespace(paid_in=Counter(ann=100, bob=100), balances=lambda: balances),
        None,
        SimpleNamespace(given=lambda _: Counter(bob=2), taken_out=Counter()),
    )
    return judge.wrong_outside(stacks)


def test_money_may_be_outside_or_in_play():
    assert faults({"ann": 113, "bob": 92}, {}) == []
    assert faults({"ann": 13, "bob": 92}, {"ann": 100}) == []


@pytest.mark.parametrize(
    ("balances", "stacks"),
    [
        ({"ann": 114, "bob": 92}, {}),
        ({"ann": 113, "bob": 91}, {}),
        ({"ann": 114, "bob": 91}, {}),
        ({"ann": 113, "bob": 92}, {"ann": 1}),
        ({"ann": 113}, {}),
        ({"ann": 113, "bob": 92, "stranger": 1}, {}),
    ],
)
def test_a_chip_that_is_made_lost_or_moved_fails_the_run(balances, stacks):
    assert faults(balances, stacks)


def test_a_refused_purchase_may_stand_only_if_a_loss_found_it_under_way():
    def revived(sent=90, begun_at=15, posted=101, amount=59):
        line = StatementLine(
            transaction_id=f"buy-in/t/5.3/{begun_at}.1",
            table_id="t",
            amount=-amount,
            time={"seconds": posted},
        )
        return revived_purchases([line], [Acknowledged("t", 0, sent, 59)], [Loss(100, {"t": 15})])

    assert revived() == {59: 1}
    for other in ({"sent": 100.5}, {"begun_at": 16}, {"posted": 99}, {"amount": 60}):
        assert not revived(**other), other
