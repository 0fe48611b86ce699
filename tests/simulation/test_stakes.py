from collections import Counter

import pytest

from tests.simulation.scenario import simulate
from tests.simulation.stakes import SEEDS


@pytest.mark.long
def test_caps_and_straddles_hold_through_faults():
    totals = sum((simulate(seed)[1] for seed in SEEDS[:4]), Counter())
    assert all(totals[name] for name in ("capped", "button straddles", "re-straddles")), totals
