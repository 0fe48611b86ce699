from collections import Counter

import pytest

from tests.simulation.templates import simulate_template


@pytest.mark.long
def test_a_template_keeps_its_hours_and_its_money_through_faults():
    totals = sum(map(simulate_template, range(5)), Counter())
    assert all(totals[name] for name in ("twins", "hands", "reopened twin", "reopened template"))
