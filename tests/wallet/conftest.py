import asyncpg
import pytest

from tests.runtime.reused_database import database_url, reused_database
from tests.wallet.wallet_client import Wallet

__all__ = ["database_url", "reused_database"]


@pytest.fixture
async def start_wallet(run_service, database_url, nats_url, channel_to, peer, token):
    """Each call starts another replica on the same database."""

    async def start(**settings):
        server = await run_service(
            "wallet", database_url=database_url, nats_url=nats_url, **settings
        )
        return Wallet(server.address, channel_to, peer, token)

    return start


@pytest.fixture
async def wallet(start_wallet):
    return await start_wallet()


@pytest.fixture
async def sql(database_url):
    """A superuser's connection to the wallet's database."""
    connection = await asyncpg.connect(database_url, server_settings={"search_path": "wallet"})
    yield connection
    await connection.close()
