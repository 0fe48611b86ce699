import secrets

import pytest

from dealerd.runtime.serving import running
from dealerd.runtime.settings import ServerSettings
from tests.runtime.reused_database import database_url, reused_database
from tests.runtime.sample_service import SampleClient, SampleService

__all__ = ["database_url", "reused_database"]


@pytest.fixture
def migrations_package(tmp_path, monkeypatch):
    """Makes a package that has these migrations, and gives its name."""

    def migrations_package(*migrations):
        package = f"release_{secrets.token_hex(4)}"
        folder = tmp_path / package / "migrations"
        folder.mkdir(parents=True)
        (folder.parent / "__init__.py").touch()
        monkeypatch.syspath_prepend(tmp_path)
        for version, sql in enumerate(migrations, 1):
            (folder / f"{version:03}_step.sql").write_text(sql)
        return package

    return migrations_package


@pytest.fixture
def service():
    return SampleService()


@pytest.fixture
def sample_server(keys, service):
    """`async with sample_server(**settings) as server`, named as the dealer."""

    def sample_server(also=None, **settings):
        async def wire(server, _settings):
            service.add_to(server)
            if also:
                await also(server)

        own = {name: keys[name] for name in ("token_public_key", "table_dealer_secret")}
        return running(
            "dealer", ServerSettings(**{"listen": "127.0.0.1:0", **own, **settings}), wire
        )

    return sample_server


@pytest.fixture
def start_service(sample_server, cleanup, channel_to):
    """Starts one for the rest of the test, and gives a function from a token to a client."""

    async def start_service(also=None, **settings):
        server = await cleanup.enter_async_context(sample_server(also, **settings))
        channel = channel_to(server.address)
        return lambda token=None: SampleClient(channel, token)

    return start_service
