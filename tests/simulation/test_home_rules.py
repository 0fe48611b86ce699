from collections import Counter

import pytest

from tests.simulation.home_rules import SEEDS
from tests.simulation.scenario import simulate


@pytest.mark.long
def test_the_home_games_options_hold_through_every_fault():
    totals = sum((simulate(seed)[1] for seed in SEEDS[:3]), Counter())
    assert all(totals[name] for name in ("mucked in turn", "crash", "rewind")), totals
