import asyncpg
import pytest

from dealerd.runtime.database import open_database
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.tournament import runner
from tests.support.club import Club
from tests.support.in_process_room import InProcessRoom


@pytest.fixture
async def own_club(keys, database_url, nats_url, monkeypatch):
    """As `club`, in a room that the test may break. It polls often, and no call is retried."""
    monkeypatch.setattr(runner, "_POLL_SECONDS", 0.02)
    monkeypatch.setattr(runner, "_MEASURE_SECONDS", 0.05)
    async with (
        InProcessRoom(keys, database_url, nats_url) as room,
        Club(room, retry_seconds=0) as club,
    ):
        yield club


@pytest.fixture
async def sql(database_url):
    """A superuser's connection to the tournaments' schema, in the test's own database."""
    connection = await asyncpg.connect(database_url, server_settings={"search_path": "tournaments"})
    yield connection
    await connection.close()


@pytest.fixture
async def pool(database_url):
    settings = DatabaseSettings(database_url=database_url)
    async with open_database(settings, "tournaments", "dealerd_services.tournament") as pool:
        yield pool
