"""That the run's check of bars can fail, and excuses no more than docs/limits.md does."""

from types import SimpleNamespace

import pytest

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.api.v1.ledger_pb2 import PostedTransaction
from tests.chaos.bars import Bar
from tests.chaos.judge import Judge
from tests.chaos.losses import Loss
from tests.wallet.wallet_client import buy_in


def judge(*, dealt=0, bought=0, silences=(), losses=(), lifted=1000):
    """Ann is barred at 100."""
    posted = PostedTransaction(time={"seconds": bought}, transaction=buy_in("b", "ann", 5))
    consumer = SimpleNamespace(transactions={1: posted})
    bars = [Bar("ann", "seated", 100, 0, lifted)]
    barring = SimpleNamespace(guests=[], bars=bars, silences=silences)
    lost = [Loss(time, {}) for time in losses]
    made = Judge(SimpleNamespace(staff=None), [], None, None, consumer, lost, barring, *[None] * 3)
    made.summaries[1] = HandSummary(start_time={"seconds": dealt}, players=[{"player_id": "ann"}])
    return made


@pytest.mark.parametrize(
    ("excused", "too_late"),
    [
        ({"bought": 99}, {"bought": 101, "silences": [(90, 200)]}),
        ({"bought": 111, "lifted": 110}, {"bought": 109, "lifted": 110}),
        ({"bought": 111, "losses": [110]}, {"bought": 109, "losses": [110]}),
        ({"dealt": 104}, {"dealt": 106, "silences": [(80, 90), (107, 120)]}),
        (
            {"dealt": 124, "silences": [(104, 110), (114, 120)]},
            {"dealt": 126, "silences": [(104, 110), (114, 120)]},
        ),
    ],
)
def test_a_purchase_or_a_hand_fails_the_run_unless_it_is_excused(excused, too_late):
    judge(**excused).check_bars()
    with pytest.raises(AssertionError, match=r"(bought|dealt) in"):
        judge(**too_late).check_bars()
