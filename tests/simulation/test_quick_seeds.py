import functools
from collections import Counter

import pytest

from dealerd.poker import Hand
from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.scenario import simulate
from tests.support.paper_table import PaperHand

QUICK = ("fence", "idempotency", "generation")
first_run = functools.cache(simulate)


def test_quick_seeds_pass_and_meet_every_kind_of_fault():
    totals = sum((first_run(seed)[1] for seed in range(10)), Counter())
    faults = ("drop", "late", "lose", "repeat", "slow", "crash", "handover", "stale")
    faults += ("failover", "rewind", "lost steps", "voided by a rewind")
    faults += ("ban", "exclusion", "removed by a bar", "pending debit", "refused debit")
    assert all(totals[name] for name in (*faults, "hands", "voids", "raked", "quiet")), totals
    assert totals["attributed"]
    assert totals["withdrawn"]
    assert totals["excused"]


def test_a_seed_runs_the_same_way_again():
    assert first_run(3) == simulate(3) != first_run(4)


@pytest.mark.parametrize(
    "safeguard",
    [pytest.param(each, marks=() if each in QUICK else pytest.mark.long) for each in SAFEGUARDS],
)
def test_it_fails_without_a_safeguard(safeguard):
    with pytest.raises(AssertionError, match=r"seed \d+ fails"):
        # It stops at the first seed that needs the safeguard, and for some those are rare.
        [simulate(seed, without=safeguard) for seed in range(10 if safeguard in QUICK else 100)]


def test_a_hand_that_waits_for_nothing_is_a_fault_and_no_endless_loop(monkeypatch):
    monkeypatch.setattr(Hand, "waiting", None)
    with pytest.raises(RuntimeError, match="waits for nothing"):
        PaperHand("holdem", 2, 0)
