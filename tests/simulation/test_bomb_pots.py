from collections import Counter

import pytest

from tests.simulation.bomb_pots import SEEDS
from tests.simulation.scenario import simulate


@pytest.mark.long
def test_bomb_pots_hold_through_faults():
    totals = sum((simulate(seed)[1] for seed in SEEDS[:8]), Counter())
    assert totals["bomb pots"] > totals["double boards"] > 0, totals
    assert totals["bomb pots voided by a rewind"], totals
