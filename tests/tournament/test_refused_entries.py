"""A player with no money cannot fill the ledger or the receipts with entries."""

import pytest

from dealerd.api.v1.wallet_pb2 import DepositRequest
from dealerd.runtime import limits
from dealerd.runtime.errors import Unavailable
from dealerd_services.tournament.repository import Repository
from tests.support.club import refused
from tests.tournament.calls import create, send

ROWS = """
SELECT (SELECT count(*) FROM receipts), (SELECT count(*) FROM wallet.transactions),
    (SELECT count(*) FROM wallet.accounts)
"""


@pytest.fixture(autouse=True)
def three_refusals_an_hour(monkeypatch):
    monkeypatch.setattr(limits, "_CALLS_A_REFUSAL", 50 * 1200)
    monkeypatch.setattr(limits, "_REFUSAL_BURST_SECONDS", 3600)


async def test_refused_entries_are_rationed_and_stay_refused(own_club, sql):
    club, poor = own_club, await own_club.player(funds=0)
    names = [await create(club), await create(club)]
    for number in range(3):
        with refused("INSUFFICIENT_FUNDS"):
            await send(poor, "Register", names[0], request_id=str(number))
    before = await sql.fetchrow(ROWS)
    for method in ("Register", "Rebuy", "AddOn"):
        with refused("RATE_LIMITED"):
            await send(poor, method, names[1])
    assert await sql.fetchrow(ROWS) == before
    assert before[2] == 0

    deposit = DepositRequest(player_id=poor.id, currency="PLAY", amount=500, reason="test")
    await club.staff.wallet.Deposit(deposit)
    with refused("INSUFFICIENT_FUNDS"):
        await send(poor, "Register", names[0], request_id="0")
    await send(await club.player(), "Register", names[0])


async def test_a_refusal_that_is_slow_to_be_saved_counts_once(own_club, monkeypatch):
    poor, name = await own_club.player(funds=0), await create(own_club)
    change, failures = Repository.change, [Unavailable("the disk is full") for _ in range(5)]

    async def fail_to_save_answers(self, tournament_id, apply, *arguments, **options):
        if getattr(apply, "__name__", "") == "take_answers" and failures:
            raise failures.pop()
        return await change(self, tournament_id, apply, *arguments, **options)

    monkeypatch.setattr(Repository, "change", fail_to_save_answers)
    for _ in range(2):
        with refused("INSUFFICIENT_FUNDS"):
            await send(poor, "Register", name)
    assert not failures
