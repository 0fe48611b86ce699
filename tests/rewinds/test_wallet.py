"""The wallet while its database is being replaced."""

import pytest

from dealerd.runtime import generations as module
from dealerd.runtime.database import open_database
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.generations import Generations
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.wallet.currencies import Currencies
from dealerd_services.wallet.ledger import Ledger
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction
from tests.runtime.reused_database import database_url, reused_database

__all__ = ["database_url", "reused_database"]


async def test_a_connection_that_cannot_be_passed_yet_refuses_no_transaction(
    database_url, monkeypatch
):
    entries = (Entry(Account.PLAYER, 5, "ann"), Entry(Account.OUTSIDE, -5))
    deposit = Transaction("deposit/bank-7", Kind.DEPOSIT, "PLAY", entries)
    schema = DatabaseSettings(database_url=database_url), "wallet", "dealerd_services.wallet"
    async with open_database(*schema) as pool:
        await pool.execute("UPDATE lineage SET timeline = 'before', synchronous = true")
    generations = Generations("wallet")
    async with open_database(*schema, on_connect=generations.check) as pool:
        ledger = Ledger(pool, Currencies(pool, generations), generations, lambda: None)
        with pytest.raises(Unavailable, match="vouched"):
            await ledger.prepare(deposit)
        monkeypatch.setattr(module, "_VOUCHING_SECONDS", 0)
        assert await ledger.post([await ledger.prepare(deposit)]) == [None]
