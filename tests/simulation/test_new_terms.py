from collections import Counter

import pytest

from dealerd_services.table.play import asking
from tests.simulation.scenario import ASKING_SEEDS, simulate


@pytest.mark.long
def test_nobody_is_dealt_in_at_terms_that_they_have_not_seen():
    totals = sum((simulate(seed)[1] for seed in ASKING_SEEDS[:6]), Counter())
    assert all(totals[name] for name in ("hands", "agreements", "stale agreements")), totals


@pytest.mark.long
@pytest.mark.parametrize("guard", ["ask_about_change", "take_agreement"])
def test_it_fails_without_asking_or_if_any_sit_in_agrees(monkeypatch, guard):
    monkeypatch.setattr(asking, guard, lambda *_, **__: 0)
    with pytest.raises(AssertionError, match=r"seed \d+ fails"):
        [simulate(seed) for seed in ASKING_SEEDS[:20]]
